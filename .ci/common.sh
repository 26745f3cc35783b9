# Sourced by the other scripts here, from the top of the checkout.
tools="${XDG_CACHE_HOME:-$HOME/.cache}/naisys-ci"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch" # some tests run programs as another user

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# Makes $1 a fresh repository that holds the files as they are now, committed or not.
copy_checkout() {
  mkdir -p "$1"
  git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -c | tar -x -C "$1"
  git -C "$1" init -q -b main
  git -C "$1" add -A
  git -C "$1" -c user.name=ci -c user.email=ci@localhost commit -qm "Copy the checkout"
}
