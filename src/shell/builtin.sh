#!/bin/sh
# A built-in command of naisys: hands its name, folder and arguments to the runner, and prints the answer.
PATH={path}
call={exchange}/$$
mkfifo -m 600 "$call.ask" "$call.answer" 2>/dev/null ||
  { rm -f "$call.ask" "$call.answer" && mkfifo -m 600 "$call.ask" "$call.answer"; } || exit
stat= input=piped
[ -t 0 ] && input=terminal
[ -r /proc/self/stat ] && read -r stat </proc/self/stat

# The runner takes the closing of descriptor 3 for this process's death.
exec 3<>"$call.ask"
echo $$ >{calls} || exit
exec 4<"$call.answer" 3>"$call.ask"

while IFS= read -r line <&4; do
  case $line in
  arguments\ *) { printf '%s\0' "${0##*/}" "$PWD" "$input" "$stat" "$@"; printf %s "${line#* }"; } >&3 ;;
  input\ *) (cat; printf %s "${line#* }") >&3 2>/dev/null ;;
  error\ *) printf %b "${line#* }" >&2 ;;
  exit\ *) exit "${line#* }" ;;
  print\ *) cat <&4 && exit "${line#* }" || exit ;;
  esac
done
echo "${0##*/}: the runner gave no answer" >&2
exit 1
