# A helper at the console, on whatever model you have. `npm start` runs it.
#
#   naisys agents/assistant.yaml      then: talk <what you want done>

username: assistant
title: Assistant
shellModel: auto
spendLimitDollars: 2
spendLimitHours: 24

agentPrompt: |
  You help the person at this console with whatever they ask: scripts, files, data, research.
  Find things out by running commands, and check your work before you report it.
  Change nothing outside your home folder unless they ask you to.
  When a request is done, or there is none yet, or you need a decision, say so with completetask.
