#!/bin/sh
# FlameGraph's name for this. Run it by itself, not through php. Times are in ns, and -c counts
# every call, where FlameGraph's counts only those that make no other.
for argument; do
    shift
    case $argument in
    -t) ;;
    -c) set -- "$@" --count ;;
    *) set -- "$@" "$argument" ;;
    esac
done
exec "$(dirname "$(readlink -f "$0")")/stackcollapse" --format xdebug "$@"
