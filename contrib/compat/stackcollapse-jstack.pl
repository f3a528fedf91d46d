#!/bin/sh
# FlameGraph's name for this. `perl stackcollapse-jstack.pl` works too, since perl obeys the line above.
# Like that script, it keeps only the threads that seem to run, and joins those of a pool.
collapse=$(dirname "$(readlink -f "$0")")/stackcollapse
states=RUNNABLE names=1 numbers=0
while [ $# -gt 0 ]; do
    case $1 in
    --include-tname) names=1 ;;
    --no-include-tname | --noinclude-tname) names=0 ;;
    --include-tid) numbers=1 ;;
    --no-include-tid | --noinclude-tid) numbers=0 ;;
    --no-shorten-pkgs | --noshorten-pkgs) ;;
    --state=*) states="$states ${1#*=}" ;;
    --state)
        states="$states ${2:?needs a state}"
        shift
        ;;
    -?*)
        echo "stackcollapse-jstack.pl: $1 is not supported; use stackcollapse and stackfilter" >&2
        exit 2
        ;;
    *) break ;;
    esac
    shift
done

events=$(mktemp) || exit
trap 'rm -f "$events"' EXIT
"$collapse" --format jstack --events "$@" >"$events" || exit
awk -F '\t' -v states=" $states " -v names="$names" -v numbers="$numbers" '
    /^# / { next }
    {
        stack = $1
        thread = ""
        if ($2 ~ /(^| )comm=/) {
            thread = substr(stack, 1, index(stack, ";") - 1)
            stack = substr(stack, length(thread) + 2)
        }
        state = $2
        sub(/.* state=/, "", state)
        if (thread ~ /CompilerThread|Signal_Dispatcher|Service_Thread|Attach_Listener/) state = "BACKGROUND"
        if (stack ~ /epollWait|EPoll\.wait/) state = "WAITING"
        if (stack ~ /(socketAccept|Socket[^;]*accept0|socketRead0)(;|$)/) state = "NETWORK"
        if (!index(states, " " state " ")) next
        if (!numbers) sub(/-[0-9]+$/, "", thread)
        if (names && thread != "") stack = thread ";" stack
        counts[stack]++
    }
    END { for (stack in counts) print stack, counts[stack] }' "$events" | LC_ALL=C sort
