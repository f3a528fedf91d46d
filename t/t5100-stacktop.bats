#!/usr/bin/env bats
load helpers

small() {
    lines "# unit: ns" "main;a;butter 1000" "main;b;butter 2000" "main;c;butter 3000" "main;hot 7000" "main;rec;rec;rec 2000" "main 5000"
}

@test "self, total, callers and spread are exact, and recursion counts once" {
    small | stacktop --tsv | cut -f1-5 | tr '\t' ' ' | is "name self total callers spread" "hot 7000 7000 1 0" "butter 6000 6000 3 3000" \
        "main 5000 20000 0 0" "rec 2000 2000 2 0" "c 0 3000 1 0" "b 0 2000 1 0" "a 0 1000 1 0"
}

@test "--sort spread finds the peanut butter in a real recording" {
    stackcollapse "$FIXTURES/cpu-header.txt.gz" | stacktop --sort spread --tsv -n 1 | cut -f1,4 | is $'name\tcallers' $'butter\t6'
}

@test "the table shows units and shares, and says what it leaves out" {
    small | stacktop --sort total -n 1 | tr -s ' ' |
        is "Total: 20.0 us" "" " self % total % spread callers name" " 5.00 us 25.00% 20.0 us 100.00% 0 ns 0 main" "6 more; -n 0 shows all"
}

@test "--json is valid whatever the names hold" {
    printf 'a"\\\x01\xff𝄞 0.5\n' | stacktop --json | jq -c '.[] | [.name, .self]' | is '["a\"\\\u0001�𝄞",0.5]'
}

@test "trees of callers and callees" {
    small | stacktop --callers butter --threshold 6 >tree
    tail -n 1 tree | is "1 branch under 6% not shown; see --threshold"
    sed '$d' tree | cut -c24- |
        is "butter" "|- c" "|  main" '`- b' "   main"
    small | stacktop --callees rec | tr -s ' ' | is " 10.00% 2.00 us rec" ' 10.00% 2.00 us `- rec' " 10.00% 2.00 us rec"
    small | fails "give a whole name, such as: butter" stacktop --callers butt
}

@test "colour and shortened names are only for a terminal" {
    lines "$(printf 'long%.0s' {1..50})_end 1" >in
    stacktop in | lacks $'\e'
    stacktop in | lacks "..."
    TERM=xterm script -qec 'stacktop in' /dev/null | has $'\e[1m'
    NO_COLOR=1 script -qec 'stty cols 100; stacktop in' /dev/null | tr -d '\r' >shown
    lacks $'\e' <shown
    tail -n 1 shown | grep -E '^.{96}_end$'
}

@test "a diff ranks regressions and gains, and --fail-above gates on them" {
    lines "main;slow 100 150" "main;fast 400 100" "main;same 500 500" >paired
    stacktop paired | tr -s ' ' >table
    grep -A2 Regressions table | has " +50 +5.00% 100 150 +50% slow"
    grep -A2 Gains table | has " -300 -30.00% 400 100 -75% fast"
    stacktop --tsv paired | cut -f1,8,11 | sed -n 2p | is $'slow\t100\t50'
    quietly stacktop --fail-above 5 paired
    says 3 "slow grew by 5.00%" stacktop --fail-above 4.9 paired
    small | fails "needs a diff" stacktop --fail-above 1
}
