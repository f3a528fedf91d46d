#!/usr/bin/env bats
# stackweight: sleeps at a recording's edges, --time and --wakers.
load helpers

# The helpers below take their times in whole milliseconds.

# at TIME STACK FIELD...: one event.
at() {
    printf '%s\ttime=%d %s\n' "$2" $(($1 * 1000000)) "${*:3}"
}

# leaves TIME TID STACK [FIELD]: the sample and the record of a switch out.
leaves() {
    at "$1" "$3" event=context-switches "tid=$2" comm=app weight=1
    at "$1" '' event=switch-out "tid=$2" comm=app "${4:-preempt=0}"
}

# returns TIME TID
returns() {
    at "$1" '' event=switch-in "tid=$2" comm=app
}

# wakes TIME SENDER TARGET STACK [FIELD]
wakes() {
    at "$1" "$4" event=sched:sched_waking "tid=$2" "arg_pid=$3" "${5:-prio=120}"
}

# Runs stackweight with weights in milliseconds.
in_ms() {
    stackweight --by 'duration / 1000000' "$@"
}

# waker_of SENDER STACK [FIELD]: what is blamed for such a wake-up of thread 1, without the marks.
waker_of() {
    { leaves 0 1 'app;wait' && wakes 4 "$1" 1 "${@:2}" && returns 5 1; } |
        in_ms --off-cpu --wakers | sed 's/^app;wait;--;//; s/_\[w\]//g; s/ 5$//'
}

@test "an open sleep counts up to the last record, or to the end of --time" {
    { leaves 1000 1 'app;stall' && leaves 1500 2 'app;nap' && returns 4000 2; } >in
    quietly in_ms --off-cpu in | is 'app;nap 2500' 'app;stall 3000'
    quietly in_ms --off-cpu --time ,6 in | is 'app;nap 2500' 'app;stall 5000'
    { leaves 90000 3 'later;nap' && returns 90001 3; } >later
    in_ms --off-cpu in later | is 'app;nap 2500' 'app;stall 3000' 'later;nap 1'
}

@test "a sleep from one input into the next gets a warning" {
    leaves 1 1 'app;nap' >first
    returns 9001 1 >second
    warns "the time between inputs is counted for 1 sleep" in_ms --off-cpu first second
    is 'app;nap 9000' <out
}

@test "--wall takes the CPU samples of each input, whatever their clock" {
    for clock in cpu-clock task-clock; do
        { at 1 "app;$clock" event=$clock tid=1 weight=2000000 && leaves 3 1 'app;nap' && returns 4 1; } >$clock
    done
    quietly in_ms --wall cpu-clock task-clock | is 'app;cpu-clock 2' 'app;nap;[off-cpu] 2' 'app;task-clock 2'
}

@test "a thread that slept throughout needs no other event" {
    leaves 1000 1 'app;accept' >in
    quietly in_ms --off-cpu --time 1,3 in | is 'app;accept 2000'
    quietly in_ms --wall --wakers --time 1,3 in | is 'app;accept;[off-cpu];--;[still asleep]_[w] 2000'
    leaves 1000 1 app | quietly in_ms --off-cpu --time 1,3 | is 'app 2000'
    fails "give the recording's end with --time" stackweight --off-cpu in
}

@test "the last switch of an exiting thread is no sleep, even if its id is used again" {
    {
        leaves 0 1 'app;nap'
        leaves 1 2 'app;do_exit;do_task_dead;__schedule'
        at 2 'app;f' event=sched:sched_switch tid=3 prev_pid=3 prev_state=Z next_pid=0
        at 2 '' event=switch-out tid=3
        at 3 '' event=sched:sched_process_exit tid=4
        leaves 3 4 'app;g'
        leaves 4 5 'app;_exit'
        returns 8 2
        returns 9 1
    } | quietly in_ms --off-cpu | is 'app;nap 9'
}

@test "only time that is unknown is reported, with its thread" {
    { leaves 0 5 'app;nap' && returns 1 6 && returns 2 5; } >in
    quietly stackweight --off-cpu in
    returns 3 4 | cat in - | warns 'is not counted, in thread 4 (app);' stackweight --off-cpu
    { leaves 3 5 'app;lost' && leaves 4 5 'app;nap' && returns 5 5; } >>in
    warns 'some time of thread 5 (app) is missing' in_ms --off-cpu in
    is 'app;nap 3' <out
    quietly in_ms --off-cpu --time 0,0.002 in | is 'app;nap 2'
    { leaves 6 5 'app;lost' && at 9 'app;spin' event=cpu-clock tid=5; } | cat in - | in_ms -q --off-cpu | is 'app;nap 3'
}

