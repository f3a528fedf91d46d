#!/usr/bin/env bats
# stackcollapse --events, and reading events back.
load helpers

# The fields that a payload becomes.
fields() {
    sample "k  4100 [001]     1.000000: $1" "f+0x1 (/k)" | stackcollapse --events | sed 's/.* weight=1 //'
}

@test "an event has its stack and the standard fields" {
    sample 'a "b" 10/11 [002]     1.000000123:          7 cycles:u: ' "f+0x1 (/k)" "main+0x1 (/k)" | stackcollapse --events |
        is $'a_"b";main;f\tevent=cycles:u time=1000000123 pid=10 tid=11 cpu=2 comm="a \\"b\\"" weight=7'
}

@test "payloads are read in all their spellings" {
    while IFS='|' read -r payload want; do fields "$payload" | is "$want"; done <<'END'
syscalls:sys_enter_read: fd: 0x00000003, count: 0x00000340|fd=3 count=832
syscalls:sys_exit_read: 0xfffffffffffffff7|ret=-9
syscalls:sys_exit_read: [FAILED TO PARSE] __syscall_nr=0 ret=0xffffffffffffffff|__syscall_nr=0 ret=-1
raw_syscalls:sys_exit: NR 1 = -9|id=1 ret=-9
raw_syscalls:sys_enter: NR 1 (3, ff)|id=1 arg0=3 arg1=255
probe:open: (10 <- 20) name="a b=c" size=0x10|__probe_func=16 __probe_ret_ip=32 name="a b=c" size=16
sched:sched_stat_wait: comm=C2 Compiler pid=007 delay=15 [ns]|arg_comm="C2 Compiler" arg_pid=7 delay=15
kmem:kfree: call_site=f+0x1 ptr=(nil) page=00000000000000ff|call_site=f+0x1 ptr=0 page=255
sched:sched_switch: a b:1 [120] R+ ==> c:2 [99]|prev_comm="a b" prev_pid=1 prev_prio=120 prev_state=R+ next_comm=c next_pid=2 next_prio=99
block:block_rq_issue: 8,0 WS 4096 () 16 + 8 [io]|dev=8,0 rwbs=WS bytes=4096 sector=16 nr_sector=8
block:block_rq_complete: 8,0 R () 16 + 8 [0]|dev=8,0 rwbs=R sector=16 nr_sector=8
x:y: free text|payload="free text"
END
}

@test "switch records become events without stacks" {
    stackcollapse --events "$FIXTURES/off-threads.txt" | sed -n 2,3p |
        is $'\tevent=switch-in time=536542328000 tid=13525 comm=th' $'\tevent=switch-out time=536542331000 tid=13522 comm=th preempt=0'
}

@test "events read back as they were, and collapse as their source does" {
    stackcollapse --events "$FIXTURES/wall.txt.gz" >events
    stackcollapse --events events | cmp events
    stackcollapse --metric cpu-clock events | diff <(stackcollapse --metric cpu-clock "$FIXTURES/wall.txt.gz") -
}

@test "events flow on before the input ends" {
    mkfifo in out
    stackcollapse --events <in >out &
    exec 7>in 8<out
    sample "k  4100     1.000000: cycles: " "f+0x1 (/k)" >&7
    read -r -t 20 stack _ <&8
    exec 7>&-
    wait $!
    [ "$stack" = "k;f" ]
}

@test "events that quote a time are not taken for perf text, and are not renamed in silence" {
    printf 'main;a\tweight=5 note="step 1.5: load"\nmain;b\tweight=7 comm="v 1.500000: z: "\n' >in
    quietly stackcollapse in | is "main;a 5" "main;b 7"
    warns "named already" stackcollapse --no-comm in
}

@test "--merge-tiers applies to events that are read back" {
    printf 'JS:*f a.js:1;JS:~g a.js:2\tweight=2\n' | stackcollapse --events --merge-tiers | is $'JS:f a.js:1;JS:g a.js:2\tweight=2'
}

@test "counts of calls are not added to periods" {
    calls=$FIXTURES/io-strace-k.txt.gz
    for periods in cpu-header.txt.gz cpu-period-notime.txt.gz butter.perf.data.gz; do
        fails "the units differ" stackcollapse "$FIXTURES/$periods" "$calls"
        fails "the units differ" stackcollapse "$calls" "$FIXTURES/$periods"
    done
    fails "the units differ" stackcollapse "$FIXTURES/cpu-header.txt.gz" "$FIXTURES/cpu-ip-sym.txt.gz"
    count=$(stackcollapse "$calls" | tee earlier | weight)
    stackcollapse --count "$FIXTURES/cpu-header.txt.gz" "$calls" | weight | is $((190 + count))
    flamesvg earlier | stackcollapse - earlier "$calls" | weight | is $((3 * count))
}
