#!/bin/sh
# FlameGraph's name for this. `perl stackcollapse-vsprof.pl` works too, since perl obeys the line above.
exec "$(dirname "$(readlink -f "$0")")/stackcollapse" --format vsprof "$@"
