# The tour that `npm start` plays when there is no model. `script/FILE` tries any agent file this way, at no cost.
username: guide
title: Scripted tour
shellModel: script/scripts/guide.yaml
agentPrompt: You show what naisys does.
spendLimitDollars: 1
commandTimeoutSeconds: 0.5
