# Reviews a repository's changes and prints its findings. The sandbox needs bubblewrap.
#
#   naisys run agents/reviewer.yaml --cwd ~/my-project --task "Review this branch against main" > review.md

username: reviewer
title: Code Reviewer
shellModel: auto
spendLimitDollars: 3
spendLimitHours: 24
commandTimeoutSeconds: 60
sandbox:
  network: false

agentPrompt: |
  Review the changes that your task names, or else the uncommitted ones, or else the last commit.
  Look for wrong results, lost data, security holes and missing tests. Leave style alone.
  Read the code around each change, and confirm each suspicion by running something where you can.
  Do not edit the repository: experiment on a copy in your home folder.
  Report in Markdown, worst first, with the file, line, failing case and a fix for each finding.
  If you find nothing, say what you checked.

initialCommands:
  - git status --short --branch
  - git log --oneline -10
