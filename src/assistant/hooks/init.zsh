# The naisys assistant for zsh. A prompt runs only builtins.
if [[ -o interactive ]]; then

__naisys_open() {
  export NAISYS_TERMINAL_SHELL=zsh NAISYS_TERMINAL="$(exec sh -c {OPEN} sh "$HOST" $$ new 2>/dev/null)"
  typeset -ga __naisys_recent=()
}

# Takes a status, a folder and a command.
__naisys_write() {
  emulate -L zsh
  [[ -z $NAISYS_TERMINAL || -f $NAISYS_TERMINAL.commands ]] || __naisys_open
  [[ -n $NAISYS_TERMINAL ]] || return 0
  __naisys_recent+=("$1" "$2" "${3[1,{COMMAND_MAX}]}")
  if (($#__naisys_recent > 6 * {KEPT})); then
    __naisys_recent=("${(@)__naisys_recent[-3*{KEPT},-1]}")
    builtin printf '%s\0' "${__naisys_recent[@]}" >|$NAISYS_TERMINAL.commands
  else
    builtin printf '%s\0' "${(@)__naisys_recent[-3,-1]}" >>$NAISYS_TERMINAL.commands
  fi
} 2>/dev/null

__naisys_take_suggestion() {
  [[ -n $NAISYS_TERMINAL && -s $NAISYS_TERMINAL.suggestion ]] || return
  suggestion="$(<"$NAISYS_TERMINAL.suggestion")"
  : >|"$NAISYS_TERMINAL.suggestion"
  command sh -c {DISCARD_TYPED}
}

__naisys_is_question() {
  emulate -L zsh
  local question={QUESTION} MATCH MBEGIN MEND match mbegin mend
  [[ $1 =~ $question ]]
}

__naisys_preexec() {
  ((${+__naisys_recent})) || __naisys_open
  typeset -g __naisys_line="$1" __naisys_folder="$PWD"
  # A question mark would fail as a pattern before the handler saw it. Lines that hold any command keep the option.
  if [[ -o nomatch && $1 == *\? && $1 != *[\;\&\|\(\`$'\n']* ]] && ! builtin whence -- "${1%% *}" >/dev/null && __naisys_is_question "$1"; then
    typeset -g __naisys_nomatch=1
    unsetopt nomatch
  fi
}

__naisys_precmd() {
  local code=$? suggestion
  if [[ -n ${__naisys_nomatch-} ]]; then setopt nomatch; fi
  case ${__naisys_line-} in
    '') ;;
    ' '*) __naisys_write '' '' '' ;;
    *) __naisys_write $code "$__naisys_folder" "$__naisys_line" ;;
  esac
  unset __naisys_line __naisys_nomatch
  if __naisys_take_suggestion; then builtin print -rz -- "$suggestion"; fi
}

__naisys_ask_line() {
  local suggestion
  ((${+__naisys_recent})) || __naisys_open
  zle -I
  builtin print -r -- "> naisys ask $BUFFER"
  command naisys ask "$@" -- "$BUFFER" </dev/tty
  __naisys_write $? "$PWD" "naisys ask $BUFFER"
  if __naisys_take_suggestion; then
    BUFFER=$suggestion
    CURSOR=${#BUFFER}
  fi
}
__naisys_quick() { __naisys_ask_line; }
__naisys_deep() { __naisys_ask_line --deep; }

__naisys_not_found() {
  if [[ -t 0 && -t 1 ]] && __naisys_is_question "$*" && builtin whence -p naisys >/dev/null; then
    command naisys ask --offer -- "$*"
    local code=$?
    ((code == 127)) || return $code
  fi
  if ((${+functions[__naisys_earlier_handler]})); then
    __naisys_earlier_handler "$@"
  else
    builtin print -ru2 -- "zsh: command not found: $1"
    return 127
  fi
}

if [[ ${functions[command_not_found_handler]-__naisys_not_found} != *__naisys_not_found* ]]; then
  functions[__naisys_earlier_handler]=${functions[command_not_found_handler]}
fi
command_not_found_handler() { __naisys_not_found "$@"; }

# Making the files takes a process, so it waits for their first use. Until then, no other shell's are used.
((${+__naisys_recent})) || NAISYS_TERMINAL=
() {
  emulate -L zsh
  typeset -ga preexec_functions precmd_functions
  preexec_functions=(${preexec_functions:#__naisys_preexec} __naisys_preexec)
  precmd_functions=(${precmd_functions:#__naisys_precmd} __naisys_precmd)
}

zle -N __naisys_quick
zle -N __naisys_deep
bindkey -M emacs '\ei' __naisys_quick '\eI' __naisys_deep

fi
