# shellcheck shell=bash
need sorted.folded
flamesvg sorted.folded -o large.svg
flamesvg --reverse sorted.folded -o reversed.svg
awk 'BEGIN { for (i = 1; i < 100000; i++) printf "f%d;", i % 50; print "leaf 1" }' | flamesvg -q -o deep.svg
printf '\nGraphs of 300,000 stacks\n'
stat -c '%s %n' large.svg reversed.svg | awk '{ printf "%8.1f MB  %s\n", $1 / 1e6, $2 }'

need go.data
stackcollapse -q --events go.data >timeline.tmp
# Copies of the recording follow one another until there are enough.
repeat_samples() {
    awk -v wanted="$1" '{ event[NR] = $0 } END {
        for (n = 0; n < wanted; n++) {
            line = event[n % NR + 1]
            match(line, / time=[0-9]+/)
            time = substr(line, RSTART + 6, RLENGTH - 6) + 0
            if (n == 0) first = time
            if (n < NR) span = time - first + 1e6
            printf "%s time=%.0f%s\n", substr(line, 1, RSTART - 1), time + int(n / NR) * span, substr(line, RSTART + RLENGTH)
        } }' timeline.tmp
}
repeat_samples 163000 | flamesvg -o timeline.svg
repeat_samples 1000000 | flamesvg -o million.svg
rm timeline.tmp
printf '\nGraphs of 163,000 samples, which are to fit in 4 MB, and of a million\n'
stat -c '%s %n' timeline.svg million.svg | awk '{ printf "%8.1f MB  %s\n", $1 / 1e6, $2 }'
# From one sample to the next, a few frames return and a few are called.
awk 'BEGIN {
    srand(1)
    depth = 250
    for (sample = 0; sample < 8000; sample++) {
        kept = sample ? depth - int(rand() * 8) : 0
        depth += int(rand() * 17) - 8
        if (depth < 100) depth = 100
        if (depth > 400) depth = 400
        for (i = kept; i < depth; i++) frame[i] = "function_" int(rand() * 500)
        printf "main"
        for (i = 1; i < depth; i++) printf ";%s", frame[i]
        print " 1"
    } }' | flamesvg --flamechart -o chart.svg
printf '\nThe viewer\n'
node "$HERE/viewer.js" "$PWD/large.svg" "$PWD/deep.svg" "$PWD/chart.svg" "$PWD/million.svg"
