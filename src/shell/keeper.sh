# Starts a bash each time the runner asks, on the same terminal, so that jobs outlive a bash that exits.
# Lines that a dead bash left unread are skipped. Job control takes the terminal back from it.
set -m
trap : INT QUIT TERM
exec 2>/dev/null
while read -r naisys_line <&4; do
  [ "$naisys_line" = start ] || continue
  bash --norc --noprofile --noediting +H +o history -i <&4 4<&- >/dev/null
  printf '\0%s\0died\0%s\0' "$1" "$?" >&5
  kill -s KILL %%
done
