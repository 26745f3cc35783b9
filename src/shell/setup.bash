# Bash's own stdin is the FIFO of commands and its own output is discarded, so prompts, traces and traps show nothing
# between commands. Events go to descriptor 59, and 58 is the terminal for jobs; commands see neither.
exec 59>&5 58>&6 5>&- 6>&-
unset HISTFILE MAILCHECK TMOUT
shopt -u promptvars
export SHELL=$BASH

# These keep $? as they found it.
__naisys_begin() {
  builtin set -- "$1" "$?"
  builtin printf '\0%s\0began\0%s\0' {nonce} "$1" >&59
  builtin return "$2"
}
__naisys_report() {
  builtin set +e -m -- "$1" "$?"
  builtin printf '\0%s\0ended\0%s\0%s\0' {nonce} "$1" "$2" >&59
  builtin pwd >&59
  builtin printf '\0' >&59
  builtin declare -px >&59
  builtin printf '\0' >&59
  builtin declare -f >&59
  builtin printf '\0' >&59
  builtin return "$2"
}
# Only a child can have changed the terminal's modes, and the count of children's page faults tells if there was one.
__naisys_reset() {
  builtin set -- "$?" "${__naisys_stat[10]-none}"
  IFS=' ' builtin read -ra __naisys_stat </proc/self/stat
  if [[ ${__naisys_stat[10]-} != "$2" ]]; then
    builtin command -p stty {modes} </dev/tty
    IFS=' ' builtin read -ra __naisys_stat </proc/self/stat
  fi
  builtin return "$1"
}
readonly -f __naisys_begin __naisys_report __naisys_reset

# Keeps built-ins reachable in the very command that changes PATH. Bash runs this in a child.
command_not_found_handle() {
  { builtin set +x; builtin trap - ERR DEBUG RETURN; } >/dev/null 2>&1
  [[ -f {bin}/$1 ]] && builtin exec {bin}/"$@"
  builtin printf 'bash: %s: command not found\n' "$1" >&2
  builtin return 127
}

trap -- {onExit} EXIT
# The runner's way to abandon a command, even one that traps Ctrl-C. Between commands, where 59 is open, it does
# nothing: an interrupt there could cut a line of ours in two.
trap '{ \builtin : >&59 || { \builtin trap - INT; \builtin kill -s INT $$; }; } 2>/dev/null' URG
# A bash that could not take its own stdin back, as after `ulimit -n 8`, would run what is typed to programs.
PROMPT_COMMAND='[[ ! -t 0 ]] || \builtin kill -s KILL $$'

# Our status says whether `set -e` and ERR traps work inside `builtin eval` on the left of `&&`. They do in the
# versions known, unlike inside plain `eval`, but the manual does not promise it.
trap __naisys_trapped=1 ERR
builtin eval 'false; :' && :
trap - ERR
[[ $__naisys_trapped ]] && unset __naisys_trapped
