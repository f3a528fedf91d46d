#!/bin/sh
# FlameGraph's name for this. `perl difffolded.pl` works too, since perl obeys the line above.
exec "$(dirname "$(readlink -f "$0")")/stackdiff" "$@"
