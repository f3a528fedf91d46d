# shellcheck shell=bash
# Time should grow in proportion to the input, and memory only with distinct stacks.
make_3m_folded() {
    need sorted.folded
    for region in {0..9}; do sed "s/^/region$region;/" sorted.folded; done >"$1"
}

need perf.txt 3m.folded
for copies in 3 28; do
    RUNS=1 compare "$copies copies in one stream" perf.txt "seq $copies | sed s/.*/perf.txt/ | xargs cat | stackcollapse"
done
RUNS=1 compare "Drawing three million stacks" 3m.folded 'flamesvg 3m.folded'
rm 3m.folded

need templates
printf '\nPeak RSS on ten times the DWARF samples, through a pipe: '
{ perf record -q -F 8000 --call-graph dwarf -m 8M -o - timeout 26 ./templates 999999999 || true; } |
    /usr/bin/time -o usage.tmp -f %M stackcollapse -q --count | awk '{ sum += $NF } END { printf "%d samples, ", sum }'
echo "$(($(cat usage.tmp) / 1024)) MiB"
