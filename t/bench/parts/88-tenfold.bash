# shellcheck shell=bash
# The tools that keep samples, on a recording and on one that is ten times as long.
make_placed_events() {
    need go.data
    stackcollapse -q --events --locations --unit ns go.data >"$1"
}

# A digit before each time moves the copies apart.
make_tenfold_events() {
    need placed.events
    for digit in {10..19}; do sed "s/ time=/ time=$digit/" placed.events; done >"$1"
}

need placed.events tenfold.events
for command in flamesvg 'flamesvg --source' 'flamesvg --flamechart' 'stacktop --timeline 1000s' 'stacktop --flame' \
    'stackfilter --no-cycles' 'stackweight --events --by weight' 'stackannotate --source' 'stackannotate --spills' \
    'stackexport --to '{pprof,speedscope,chrome}; do
    RUNS=1 compare "Ten times the samples" placed.events "$command -q placed.events" "$command -q tenfold.events"
done
rm tenfold.events
