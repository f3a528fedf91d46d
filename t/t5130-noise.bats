#!/usr/bin/env bats
# Telling changes from noise in stacktop, and its Markdown.
load helpers

setup_file() {
    local sanitizers=()
    if [ "${SANITIZE:-}" = 1 ]; then sanitizers=('-fsanitize=address,undefined'); fi
    if [ "${SANITIZE:-}" = thread ]; then sanitizers=(-fsanitize=thread); fi
    # shellcheck disable=SC2046 # one word a library
    cc -O1 -D_GNU_SOURCE -I"$TOP/libstack" "${sanitizers[@]}" -pthread -o "$BATS_FILE_TMPDIR/noise" \
        "$PROGRAMS/noise.c" "${BIN:-$TOP/build/bin}/../libstack.a" -lm $(pkg-config --libs libutf8proc)
}

noise() {
    "$BATS_FILE_TMPDIR/noise" "$@"
}

at_most() {
    awk -v most="$1" '{ got = $1 } END { if (NR != 1 || got > most) { print got " is above " most; exit 1 } }'
}

# cells NAME COLUMN...: those cells of a function's row in the TSV on standard input.
cells() {
    awk -F'\t' -v name="$1" -v wanted="${*:2}" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == name { n = split(wanted, columns, " "); for (i = 1; i <= n; i++) print $at[columns[i]] }'
}

one_run() {
    lines "# period: 1 1" "main;slow 100 200" "main;jumpy 10000 10150" "main;fast 300 100"
}

three_runs() {
    lines "# runs: 3 3" "main;slow 99 100 101 199 200 201" "main;jumpy 100 500 900 300 700 1100"
}

on_terminal() {
    NO_COLOR='' TERM=xterm COLUMNS=100 script -qec "$1" /dev/null
}

@test "the distributions agree with published tables" {
    local chance freedom wanted
    while read -r chance freedom wanted; do
        noise critical "$chance" "$freedom" | is "$wanted"
    done < <(lines "0.05 1 12.706" "0.05 2 4.303" "0.05 5 2.571" "0.05 10 2.228" "0.05 30 2.042" \
        "0.05 120 1.980" "0.05 inf 1.960" "0.01 4 4.604" "0.01 20 2.845" "0.001 1 636.619" \
        "0.001 7 5.408" "0.001 14 4.140" "0.001 inf 3.291" "0.5 3 0.765" "0.4 inf 0.842")
    noise tails 0 5 | is 1
    noise tails 1 1 | near 0.5 0.000001
    noise tails 3 inf | near 0.002699796 0.0001
    noise tails 5 inf | near 5.733031e-7 0.0001
    noise tails 3 9000000 | near 0.002699796 0.001
}

@test "with one run a side, equal programs pass the gate and a doubling trips it" {
    GATE=plain noise trials 1000 1 800 0 1 | at_least 80
    noise trials 1000 1 800 0 1 | at_most 5
    noise trials 1000 1 5000 0 2 | at_least 90
}

@test "with eight varying runs a side, equal programs pass the gate and a doubling trips it" {
    noise trials 1000 8 3000 0.1 1 | at_most 5
    noise trials 1000 8 3000 0.1 2 | at_least 90
}

@test "intervals come from sampling, or from the runs if those vary more" {
    # 1.960 * sqrt(100 + 200), and 2.776 * sqrt(2 / 3)
    one_run | stacktop --tsv | cells slow self_low | near 66.052 0.01
    one_run | stacktop --tsv | cells slow self_high | near 133.948 0.01
    three_runs | stacktop --tsv | cells slow self_low | near 97.733 0.01
    (lines "# period: 1 1" && three_runs) | stacktop --tsv | cells slow self_low | near 80.400 0.01
    three_runs | stacktop --tsv | cells jumpy self_before self significant | is 500 700 0
    three_runs | stacktop --csv | has ",self_low,self_high,significant"
    three_runs | stacktop --json | grep slow | has '"significant":1'
}

@test "the table sets noise apart, and says what could be detected and what is not covered" {
    one_run | stacktop >table
    awk '/weight$/ { print $1 } /\+\/-/ { print $1, $2, $NF }' table |
        is Regressions "+100 +/-33.9 slow" Gains "-200 +/-39.2 fast" Changes "+150 +/-278 jumpy"
    has "could detect about" <table
    has "variation between runs is not covered" <table
    three_runs | stacktop | has "means of 3 runs before and 3 after"
    three_runs | stacktop | lacks "not covered"
}

