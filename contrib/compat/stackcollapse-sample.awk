#!/bin/sh
# FlameGraph's name for this. Run it as a command, not with `awk -f`.
for argument; do
    shift
    case $argument in
    MODULES=0) ;; # names never have their module
    MODULES=*)
        echo "${0##*/}: $argument is not supported; --level object names frames by module" >&2
        exit 2
        ;;
    *) set -- "$@" "$argument" ;;
    esac
done
exec "$(dirname "$(readlink -f "$0")")/stackcollapse" --format sample "$@"
