# Usage: HOST PID [new]. Prints the stem of the files that belong to the terminal of shell PID.
# Memory is preferred to disk. After su, these variables may name another user's folders.
if [ -O "${XDG_RUNTIME_DIR-}" ]; then folder=$XDG_RUNTIME_DIR
elif [ -O "${HOME-}" ]; then folder=${XDG_STATE_HOME:-$HOME/.local/state}
else exit 1
fi
folder=$folder/naisys/terminals
stem=$folder/$1.$2
umask 077
[ -d "$folder" ] || mkdir -p "$folder" || exit
if [ "${3-}" = new ]; then
  for kind in commands line suggestion conversation; do : >"$stem.$kind"; done
fi
printf '%s\n' "$stem"
exec >/dev/null 2>&1 </dev/null
# Nobody waits for the files of closed terminals to go. Whether another host's are in use only their age tells.
{
  for file in "$folder/$1".*.conversation; do
    other=${file%.*}
    [ ! -e "$file" ] || kill -0 "${other##*.}" || rm -f "$other".*
  done
  for file in "$folder"/*.conversation; do
    case $file in "$folder/$1".*) ;; *) [ ! -e "$file" ] || exec find "$folder" -type f ! -name "$1.*" -mtime +7 -delete ;; esac
  done
} &
