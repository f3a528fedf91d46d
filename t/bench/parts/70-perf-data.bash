# shellcheck shell=bash
need go.data dwarf.data
for data in go.data dwarf.data; do
    compare "From $(stackcollapse -q --list "$data" | awk 'NR == 2 { print $2 }') samples to SVG" "$data" "stackcollapse $data | flamesvg" \
        "perf script -i $data | inferno-collapse-perf | inferno-flamegraph" "stackcollapse $data"
done
compare 'A graph with a timeline, beside one without' go.data \
    'stackcollapse -q go.data | flamesvg' 'stackcollapse -q --events go.data | flamesvg' \
    'stackcollapse -q go.data | wc -l' 'stackcollapse -q --events go.data | wc -l'
# What is left of both ways without any work: reading the recording, and passing on the text.
need go.folded go.events
compare 'The floors of those two' go.data 'wc -l go.data && cat go.folded | wc -l' 'wc -l go.data && cat go.events | wc -l'