@test "--time clips pairs, and a window inside a stall shows it" {
    { leaves 1000 1 'app;stall' && returns 4000 1 && at 4500 'app;spin' event=cpu-clock tid=1 weight=1000000; } >in
    quietly in_ms --off-cpu --time 2,2.5 in | is 'app;stall 500'
    in_ms --wall --time +2.5, in | is 'app;spin 1' 'app;stall;[off-cpu] 500'
    in_ms --wall --time ,+1 in | is 'app;stall;[off-cpu] 1000'
    fails 'no stacks lie within --time; the first sample is at 1.000000 s' stackweight --off-cpu --time 4,5 in
    misused 'FROM before TO' stackweight --time 2,1 in
    lines 'a 1' | fails 'this is folded text' stackweight --time 1,2
}

@test "--time serves the other modes too" {
    {
        at 1000 a event=get tid=1 && at 2000 b event=get tid=2 && at 2500 '' event=put tid=1
        at 4000 '' event=put tid=2 && at 5000 c event=get tid=3
    } >in
    stackweight --time 2,5 in | is 'b 1' 'c 1'
    in_ms -q --between get,put --time 1.5,3 in | is 'a 1000' 'b 1000'
    quietly stackweight --live get,put --key tid --time 1.5,3 in | is 'b 1'
}

@test "stackcollapse --time says that it cuts sleeps apart" {
    warns 'stackweight --time' stackcollapse --events --time +0.05, "$FIXTURES/off-cs.txt.gz"
    fails 'stackweight --time' stackcollapse --events --time +0.05,+0.06 "$FIXTURES/off-threads.txt"
    quietly stackcollapse --events --time 0, "$FIXTURES/off-threads.txt" >out
}

@test "--events gives a sleep its clipped start, its duration and its thread" {
    { leaves 1000 1 'app;stall' && leaves 2500 2 'app;nap' && returns 4000 2; } >in
    stackweight --off-cpu --events --time 2,3 in >events
    sed 's/ from_event=context-switches//' events | is '# unit: ns' \
        $'app;nap\tevent=off-cpu tid=2 comm=app time=2500000000 duration=500000000 weight=500000000' \
        $'app;stall\tevent=off-cpu tid=1 comm=app time=2000000000 duration=1000000000 weight=1000000000'
    flamesvg events | has '<title>stall'
}

@test "weights made by --by do not pass for the event's own" {
    at 1 a event=cpu-clock size=3 weight=1000 >in
    stackweight --events --by 'size * 2' in | stackcollapse --header | grep -v period | is '# unit: size * 2' 'a 6'
    stackweight --events --by size --unit bytes in | has '# unit: bytes'
}

@test "--wakers stacks the waker on the sleeper, and leaves preemption alone" {
    {
        leaves 0 1 'app;read' && wakes 4 2 1 'db;reply_[j];try_to_wake_up_[k]'
        at 5 'swapper;ttwu_do_activate' event=sched:sched_wakeup tid=0 arg_pid=1 && returns 5 1
        leaves 6 1 'app;spin' preempt=1 && wakes 7 2 1 'db;late;try_to_wake_up' && returns 8 1
        leaves 9 1 'app;poll' && returns 12 1
    } >in
    quietly in_ms --off-cpu --wakers in | is 'app;poll;--;[outside the recording]_[w] 3' \
        'app;read;--;try_to_wake_up_[w];reply_[w];db_[w] 5' 'app;spin;[preempted] 2'
    in_ms --wall -q --wakers --time 0.001,0.002 in | is 'app;read;[off-cpu];--;try_to_wake_up_[w];reply_[w];db_[w] 1'
    grep -v sched_waking in | sed 's/tid=0/tid=2/; s/swapper/db/' | in_ms --off-cpu --wakers | has 'read;--;ttwu_do_activate_[w];db_[w] 5'
    grep -v sched_wak in | warns 'lacked -e sched:sched_waking' stackweight --off-cpu --wakers
    misused '--wakers needs --off-cpu or --wall' stackweight --wakers in
}