@test "the growth that could be detected is found about four times in five" {
    noise power 200 1 3000 0 | near 80 12
    noise power 100 5 3000 0 | near 85 12
    noise power 400 8 3000 0.1 | near 80 12
    three_runs | stacktop | has "too few to say what they could detect in a function of 83.3%"
}

@test "the total has a verdict of its own, if there are several runs" {
    lines "# runs: 3 3" "a 10 50 90 20 60 100" "b 90 51 12 90 51 12" >spread.diff
    stacktop spread.diff >table
    has "The total changed by +10 +/-2.27, which is more than noise." <table
    has "Regressions in self weight: none" <table
    three_runs | stacktop --markdown | has "which is within noise."
    one_run | stacktop | lacks "The total changed"
    { echo "# scaled: 2" && cat spread.diff; } | stacktop | lacks "The total changed"
}

@test "every key is judged by its own values" {
    lines "# period: 1 1" "p;a;f 5000 5010" "p;b;f 10 90" "q;g 10 90" >wide.diff
    stacktop --sort spread wide.diff | awk '/\+\/-/ { print $1, $2, $NF }' | is "+80 +/-19.6 f"
    stacktop --sort total wide.diff | sed '/^Gains/q' | awk '/\+\/-/ { print $NF }' | sort | is b g q
}

@test "the gate needs a change that is both large and significant" {
    one_run >one.diff
    says 3 "slow grew" stacktop --fail-above 0.5 one.diff
    quietly stacktop --fail-above 1 one.diff
    grep -v period one.diff >bare.diff
    says 3 "jumpy grew" stacktop --fail-above 1 bare.diff
}

@test "a change that passes alone is noise among many functions" {
    lines "# period: 1 1" "f 100 140" >many.diff
    stacktop --tsv many.diff | cells f significant | is 1
    seq -f 'g%g 100 100' 50 >>many.diff
    stacktop --tsv many.diff | cells f significant | is 0
}

@test "a few coarse samples are no evidence against many fine ones" {
    lines "# period: 1 100" "f 0 200" | stacktop --tsv | cells f significant | is 0
    lines "# period: 1 100" "f 200 0" | stacktop --tsv | cells f significant | is 0
}

@test "trees and the icicle graph colour only significant changes" {
    one_run | stacktop --callees main | awk '/ ~ .*[a-z]$/ { print $NF }' | is main jumpy
    lines "# period: 1 1" "a 1000 1020" "b 1000 2000" >two.diff
    stacktop --flame two.diff | has "[a ~ "
    on_terminal "stacktop --flame two.diff" >graph
    has "252ma ~" <graph
    has "210mb +1,000" <graph
    on_terminal "stacktop --callees a two.diff" | lacks $'\e[31m'
    on_terminal "stacktop --callees b two.diff" | has $'\e[31m'
}

@test "without runs or a period there is no verdict, and only a terminal is told how to get one" {
    lines "a 1 2" "b 4 3" >bare.diff
    quietly stacktop --tsv bare.diff | lacks significant
    on_terminal "stacktop bare.diff" | grep -c "for a verdict" | is 1
    one_run >one.diff
    on_terminal "stacktop one.diff" | lacks "for a verdict"
}

@test "a scaled diff gives the true totals" {
    lines "# unit: ns" "# period: 1000000" "a 669000000" >old
    lines "# unit: ns" "# period: 1000000" "a 1060000000" >new
    stackdiff -n old new >scaled.diff
    for form in --rows=5 --markdown --flame --callees=a; do
        stacktop "$form" scaled.diff | has "Total: 669 ms before, 1.06 s after"
        stacktop "$form" scaled.diff | has "Shares are compared"
    done
}

@test "--markdown writes tables in which no name is markup" {
    # shellcheck disable=SC2016 # the backquotes are part of the name
    lines 'a_b|<i>&*`[x](y)\__z 3' | stacktop --markdown | is "Total: 3" "" \
        "| name | self | % | total | % | spread | callers |" "|:--|--:|--:|--:|--:|--:|--:|" \
        '| <code>a_b\|&lt;i&gt;&amp;\*\`\[x\](y)\\\_\_z</code> | 3 | 100.00% | 3 | 100.00% | 0 | 0 |'
    lines "# unit: <b>" "a 1 2" | stacktop --markdown | lacks "<b>"
    lines "a 1 2" | stacktop --markdown | has "| <code>a</code> | +1 | +100.00% | 1 | 2 | +100% |"
    one_run | stacktop --markdown | has "| <code>slow</code> | +100 | +66.05 to +133.95 |"
    misused "leave out" stacktop --markdown --tsv
}
