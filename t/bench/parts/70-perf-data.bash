# shellcheck shell=bash
need go.data dwarf.data
for data in go.data dwarf.data; do
    compare "From $(stackcollapse -q --list "$data" | awk 'NR == 2 { print $2 }') samples to SVG" "$data" "stackcollapse $data | flamesvg" \
        "perf script -i $data | inferno-collapse-perf | inferno-flamegraph" "stackcollapse $data"
done
printf '\nPeak RSS on ten times the DWARF samples, through a pipe: '
{ perf record -q -F 8000 --call-graph dwarf -m 8M -o - timeout 26 ./templates 999999999 || true; } |
    /usr/bin/time -o usage.tmp -f %M stackcollapse -q --count | awk '{ sum += $NF } END { printf "%d samples, ", sum }'
echo "$(($(cat usage.tmp) / 1024)) MiB"
