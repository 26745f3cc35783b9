# An Enter typed ahead would run the command that is about to be put on the line.
exec </dev/tty >/dev/null 2>&1
saved=$(stty -g) && stty -icanon min 0 time 0 && cat && stty "$saved"
