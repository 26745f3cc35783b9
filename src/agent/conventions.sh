# Prints the name and the first $1 bytes of each file that agents are meant to know of, each ended by a NUL.
for file in AGENTS.md .agents/skills/*/SKILL.md; do
  [ -f "$file" ] && [ -r "$file" ] || continue
  printf '%s\0' "$file"
  head -c "$1" "$file" | tr -d '\0'
  printf '\0'
done
