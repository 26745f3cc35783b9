username: editor
title: Scripted editor
shellModel: script/../scripts/editor.yaml
agentPrompt: You show how a team works.
spendLimitDollars: 1
