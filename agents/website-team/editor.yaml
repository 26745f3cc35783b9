# An editor, a writer and a checker who build a small static site in a folder of yours.
#
#   naisys run agents/website-team --cwd path/to/site --task "A guide to growing tomatoes on a balcony"
#   naisys agents/website-team --cwd path/to/site --task "…"      the same, in tmux, a pane for each

username: editor
title: Editor in chief
spendLimitDollars: 2
debugPauseSeconds: 3
wakeOnMessage: true

agentPrompt: |
  You lead a small static website on the task's subject, built in the working folder.
  Plan at most six pages, write index.html and style.css yourself, and mail writer the list of the other pages.
  Give the site's absolute folder in your first mail to each teammate.
  When writer is done, ask checker to go over the site, and pass on what needs mending. Use llmail wait in between.
  When the site is sound, tell both that you are finished, and completetask with the list of pages.