@test "an interrupt is not blamed on the code that it stopped" {
    waker_of 2 'db;spin;el0t_64_irq;gic_handle_irq;try_to_wake_up' | is 'try_to_wake_up;gic_handle_irq;[interrupt]'
    waker_of 2 'db;spin;irq_exit;__do_softirq;try_to_wake_up' | is 'try_to_wake_up;__do_softirq;[interrupt]'
    waker_of 2 'db;spin' context=hardirq | is '[interrupt]'
    waker_of 2 'db;spin' context=softirq | is '[interrupt]'
    waker_of 0 'swapper;idle' | is '[interrupt]'
    quietly waker_of 2 'db;reply' context=task | is 'reply;db'
    warns 'may be code that an interrupt stopped' waker_of 2 'db;reply'
    waker_of 2 'db;asm_sysvec_reschedule_ipi;irqentry_exit;try_to_wake_up' | has 'ipi;db'
    waker_of 2 'db;send;__local_bh_enable_ip;do_softirq;handle_softirqs;process_backlog;try_to_wake_up' context=softirq | has 'send;db'
    waker_of 2 'db;send;__local_bh_enable_ip;do_softirq;handle_softirqs;call_timer_fn;try_to_wake_up' | has 'softirqs;[interrupt]'
}

@test "a wake-up may overtake the switch out, but ends no later sleep" {
    {
        wakes 0 2 1 'db;early' context=task && leaves 1 1 'app;a' && returns 2 1
        wakes 3 2 1 'db;early' context=task && leaves 3 1 'app;b' && wakes 4 2 1 'db;real' context=task && returns 5 1
        wakes 6 2 1 'db;stale' context=task && leaves 10 1 'app;c' && returns 11 1
        wakes 12 2 1 'db;stale' context=task && leaves 12 1 'app;d' && returns 1012 1
    } | in_ms --off-cpu --wakers | is 'app;a;--;early_[w];db_[w] 1' 'app;b;--;real_[w];db_[w] 2' \
        'app;c;--;[outside the recording]_[w] 1' 'app;d;--;[outside the recording]_[w] 1000'
}

@test "the short form in which perf script may print a wake-up names its target" {
    sample 'db 2 [000] 1.000000: sched:sched_wakeup: my app:17 [120] success=1 CPU:001' 'reply (/db)' |
        stackcollapse --events | has 'arg_comm="my app" arg_pid=17 '
}

@test "a stored recording's sleeps get their known wakers" {
    stackcollapse -q --events "$FIXTURES/off-wakers.txt.gz" | quietly stackweight --off-cpu --wakers >folded
    weight 'main;read;.*;--;.*pipe_write.*serve_' <folded | near 100000000 1
    weight 'main;clock_nanosleep.*;--;.*hrtimer_wakeup.*interrupt\\]' <folded | near 50000000 1
    weight 'serve;clock_nanosleep.*;--;.outside' <folded | near 100000000 1
    lacks 'spin_[w]' <folded
}

@test "a live recording tells a thread from an interrupt, without kernel frames" {
    needs_event sched:sched_waking
    cc -g -O0 -pthread -o relay "$PROGRAMS/relay.c"
    cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    record -g --user-callchains -c 1 --switch-events -e context-switches -e sched:sched_waking -- taskset -c "$cpu" ./relay
    stackcollapse -q --events perf.data >events
    stackweight --off-cpu --wakers events >folded
    weight 'read.*;--;.*serve_' <folded | at_least 50000000
    weight 'main;.*nanosleep' <folded | at_least 49000000
    # On a busy machine the timer may interrupt another process, which is not recorded.
    grep 'main;.*nanosleep.*;--;' folded | grep -E ';--;\[(interrupt|outside the recording)\]_\[w\] '
    lacks 'spin_[w]' <folded
}

@test "--time clips events that have a duration already" {
    printf 'b\ttime=0 duration=2000000000 weight=2000\nc\ttime=700000000 weight=3\n' >paired
    quietly stackweight --time +0.5,+1 paired | is "b 500" "c 3"
    stackweight --events --time 1.5, paired | is $'b\ttime=1500000000 duration=500000000 weight=500'
}

@test "stackcollapse --time says that it does not clip them" {
    printf 'b\ttime=0 duration=2000000000 weight=2000\nc\ttime=700000000 weight=3\n' >paired
    warns "has not clipped the 1 whose duration" stackcollapse --time +0.5,+1 paired
    is "c 3" <out
    warns "use \`stackweight --time\`" stackcollapse --time ,1 paired
    is "b 2000" "c 3" <out
    fails "has not clipped" stackcollapse --time 1,1.5 paired
    quietly stackcollapse --time 0,2 paired | is "b 2000" "c 3"
    quietly stackcollapse --count --time ,1 paired | is "b 1" "c 1"
    printf 'd\ttime=3000000000 duration=5 weight=5\n' | cat paired - | quietly stackcollapse --time 2, | is "d 5"
}

@test "a relative --time says when the first event is not the earliest" {
    printf 'a\ttime=1000000000 weight=1\nb\ttime=0 weight=2\n' >unordered
    warns "counts from the earliest, 0.000000 s" stackweight --time +0,+0.5 unordered
    quietly stackweight --time 0,0.5 unordered | is "b 2"
}
