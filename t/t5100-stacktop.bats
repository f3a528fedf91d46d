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
    lines "main;read;schedule_[k] 1" | fails "schedule is in no stack that counts" stacktop --user --callers schedule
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

# event STACK MILLISECONDS FIELD...
event() {
    printf '%s\ttime=%s %s\n' "$1" "$(($2 * 1000000))" "${*:3}"
}

# The timeline's rows, with commas between the columns.
intervals() {
    stacktop --tsv --timeline "$@" | sed 1d | tr '\t' ,
}

@test "a timeline has every interval from the first sample on, whatever the input's order" {
    {
        event "main;late" 5300 weight=7
        event "main;b" 5099 weight=2
        event "main;a" 5000 weight=1
        event "main;z" 5100 weight=4
        event "other;b" 5050 weight=3
        event "main;y" 5150 weight=4
    } >in
    quietly stacktop --timeline 100ms --tsv in >out
    tr '\t' , <out | is start,total,name,self 0,6,b,5 0.1,8,y,4 0.2,0,,0 0.3,7,late,7
    for same in 0.1s 100000us 100000000ns; do
        tac in | stacktop --timeline $same --tsv | cmp - out
    done
    stacktop --timeline 100ms in | sed 's/  */ /g' |
        is "Total: 21" "" "start total self name" "0.0 s 6 5 b" "0.1 s 8 4 y" "0.2 s 0" "0.3 s 7 7 late"
}

@test "a duration is spread over the intervals that it overlaps, and nothing is lost" {
    {
        event run 0 weight=1 duration=0
        event sleep 50 weight=250 duration=250000000
    } | intervals 100ms | is 0,51,sleep,50 0.1,100,sleep,100 0.2,100,sleep,100
    event a 0 weight=1 duration=3000000 | intervals 1ms | cut -d, -f2 |
        is 0.333333333 0.333333334 0.333333333
    event a 0 weight=18446744073709551615 duration=9000000000000000000 | intervals 3000000000s |
        cut -d, -f2 | uniq -c | tr -s ' ' | is " 3 6148914691236517205"
    event a 0 weight=3 duration=-5 | intervals 1ms | is 0,3,a,3
}

@test "a timeline as CSV and JSON, and with bars on a terminal" {
    { lines "# unit: bytes" && event "=a,b" 0 weight=1000 && event c 2 weight=500 && event d 3 weight=1; } >in
    stacktop --timeline 1ms --csv in | tr -d '\r' | sed -n 2,3p | is "0,1000,\"'=a,b\",1000" 0.001,0,,0
    stacktop --timeline 1ms --json in | jq -c '.[1], .[2]' |
        is '{"start":0.001,"total":0,"name":null,"self":0,"unit":"bytes"}' \
            '{"start":0.002,"total":500,"name":"c","self":500,"unit":"bytes"}'
    stacktop --timeline 1ms in | lacks "#"
    NO_COLOR=1 script -qec 'stacktop --timeline 1ms in' /dev/null | grep -oE ' (#+|\.) ' |
        is " #################### " " ########## " " . "
}

@test "a timeline refuses input without times, absurd intervals, and the options of a ranking" {
    { event a 0 weight=1 && event a 60000 weight=1; } >in
    small >folded
    fails "folded text has none" stacktop --timeline 1s folded
    fails "folded text has none" stacktop --no-diff --timeline 1s in <(lines "a 1")
    printf 'a\tweight=1\n' | fails "missing from 1 of 3 events" stacktop --timeline 1s in -
    fails "such as --timeline 100ms" stacktop --timeline 60us in
    { event a 0 weight=1e19 && event b 0 weight=1e19; } | fails "overflows" stacktop --timeline 1s
    for bad in 100 0ms -1s 1.5ns 1h ms 1e19s; do
        misused "such as 100ms" stacktop --timeline="$bad" in
    done
    misused "leave out" stacktop --timeline 1s --callers a in
    misused "leave out" stacktop --timeline 1s -n 3 in
}

@test "--user charges the last user frame" {
    while read -r wanted stack; do
        lines "$stack 5" "x;y_[k] 1" | quietly stacktop --user --tsv | sed -n 2p | cut -f1,2 |
            is "$wanted"$'\t5'
    done <<'END'
read     app;read;vfs_read_[k];schedule_[k]
read     app;read;entry_SYSCALL_64_after_hwframe;do_syscall_64;schedule;[off-cpu]
read     app;read;el0t_64_sync;el0t_64_sync_handler;el0_svc;schedule
read     app;read;-;entry_SYSCALL_64+0x7c;schedule
read     app;read;[kernel.kallsyms];[kernel.kallsyms]
read     app;read;--;try_to_wake_up_[w];write_[w];peer
touch    app;touch;asm_exc_page_fault;io_schedule;schedule
touch    app;touch;page_fault;do_page_fault
spin     app;spin;asm_sysvec_reschedule_ipi;schedule;[preempted]
spin     app;spin;[preempted]
kworker  kworker;ret_from_fork_asm;kthread;schedule
schedule app;page_fault;asm_exc_table::find;schedule
END
    lines "do_idle_[k] 5" | stacktop --user --tsv | sed 1d | cut -f1,2 | is $'[no user frame]\t5'
}

@test "--user holds for trees, diffs and timelines, and says when it knows no kernel frame" {
    local sleep="entry_SYSCALL_64;schedule"
    lines "main;read;$sleep 3" "main;read 1" | stacktop --user --callees main | awk '{ print $2, $NF }' |
        is "4 main" "4 read"
    lines "main;read;$sleep 3 9" "main;poll;$sleep 9 3" | says 3 "read grew" stacktop --user --fail-above 1
    { event "read;$sleep" 0 weight=2 && event "poll;$sleep" 0 weight=3; } | intervals 1s --user | is 0,5,poll,3
    lines "main;wait;[off-cpu] 3" | warns "recognised no kernel frames" stacktop --user --tsv
    sed -n 2p out | cut -f1,2 | is $'wait\t3'
}
