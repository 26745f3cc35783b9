# The first process on the terminal. Usage: launch FOLDER SPILL_FOLDER JOB_TERMINAL PROGRAM [ARGUMENT…]
# It makes the FIFOs, leaves a watcher behind, and becomes PROGRAM.
naisys_folder=$1 naisys_spill=$2 naisys_jobs=$3 naisys_path=$PATH
shift 3
PATH={path}:$PATH

remove_files() {
  chmod -R u+rwX "$naisys_folder"
  rm -rf "$naisys_folder"
  rm -f "$naisys_spill"/*
  rmdir "$naisys_spill"
}

# Signals every other process of this terminal's session.
signal_session() {
  for file in $(grep -lsE "\) . [0-9]+ [0-9]+ $$ [^)]*\$" /proc/[0-9]*/stat || pgrep -s $$); do
    pid=${file#/proc/} pid=${pid%/stat}
    [ "$pid" = "$self" ] || for signal; do kill -s "$signal" "$pid"; done
  done
}

trap 'remove_files; exit' HUP
mkfifo -m 600 "$naisys_folder/commands" "$naisys_folder/events" "$naisys_folder/calls" "$naisys_folder/lifeline" || exit
printf '\006'
exec 3<"$naisys_folder/lifeline"

# Only the runner holds the lifeline's other end, so it closes however the runner dies.
trap '' HUP INT QUIT TERM TSTP TTIN TTOU
(
  cd /
  read -r self _ </proc/self/stat
  read -r _ <&3
  signal_session HUP TERM CONT
  remove_files
  sleep 1
  signal_session KILL
  signal_session KILL
) </dev/null >/dev/null 2>&1 &
trap - HUP INT QUIT TERM TSTP TTIN TTOU

PATH=$naisys_path
exec "$@" 3<&- 4<"$naisys_folder/commands" 5>"$naisys_folder/events" 6<>"$naisys_jobs"
