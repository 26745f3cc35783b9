username: installed
agentPrompt: Work out the answer.
shellModel: script/commands.yaml
spendLimitDollars: 1
