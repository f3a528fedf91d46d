#!/usr/bin/env bats
# A profile takes short cuts for sorted input, short names and small ids. None may change a result.
load helpers

# The sums of folded lines, by other means.
summed() {
    awk '{ weight = $NF; sub(/ [0-9]+$/, ""); sum[$0] += weight }
        END { for (stack in sum) print stack "\001" sum[stack] }' "$@" | LC_ALL=C sort | tr '\001' ' '
}

# sorted_run SEED: stacks in the order of their text, some of them twice.
sorted_run() {
    awk -v seed="$1" 'BEGIN { srand(seed); n = split("fire|fire2|fire b|fire-x|f|g", names, "|")
        for (i = 20 + int(rand() * 300); i > 0; i--) {
            stack = names[1 + int(rand() * n)]
            for (d = int(rand() * 4); d > 0; d--) stack = stack ";" names[1 + int(rand() * n)]
            print stack "\001" 1 + int(rand() * 9) } }' | LC_ALL=C sort | tr '\001' ' '
}

@test "one, two and three sorted runs add up" {
    for seed in $(seq 12); do
        : >in
        for run in 1 2 3; do
            sorted_run "$seed$run" >>in
            stackcollapse in | diff <(summed in) -
        done
    done
}

@test "a diff of sorted files pairs their stacks" {
    for seed in $(seq 12); do
        sorted_run "1$seed" >before
        sorted_run "2$seed" >after
        stackdiff before after >paired
        stackdiff <(tac before) <(tac after) | cmp paired
        sed -n 's/\( [1-9][0-9]*\) [0-9]*$/\1/p' paired | diff <(summed before) -
    done
}

@test "sorted input draws as unsorted input does, although fire2 sorts between fire and its callees" {
    for seed in $(seq 12); do
        sorted_run "$seed" >in
        flamesvg in | cmp <(tac in | flamesvg) -
    done
}

@test "more names than 16 bits can number" {
    awk 'BEGIN { for (i = 0; i < 140000; i++) print "main;f" i % 70000 (i % 3 ? ";leaf" : ";a;b;c;d;e;f;g;h;i"), 1 + i % 5 }' >in
    summed in >want
    stackcollapse in | cmp want
    stackreverse want | stackreverse | cmp want
    flamesvg want | stackcollapse | cmp want
}

@test "names of every length that differ in one byte stay apart" {
    awk 'BEGIN { while (length(a) < 70) { a = a "a"
        for (at = 0; at <= length(a); at++) { name = at ? substr(a, 1, at - 1) "b" substr(a, at + 1) : a
            print "x;" name ";y 1"; print "z;" name " 2" } } }' >in
    cat in in | stackcollapse | cmp <(summed in in) -
}

@test "a tab or a short line is noticed where a line repeats the one before" {
    printf 'a;b;c 1\na;b\tc;d 2\na;b\tc;d 3\na;b 4\n\na;b;c 5\na;b;c 6' >in
    quietly stackcollapse in | is "a;b 4" "a;b c;d 5" "a;b;c 12"
    printf 'a;b;c\tweight=1\na;b\tweight=2\na;b;c\tweight=4\n' | stackcollapse | is "a;b 2" "a;b;c 5"
}

@test "an event's fields mean the same in any order and spelling" {
    local usual='event=e time=9223372036854775807 pid=1 tid=2 cpu=3 comm=c weight=18446744073709551615'
    for fields in "$usual" "weight=1 ${usual/ /  }" "${usual/pid=1/pid=0x1}" "${usual/comm=c/comm=\"c\"}" \
        "${usual/ cpu=3/} cpu=3" "${usual/tid=2/tid=2.0}" "${usual/ pid/$'\t'pid}"; do
        printf 'a\t%s\n' "$fields" | quietly stackcollapse --events | is $'a\t'"$usual"
    done
    printf 'a\tweight=1\nb\ttime=9223372036854775808 weight=1\n' | fails "the time is not a whole number" stackcollapse --strict
}
