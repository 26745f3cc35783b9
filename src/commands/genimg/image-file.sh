# One step ($1) in saving an image at the path $2, by way of a draft beside it named $3.
fail() { printf '%s\n' "$1" >&2; exit 1; }
[ "$(printf %s "${2##*/}" | wc -c)" -le 255 ] || fail "The file name is too long."
# As with `>`, a symlink is written through.
path=$(readlink -f -- "$2") && [ -d "${path%/*}/" ] || fail "The folder ${2%/*} does not exist. Make it with mkdir -p."
folder=${path%/*}
draft=$folder/$3
case $1 in
  probe)
    [ ! -e "$path" ] || [ -f "$path" ] || fail "$2 is not a file. Choose another path."
    [ ! -e "$path" ] || [ -w "$path" ] || fail "$2 cannot be written. Choose another path."
    touch -- "$draft" 2>/dev/null || fail "The folder $folder/ cannot be written. Choose another."
    ;;
  confirm)
    # A sandbox gives each program an empty folder of its own in some places, where the image would vanish.
    rm -- "$draft" 2>/dev/null || fail "Files in $folder/ do not last in this sandbox. Save under your home."
    ;;
  save)
    trap 'rm -f -- "$draft"' EXIT
    # Copied first, so that the image gets the permissions of the file that it replaces.
    [ ! -f "$path" ] || cp -p -- "$path" "$draft" 2>/dev/null
    cat >"$draft" && mv -f -- "$draft" "$path"
    ;;
esac
