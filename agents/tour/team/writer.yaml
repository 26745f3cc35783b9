username: writer
title: Scripted writer
shellModel: script/../scripts/writer.yaml
agentPrompt: You show how a team works.
spendLimitDollars: 1
