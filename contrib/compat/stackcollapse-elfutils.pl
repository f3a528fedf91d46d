#!/bin/sh
# FlameGraph's name for this. `perl stackcollapse-elfutils.pl` works too, since perl obeys the line above.
# Like that script, it gives --pid and --tid a frame each, and prints no comment.
pid='' tid=''
for argument; do
    case $argument in
    --pid) pid='PID=\1;' ;;
    --tid) tid='TID=\3;' ;;
    esac
done
stacks=$("$(dirname "$(readlink -f "$0")")/stackcollapse" --format eu-stack "$@") || exit
printf '%s\n' "$stacks" | sed -E "/^# unit: /d; /^\$/d; s,^([0-9?]+)(/([0-9?]+))?;,$pid$tid,"
