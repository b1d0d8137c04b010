# Sourced by each stand-in for a compiler, with $real naming that compiler and $log a folder.
printf '%s\0' "$PWD" "$real" "$@" >"$log/$$"
"$real" $extra "$@" && exit
status=$?
: >"$log/$$.failed"
exit $status
