#!/bin/sh
# FlameGraph's name for this. `perl stackcollapse-gdb.pl` works too, since perl obeys the line above.
# Like that script, it prints neither the threads' names nor a comment.
stacks=$("$(dirname "$(readlink -f "$0")")/stackcollapse" --format gdb --no-comm "$@") || exit
printf '%s\n' "$stacks" | sed '/^# unit: /d; /^$/d'
