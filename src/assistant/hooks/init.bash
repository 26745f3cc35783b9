# The naisys assistant for bash 4.4 and later. A prompt runs only builtins.
if [[ $- == *i* ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then

__naisys_open() {
  NAISYS_TERMINAL=$(exec sh -c {OPEN} sh "$HOSTNAME" $$ new 2>/dev/null)
  export NAISYS_TERMINAL NAISYS_TERMINAL_SHELL=bash
  __naisys_recent=()
}

# Takes a status, a folder and a command.
__naisys_write() {
  [[ -f $NAISYS_TERMINAL.commands ]] || return 0
  __naisys_recent+=("$1" "$2" "${3:0:{COMMAND_MAX}}")
  if ((${#__naisys_recent[@]} > 6 * {KEPT})); then
    __naisys_recent=("${__naisys_recent[@]: -3*{KEPT}}")
    builtin printf '%s\0' "${__naisys_recent[@]}" >|"$NAISYS_TERMINAL.commands"
  else
    builtin printf '%s\0' "${__naisys_recent[@]: -3}" >>"$NAISYS_TERMINAL.commands"
  fi
} 2>/dev/null

# Through a file, as a subshell would cost more than all the rest.
__naisys_read_history() {
  local HISTTIMEFORMAT= LC_ALL=C
  { builtin history 1; builtin printf '\0'; } 1<>"$NAISYS_TERMINAL.line"
  IFS= builtin read -rd '' __naisys_entry <"$NAISYS_TERMINAL.line"
} 2>/dev/null

__naisys_take_suggestion() {
  [[ $NAISYS_TERMINAL && -s $NAISYS_TERMINAL.suggestion ]] || return
  IFS= builtin read -rd '' suggestion <"$NAISYS_TERMINAL.suggestion"
  : >|"$NAISYS_TERMINAL.suggestion"
}

__naisys_record() {
  local status=$? count='\#' before=$__naisys_entry line
  count=${count@P}
  # The count stands still for an empty line.
  if [[ $__naisys_count && $count != "$__naisys_count" && -f $NAISYS_TERMINAL.line ]]; then
    __naisys_read_history
    line=${__naisys_entry#*[0-9][ *] }
    line=${line%$'\n'}
    if [[ ! $line || $line == ' '* ]]; then
      __naisys_write '' '' ''
    elif [[ $__naisys_entry != "$before" ]]; then
      __naisys_write "$status" "$__naisys_folder" "$line"
    elif [[ ${HISTCONTROL-} == *dups* || ${HISTCONTROL-} == *both* ]]; then
      # History left it out, as it does with both repeats and private commands.
      __naisys_write "$status?" "$__naisys_folder" "$line"
    else
      __naisys_write '' '' ''
    fi
  fi
  __naisys_count=$count
  return "$status"
}

# Runs after other hooks, which may have read in the history of other terminals.
__naisys_ready() {
  local status=$? suggestion
  [[ ! $NAISYS_TERMINAL || -f $NAISYS_TERMINAL.line ]] || __naisys_open
  if [[ $NAISYS_TERMINAL ]]; then
    if __naisys_take_suggestion; then
      builtin history -s -- "$suggestion"
      builtin printf 'Press Up for the suggested command.\n' >&2
    fi
    __naisys_read_history
    [[ ${__naisys_entry#*[0-9][ *] } != ' '* ]] || : >|"$NAISYS_TERMINAL.line"
  fi
  __naisys_folder=$PWD
  return "$status"
}

__naisys_ask_line() {
  local suggestion
  builtin printf '> naisys ask %s\n' "$READLINE_LINE"
  command naisys ask "$@" -- "$READLINE_LINE" </dev/tty
  __naisys_write $? "$PWD" "naisys ask $READLINE_LINE"
  if __naisys_take_suggestion && command sh -c {DISCARD_TYPED}; then
    READLINE_LINE=$suggestion READLINE_POINT=${#suggestion}
  fi
}
__naisys_quick() { __naisys_ask_line; }
__naisys_deep() { __naisys_ask_line --deep; }

__naisys_not_found() {
  local IFS=' ' question={QUESTION}
  if [[ -t 0 && -t 1 && $* =~ $question ]] && builtin type -P naisys >/dev/null; then
    command naisys ask --offer -- "$*"
    local status=$?
    ((status == 127)) || return "$status"
  fi
  IFS=$' \t\n'
  if builtin declare -F __naisys_earlier_handler >/dev/null; then
    __naisys_earlier_handler "$@"
  else
    builtin printf '%s: %s: command not found\n' "${0##*/}" "$1" >&2
    return 127
  fi
}

if builtin declare -F command_not_found_handle >/dev/null; then
  __naisys_handler=$(builtin declare -f command_not_found_handle)
  [[ $__naisys_handler == *__naisys_not_found* ]] ||
    builtin eval "__naisys_earlier_handler${__naisys_handler#command_not_found_handle}"
  unset __naisys_handler
fi
command_not_found_handle() { __naisys_not_found "$@"; }

if [[ ! ${__naisys_on-} ]]; then
  __naisys_on=1 __naisys_count= __naisys_entry= __naisys_folder=$PWD
  __naisys_open
fi

# Takes a place among the other prompt hooks, unless it has one.
__naisys_join() {
  local status=$? others="${PROMPT_COMMAND[*]-} ${STARSHIP_PROMPT_COMMAND-}"
  if [[ "$others ${precmd_functions[*]-}" == *__naisys_record* ]]; then
    return "$status"
  elif [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
    precmd_functions+=(__naisys_record __naisys_ready)
  elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || [[ $others == *history* ]]; then
    PROMPT_COMMAND=$'${__naisys_on+__naisys_record}\n'${PROMPT_COMMAND-}$'\n${__naisys_on+__naisys_ready}'
  else
    # An element of its own gets the true $?, and leaves PIPESTATUS to the others.
    PROMPT_COMMAND+=('__naisys_record; __naisys_ready')
  fi
  [[ ${1-} == early ]] || { __naisys_record; __naisys_ready; }
  return "$status"
}

if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
  __naisys_join early
elif [[ "${PROMPT_COMMAND[*]-} ${STARSHIP_PROMPT_COMMAND-}" != *__naisys_join* ]]; then
  # By the first prompt, all the others are known. The variable may be exported to a shell that lacks the function.
  PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}'${__naisys_on+__naisys_join}'
fi

builtin bind -m emacs -x '"\ei": __naisys_quick' 2>/dev/null
builtin bind -m emacs -x '"\eI": __naisys_deep' 2>/dev/null

fi
