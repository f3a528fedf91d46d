#!/usr/bin/env bats
# The comments that state a period, a scale and runs, and stackcollapse --header.
load helpers

# Writes ./runs, a diff with two runs before and three after.
runs() {
    lines "# unit: ms" "# period: 2 3" "# scaled: 1.5" "# runs: 2 3" \
        "a;b 1 3 1 0 0" "a;t 7 10 20 1 1 0" "c 0 0 3 3 4" >runs
}

# clock PERIOD: one sample of perf's clock.
clock() {
    sample "app 7 1.000000: $1 cpu-clock:" "work (/bin/app)"
}

@test "every filter passes a period on, and merging keeps the larger" {
    lines "# unit: ns" "# period: 2.5" "a;b 5" >one
    lines "#  period:  10 " "a;b 10" >other
    stackcollapse one | cmp - one
    stackfilter --keep a one | cmp - one
    stackweight one | cmp - one
    stackreverse one | is "# unit: ns" "# period: 2.5" "b;a 5"
    stackcollapse other one | is "# unit: ns" "# period: 10" "a;b 15"
    stackcollapse --events one other | is "# unit: ns" "# period: 2.5" $'a;b\tweight=5' \
        "# period: 10" $'a;b\tweight=10'
}

@test "the period goes when the weights change" {
    lines "# period: 5" "a 10" >in
    stackweight --by 'weight * 2' in | is "a 20"
    stackcollapse --count in | is "a 1"
    stackweight --unit ms in | is "# unit: ms" "# period: 5" "a 10"
}

@test "a diff has two periods, with 0 for one that is not known" {
    lines "# period: 5" "a 10" >five
    lines "# period: 2" "a 4" >two
    lines "a 1" >bare
    stackdiff five two | is "# period: 5 2" "a 10 4"
    stackdiff five bare | is "# period: 5 0" "a 10 1"
    stackdiff bare two | stackreverse | is "# period: 0 2" "a 1 4"
    stackcollapse <(stackdiff five two) <(stackdiff two five) | is "# period: 5 5" "a 14 14"
    lines "# period: 3" "a 1 2" | stackcollapse | is "# period: 3 3" "a 1 2"
}

@test "normalising scales the period, and says so only where there is one" {
    lines "# period: 5" "a 10" >five
    lines "# period: 2" "a 4" >two
    lines "a 1" >bare
    stackdiff -n five two | is "# period: 2 2" "# scaled: 0.4" "a 4 4"
    stackdiff -n bare two | stackfilter --keep a | is "# period: 0 2" "# scaled: 4" "a 4 4"
    stackdiff -n bare <(lines "a 3") | is "a 3 3"
}

@test "diffs merge only if they were scaled alike" {
    lines "# scaled: 2" "a 1 2" >double
    lines "# scaled: 3" "a 1 2" >triple
    lines "a 1 2" >bare
    stackcollapse double double | is "# scaled: 2" "a 2 4"
    fails "triple:1: these diffs were not scaled alike" stackcollapse double triple
    fails "bare:1: these diffs were not scaled alike" stackcollapse double bare
    fails "not scaled alike" stackreverse bare double
    cat bare double | fails "not scaled alike" stackcollapse
}

@test "runs are read, merged and carried column by column" {
    runs
    stackcollapse runs | cmp - runs
    stackreverse runs | stackreverse | cmp - runs
    stackcollapse runs runs | tail -n 1 | is "c 0 0 6 6 8"
    cat runs runs | stackcollapse | tail -n 1 | is "c 0 0 6 6 8"
    stackfilter --max-depth 1 runs | tail -n 3 | is "# runs: 2 3" "a 11 23 2 1 0" "c 0 0 3 3 4"
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' runs; } | stackcollapse | cmp - runs
}

@test "runs hold across chunks and threads" {
    { lines "# runs: 2 1" && seq -f 'main;f%06.0f 1 2 3' 60000; } >big
    stackcollapse -j 4 big | cmp - big
}

@test "stacktop and flamesvg show the means of runs" {
    lines "# runs: 2 3" "m;a 1 3 1 0 0" "m;b 0 0 1 0 0" "m;c 2 2 0 0 1" >runs
    stacktop --tsv runs | awk -F '\t' '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $at["name"] == "m" { print $at["total_before"], $at["total"] }' | is "4 1"
    lines "# runs: 2 2" "m;a 1 3 4 8" | flamesvg | titles | sed 's/; 95% interval .*/)/' >drawn
    lines "m;a 2 6" | flamesvg | titles | cmp - drawn
}

