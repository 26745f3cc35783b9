naisys_file=$(command mktemp) && exec {naisys_out}>"$naisys_file" {naisys_in}<"$naisys_file" && command rm "$naisys_file"
{ {command}
} >&"$naisys_out"
naisys_status=$?
command head -c {bytes} <&"$naisys_in" | {keeper}
exec {naisys_out}>&- {naisys_in}<&-
(exit "$naisys_status")
