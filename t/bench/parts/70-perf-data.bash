# shellcheck shell=bash
need go.data dwarf.data
for data in go.data dwarf.data; do
    compare "From $(stackcollapse -q --list "$data" | awk 'NR == 2 { print $2 }') samples to SVG" "$data" "stackcollapse $data | flamesvg" \
        "perf script -i $data | inferno-collapse-perf | inferno-flamegraph" "stackcollapse $data"
done
compare 'A graph with a timeline, beside one without' go.data \
    'stackcollapse -q go.data | flamesvg' 'stackcollapse -q --events go.data | flamesvg' \
    'stackcollapse -q go.data | wc -l' 'stackcollapse -q --events go.data | wc -l'
