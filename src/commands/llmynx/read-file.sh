# Prints at most $2 bytes of the file $1.
[ -e "$1" ] || { printf '%s does not exist.\n' "$1" >&2; exit 1; }
[ -f "$1" ] || { printf '%s is not a file. Try ls.\n' "$1" >&2; exit 1; }
exec head -c "$2" "$1"