@test "a line of the wrong width is refused" {
    lines "# runs: 2 2" "a 1 2 3 4" "b 1 2 3" >narrow
    fails "narrow:3: \`# runs: 2 2\` needs 4 weights" stackcollapse narrow
    lines "# runs: 1 2" "a 1 2 3 4" "b 1 2 3 4" >wide
    fails "every line has more" stackreverse wide
    printf '# runs: 2 2\na 1 2 3 4\nb 1 2' | warns "cut short" stackcollapse
    is "# runs: 2 2" "a 1 2 3 4" <out
}

@test "runs whose leaves all end in numbers can be read again" {
    lines "# runs: 1 2" "thread 7;work 1 2 3" >runs
    stackreverse runs >reversed
    is "# format: folded" "# runs: 1 2" "work;thread 7 1 2 3" <reversed
    stackreverse reversed | cmp - runs
}

@test "runs merge with nothing but as many runs" {
    runs
    lines "a 1 2" >pair
    lines "# runs: 3 2" "a 1 2 3 4 5" >other
    fails "pair:1: a diff of runs merges only" stackcollapse runs pair
    fails "other:1: a diff of runs merges only" stackcollapse pair other
    fails "3 and 2 runs here, but 2 and 3 elsewhere" stackreverse runs other
    cat pair other | fails "must come before the stacks" stackcollapse
    clock 5 >perf.txt
    fails "a diff of runs merges only" stackcollapse other perf.txt
    fails "a diff of runs merges only" stackcollapse perf.txt other
    fails "this is a diff already" stackdiff other pair
    fails "this is a diff" stackweight other
    fails "this is a diff" stackcollapse --count other
}

@test "a comment that cannot be right gets a warning, since old files may have any" {
    for comment in "period: -1" "period: 1 2 3" "period: 1e30" "period:" "scaled: 0" \
        "scaled: 1 2" "runs: 2" "runs: 0 2" "runs: 1.5 2" "runs: 1 10001"; do
        lines "# $comment" "a 1 2" >in
        warns "in:1: ignored this comment, because \`# ${comment%%:*}:\` takes" stackreverse in
        is "a 1 2" <out
    done
    lines "# period: last week" "a 1" >in
    warns "in:1: ignored this comment" stackcollapse in
    is "a 1" <out
    fails "in:1:" stackcollapse --strict in
    lines "# runs: 5" "a 1" | stackcollapse --no-diff | is "a 1"
}

@test "--header states the unit and the mean period" {
    { clock 100 && clock 300; } >in
    stackcollapse in | is "app;work 400"
    stackcollapse --header in | is "# unit: ns" "# period: 200" "app;work 400"
    stackcollapse --header --unit ticks in | is "# unit: ticks" "# period: 200" "app;work 400"
    stackcollapse --header --count in | is "# unit: samples" "# period: 1" "app;work 2"
    stackcollapse --events in | stackcollapse --header | cmp - <(stackcollapse --header in)
}

@test "--header on several files is the merge of each file's" {
    { clock 100 && clock 100; } >fine
    clock 1000 >coarse
    stackcollapse --header coarse fine | is "# unit: ns" "# period: 1000" "app;work 1200"
    stackcollapse --header fine >folded
    stackcollapse folded coarse | is "# unit: ns" "# period: 1000" "app;work 1200"
}

@test "--header makes nothing up for folded text" {
    lines "a 10" | stackcollapse --header | is "a 10"
    lines "a 10" | stackcollapse --header --count | is "a 1"
    lines "# unit: ms" "# period: 5" "a 10" >in
    stackcollapse --header in | cmp - in
}

@test "--header follows events, if they are of one kind" {
    { clock 100 && clock 300; } >in
    stackcollapse --events --header in | tail -n 2 | is "# unit: ns" "# period: 200"
    sample "app 7 2.000000: 1 page-faults:" "touch (/bin/app)" >>in
    stackcollapse --events --header in | lacks "#"
    stackcollapse --events --header --metric page-faults in | tail -n 2 |
        is "# unit: page-faults" "# period: 1"
}
