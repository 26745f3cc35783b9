# Prints at most $2 bytes of the file $1. $3 is a hint for when it is missing.
[ -e "$1" ] || { printf '%s does not exist.%s\n' "$1" "$3" >&2; exit 1; }
[ -f "$1" ] || { printf '%s is not a file. Try ls.\n' "$1" >&2; exit 1; }
exec head -c "$2" "$1"
