#!/usr/bin/env bats
# Differential graphs of diffs that have runs, periods or a scale.
load helpers

# The names of the static frames that are not grey.
coloured() {
    grep '^<g><title>' | grep -vF 'rgb(221,221,221)' | sed 's/^<g><title>//; s/ (.*//' | xargs echo
}

# `wild` changes more than `slow`, but no more than it does from run to run.
runs() {
    lines "# unit: ms" "# period: 1 1" "# runs: 4 4" \
        "main;slow 100 104 96 100 200 204 196 200" \
        "main;tiny 1 0 0 0 2 0 1 1" \
        "main;wild 1000 3000 500 2000 3500 900 2500 1200"
}

@test "a graph gives back a diff's runs, periods and scale" {
    runs >runs.diff
    lines "# period: 2.5 0" "a 1 2" >period.diff
    lines "# scaled: 1.5" "a 1.5 2" >scaled.diff
    lines "# runs: 1 3" "a 1 0 0 1" "b 0 0 0 0" "c 1 1 -1 0.25" >uneven.diff
    for file in *.diff; do
        flamesvg "$file" >graph.svg
        grep -q 'data-version="2"' graph.svg
        stackcollapse graph.svg | cmp - "$file"
        flamesvg --reverse "$file" | stackcollapse | cmp - "$file"
    done
}

@test "other folded text stays version 1" {
    lines "# period: 2" "a 4" | flamesvg >graph.svg
    grep -q 'data-version="1"' graph.svg
    lines "# unit: ms" "a 4 6" | flamesvg >graph.svg
    grep -q 'data-version="1"' graph.svg
}

@test "graphs merge only if their runs and scales agree" {
    lines "# runs: 2 1" "a 1 2 3" | tee runs.diff | flamesvg >runs.svg
    lines "# scaled: 2" "a 2 3" | flamesvg >scaled.svg
    lines "a 2 3" | tee pair.diff | flamesvg >pair.svg
    stackcollapse runs.svg runs.svg runs.diff | is "# runs: 2 1" "a 3 6 9"
    fails "as many runs" stackcollapse runs.svg pair.svg
    fails "as many runs" stackcollapse pair.svg runs.svg
    fails "as many runs" stackcollapse runs.svg pair.diff
    fails "not scaled alike" stackcollapse scaled.svg pair.svg
    fails "not scaled alike" stackcollapse pair.svg scaled.svg
}

@test "only a significant change has a colour, unless --noise is given" {
    runs >input
    flamesvg input | coloured | is slow
    flamesvg --diff-color self input | coloured | is slow
    flamesvg --reverse input | coloured | is "slow main"
    flamesvg --noise 1 input | coloured | is "all main slow wild"
    grep -v slow input | flamesvg | titles >drawn
    grep -c "within noise" drawn | is 4
    [[ $(grep -c significant drawn) == 0 ]]
}

@test "titles end with the interval" {
    # 100 plus or minus 1.96 times the root of (100 + 200) / 4.
    runs | flamesvg | titles >drawn
    grep -q '^slow (200 ms, [0-9.]*%; before 100, [^()]*; 95% interval +83 to +117, significant; self [^()]*)$' drawn
    grep -q '^wild (.*, within noise)$' drawn
}

@test "the legend says what grey means, and what one run cannot tell" {
    runs | flamesvg --static >runs.svg
    grep -q 'Grey is within noise' runs.svg
    [[ $(grep -c 'not covered' runs.svg) == 0 ]]
    lines "# period: 1 1" "a 10 12" | flamesvg --static >graph.svg
    grep -q 'variation between runs is not covered' graph.svg
}

@test "a scaled diff gives the true totals" {
    lines "# scaled: 1.584454410" "a 1060 1060" | flamesvg --static >graph.svg
    grep -q 'Total: 669 before, now 1,060 samples' graph.svg
    grep -q 'Shares are compared' graph.svg
}
