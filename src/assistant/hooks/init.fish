# The naisys assistant for fish. A prompt runs only builtins.
if status is-interactive

    function __naisys_open
        set -gx NAISYS_TERMINAL (command sh -c {OPEN} sh $hostname $fish_pid new 2>/dev/null)
        set -gx NAISYS_TERMINAL_SHELL fish
        set -g __naisys_recent
    end

    function __naisys_write -a code folder line
        test -n "$NAISYS_TERMINAL"; or return
        test -f $NAISYS_TERMINAL.commands; or __naisys_open
        # Unlike `string sub`, this needs no command substitution and keeps the lines together.
        string match -qr '(?s)^(?<line>.{0,{COMMAND_MAX}})' -- "$line"
        set -a __naisys_recent "$code" "$folder" "$line"
        if set -q __naisys_recent[{FIELDS_MAX}]
            set __naisys_recent $__naisys_recent[(math -3 x {KEPT})..-1]
            printf '%s\0' $__naisys_recent >$NAISYS_TERMINAL.commands
        else
            printf '%s\0' "$code" "$folder" "$line" >>$NAISYS_TERMINAL.commands
        end
    end

    function __naisys_place_suggestion
        test -n "$NAISYS_TERMINAL"; and test -s "$NAISYS_TERMINAL.suggestion"; or return
        read -lz suggestion <$NAISYS_TERMINAL.suggestion
        true >$NAISYS_TERMINAL.suggestion
        command sh -c {DISCARD_TYPED}
        and commandline -r -- $suggestion
    end

    # fish gives a not-found handler no keyboard, and a question mark fails as a pattern before it is called.
    # So the handler is only held back here, and the offer comes once the line has failed.
    function __naisys_preexec --on-event fish_preexec -a line
        set -q __naisys_recent; or __naisys_open
        set -g __naisys_folder $PWD
        string match -qr -- {QUESTION} $line; or return
        not type -q -- (string split -f1 ' ' -- $line)[1]; and command -q naisys; or return
        set -g __naisys_handler (functions --no-details fish_command_not_found | string collect)
        function fish_command_not_found
        end
    end

    function __naisys_postexec --on-event fish_postexec -a line
        set -l code $status
        if set -q __naisys_handler
            eval $__naisys_handler
            set -e __naisys_handler
            command naisys ask --offer -- $line </dev/tty
            test $status -eq 127; and fish_command_not_found (string split -n ' ' -- $line)
        end
        if string match -q ' *' -- $line
            __naisys_write '' '' ''
        else if set -q __naisys_folder; and test -n "$line"
            __naisys_write $code $__naisys_folder $line
        end
        __naisys_place_suggestion
    end

    function __naisys_ask_line
        set -q __naisys_recent; or __naisys_open
        set -l line (commandline | string collect)
        printf '\n> naisys ask %s\n' "$line"
        command naisys ask $argv -- "$line" </dev/tty
        __naisys_write $status $PWD "naisys ask $line"
        __naisys_place_suggestion
        # The repaint climbs over as many lines as the prompt has.
        string repeat -N -n (math max 0, (count (fish_prompt)) - 1) \n
        commandline -f repaint
    end

    function __naisys_quick
        __naisys_ask_line
    end

    function __naisys_deep
        __naisys_ask_line --deep
    end

    # Making the files takes a process, so it waits for their first use. Until then, no other shell's are used.
    set -q __naisys_recent; or set -g NAISYS_TERMINAL
    bind \ei __naisys_quick
    bind \eI __naisys_deep
end
