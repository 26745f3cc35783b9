# Makes a project's failing tests pass. The job is accepted only once they do.
#
#   naisys run agents/fix-tests.yaml --cwd ~/my-project

username: fixer
title: Software Engineer
shellModel: auto
spendLimitDollars: 5
spendLimitHours: 24
commandTimeoutSeconds: 120

# A custom variable: put your project's own command here.
testCommand: npm test

agentPrompt: |
  Make `${agent.testCommand}` pass in this project.
  Find the cause of each failure before you edit, and make the smallest change that fixes it.
  Never skip, delete or weaken a test. If a test is itself wrong, correct it and say why.
  Leave your changes uncommitted. Report each cause and its fix.

initialCommands:
  - git status --short --branch
  - git log --oneline -5

doneWhen: ${agent.testCommand}
