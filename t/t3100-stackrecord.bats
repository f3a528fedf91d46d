#!/usr/bin/env bats
load helpers

# Starts a process that teardown ends, and sets $started.
background() {
    "$@" 3>&- &
    started=$!
    echo "$started" >>"$BATS_TEST_TMPDIR/pids"
}

teardown() {
    [ ! -e "$BATS_TEST_TMPDIR/pids" ] || xargs kill -KILL <"$BATS_TEST_TMPDIR/pids" 2>/dev/null || true
}

await() {
    for _ in $(seq 400); do
        [ ! -s "$1" ] || return 0
        sleep 0.05
    done
    return 1
}

# Builds ./waiter, which allocates, writes its id to the file `ready`, and waits for ever.
build_waiter() {
    cc -g -O1 -fno-inline -pthread "$@" -o waiter "$PROGRAMS/waiter.c"
}

@test "a sleep hidden in a library is found within 3%" {
    build_app
    needs_event context-switches
    mkdir scratch
    TMPDIR=$PWD/scratch stackrecord --off-cpu -- ./app >folded 2>log
    head -n 1 folded | is "# unit: ns"
    weight ';login;crypto_init;' <folded | near "$(sed -n 's/^slept //p' log)" 3
    rmdir scratch
}

@test "bytes written are exact" {
    build_app
    needs_event syscalls:sys_exit_write
    stackrecord --io -- ./app | weight ';main;save;' | is 102400
}

@test "Ctrl-C at the terminal ends the recording, and the pipeline still draws" {
    record -- true
    lines 'touch started; while :; do :; done' >spin.sh
    { until [ -e started ]; do sleep 0.1; done && sleep 0.5 && printf '\003' && until [ -e graph.svg ]; do sleep 0.1; done; } |
        SHELL=/bin/bash timeout 60 script -qec 'stackrecord -- sh spin.sh | flamesvg -o graph.svg' /dev/null || true
    drawn sh <graph.svg | at_least 1000000
}

@test "-p attaches, and a signal to stackrecord alone ends the recording" {
    record -- true
    sh -c 'while :; do :; done' 3>&- &
    local target=$!
    timeout --foreground -s INT 3 stackrecord -p "$target" >folded || true
    kill "$target"
    weight '^sh;' <folded | at_least 1000000
}

@test "--dry-run prints a pipeline that runs" {
    build_app
    record -- true
    stackrecord --dry-run --dwarf -- ./app "it's" >pipeline
    has "--call-graph dwarf" <pipeline
    sh pipeline | weight ';main;burn' | at_least 5000000
}

@test "mistakes are explained" {
    misused "name a command" stackrecord --cpu
    misused "do not go together" stackrecord --io --wall -- true
    fails "./missing: command not found" stackrecord -- ./missing
    warns "--faults records every event, so -F does nothing" stackrecord --dry-run --faults -F 99 -- true
    quietly stackrecord --dry-run --wall -F 100 -- true | has period=10000000/
}

# Sets as_user to the words that run a command without root's privileges.
needs_user() {
    as_user=()
    [ "$(id -u)" = 0 ] || return 0
    as_user=(unshare --map-user=1000)
    "${as_user[@]}" true || skip "the kernel refuses user namespaces"
}

# Does the same, and skips unless such a user may record.
needs_recording_user() {
    needs_user
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "the kernel lets only root record"
    record --no-bpf-event -- true
}

@test "an ordinary user gets stacks, and root gets the kernel's frames too" {
    needs_recording_user
    build_app
    "${as_user[@]}" stackrecord -- ./app | weight ';main;burn' | at_least 5000000
    "${as_user[@]}" stackrecord --dry-run --faults -- ./app >pipeline
    "${as_user[@]}" sh pipeline | weight ';main' | at_least 1
    [ "$(id -u)" != 0 ] || stackrecord --dry-run -- true | lacks --user-callchains
}

@test "missing privileges are explained" {
    mkdir fake
    lines '#!/bin/sh' 'echo "No permission to enable the event" >&2; exit 255' >fake/perf
    chmod +x fake/*
    needs_user
    PATH=$PWD/fake:$PATH fails "--io needs root" "${as_user[@]}" stackrecord --io -- true
    PATH=$PWD/fake:$PATH fails "nothing was recorded" "${as_user[@]}" stackrecord -- true
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ] || run ! grep paranoid err
}

# Writes fake/perf, which adds its arguments to ./arguments, runs these commands, and then is perf.
# shellcheck disable=SC2016 # the script's own dollars
wrap_perf() {
    mkdir -p fake
    lines '#!/bin/sh' "perf=$(command -v perf)" 'echo "$*" >>arguments' "$@" 'exec "$perf" "$@"' >fake/perf
    chmod +x fake/perf
}

# shellcheck disable=SC2016 # the script's own dollars
@test "perf is spared its BPF events only if it knows the option" {
    # Only root can list BPF programs, so those of this machine make no difference to a user.
    needs_recording_user
    wrap_perf
    PATH=$PWD/fake:$PATH "${as_user[@]}" stackrecord --faults -- true | weight | at_least 1
    has " --no-bpf-event " <arguments
    wrap_perf 'case $* in' '*--no-bpf-event*) exit 129 ;;' \
        '"record -h") "$perf" "$@" 2>&1 | grep -v bpf; exit ;;' 'esac'
    PATH=$PWD/fake:$PATH "${as_user[@]}" stackrecord --faults -- true | weight | at_least 1
}

@test "a BPF program that was loaded before the recording keeps its name" {
    needs_event cpu-clock
    cc -O1 -o filter "$PROGRAMS/bpf-filter.c"
    background ./filter
    await ready
    if grep -q refused ready || ! grep -q slow_filter /proc/kallsyms; then
        skip "the kernel refuses to load or to name a BPF program"
    fi
    wrap_perf
    PATH=$PWD/fake:$PATH stackrecord --keep kept -o folded -d 0.3 -p "$started"
    lacks --no-bpf-event <arguments
    kill "$started"
    says 143 "" wait "$started"
    stackcollapse kept | has _slow_filter
}

@test "a command that cannot be recorded is refused at once" {
    touch plain
    fails "./plain" stackrecord -- ./plain
    cc -static -o static "$PROGRAMS/butter.c"
    fails "linked statically" timeout 10 stackrecord --alloc -- ./static
    stackrecord --dry-run --frequency=100 -- true | has period=10000000/
}

@test "-p takes lists and may be repeated" {
    stackrecord --dry-run -p 11,12 -p 13 --pid=11 | has " -p 11,12,13 >"
    misused "needs a number above 0" stackrecord -p 1,,2
    fails "there is no process 2147483647" stackrecord -p "$$,2147483647"
}

@test "options end at the command, whose arguments arrive whole" {
    record -- true
    # shellcheck disable=SC2016 # for the inner shell
    stackrecord --faults --perf-option=-q sh -c 'printf %s "$1" >got' sh $'-d it\'s\n\n' >folded
    printf -- "-d it's\n\n" | cmp - got
    stackrecord --dry-run --perf-option=-m --perf-option 4M true $'a\n' >pipeline
    has " -m 4M -o" <pipeline
    has "' >&2" <pipeline
    grep -q "^' >&2" pipeline
}

@test "threads that sleep throughout have their stacks and the whole time" {
    needs_event context-switches
    build_waiter
    background ./waiter
    await ready
    stackrecord --off-cpu -d 0.5 -p "$started" >folded
    weight ';main;wait_for_ever;' <folded | at_least 500000000
    weight ';nap_for_ever;' <folded | is "$(weight ';main;wait_for_ever;' <folded)"
    weight ';main;wait_for_ever;' <folded | near 500000000 30
    stackrecord --wall --events -d 0.1 -p "$started" | grep ';wait_for_ever;' | has "tid=$started "
}

@test "a sleeper's stack that cannot be unwound to its root says so" {
    needs_event context-switches
    build_waiter -O0
    mv waiter "my waiter"
    background "./my waiter"
    await ready
    stackrecord --off-cpu -d 0.1 -p "$started" | grep wait_for_ever >folded
    grep -qE '^my_waiter;(\[callers unknown\];|.*;main;)' folded
}

@test "a sleep that is open when -d ends a command is counted" {
    needs_event context-switches
    build_waiter
    stackrecord --off-cpu -d 1 -- ./waiter | weight ';main;wait_for_ever;' | near 1000000000 40
    run ! kill -0 "$(cat ready)"
}

@test "--children records existing descendants, and is suggested" {
    record -- true
    background sh -c 'sh -c "echo \$\$ >>pids; echo >ready; while :; do :; done"; :'
    await ready
    fails "--children" stackrecord -d 0.2 -p "$started"
    has "--off-cpu" <err
    run ! grep -E '^stack.*( -F|stackrecord\.|perf record -)' err
    stackrecord -d 0.5 --children -p "$started" >folded
    weight '^sh;' <folded | at_least 1000000
    has "# period: " <folded
}

@test "--keep leaves a recording that gives the same stacks" {
    build_app
    record -- true
    mkdir kept
    stackrecord --keep kept/app.data -o folded -- ./app
    stackcollapse --header --unit ns kept/app.data | cmp - folded
    find kept -mindepth 1 | is kept/app.data
}

@test "--wakers names who ended a sleep" {
    needs_event sched:sched_waking
    stackrecord --wakers -- sh -c '{ sleep 0.3; echo; } | cat' | weight '^cat;.*;--;.*write' | at_least 100000000
}

@test "--alloc keeps its recording after Ctrl-C or SIGTERM" {
    build_waiter
    { await ready && printf '\003' && await folded; } |
        SHELL=/bin/bash timeout 60 script -qec 'stackrecord --alloc -o folded -- ./waiter' /dev/null || true
    weight ';main;allocate' <folded | at_least 5000000
    rm ready
    background stackrecord --alloc -o second -- ./waiter
    await ready
    kill -TERM "$started"
    wait "$started"
    weight ';main;allocate' <second | at_least 5000000
}

@test "SIGQUIT and a closed pipe leave no process and no file" {
    record -- true
    build_waiter
    mkdir scratch
    ulimit -c 0
    TMPDIR=$PWD/scratch background env --default-signal=QUIT stackrecord -o folded -- ./waiter
    await ready
    local perf status=0
    perf=$(cut -d ' ' -f 4 "/proc/$(cat ready)/stat")
    kill -QUIT "$started"
    wait "$started" || status=$?
    [ "$status" = 131 ]
    [ ! -e "/proc/$perf" ]
    [ ! -e "/proc/$(cat ready)" ]
    find . -name '*folded*' | wc -l | is 0
    { TMPDIR=$PWD/scratch stackrecord -- false 2>&1 || true; } | true
    rmdir scratch
}

@test "stackcollapse's advice is put in stackrecord's terms" {
    record -- true
    cc -O1 -o gone "$PROGRAMS/butter.c"
    warns "record with --keep FILE" stackrecord -- sh -c './gone 50; rm gone'
    run ! grep -E '^stackcollapse|--call-graph|^stackrecord.*stackrecord\.' err
}

@test "a running JVM is cured by jcmd" {
    record -- true
    lines 'class Spin { public static void main(String[] a) { System.out.println("up"); for (long i = 0; ; i++) x += i; } static long x; }' >Spin.java
    background java -Xshare:auto -XX:TieredStopAtLevel=1 Spin.java >ready
    await ready
    warns "jcmd $started Compiler.perfmap" stackrecord -d 0.5 -p "$started"
    jcmd "$started" Compiler.perfmap
    stackrecord -d 0.5 -p "$started" >folded
    rm "/tmp/perf-$started.map"
    has "Spin.main" <folded
}

# Writes work.sh, which computes for a moment, and runs these commands in its third run.
# shellcheck disable=SC2016 # the script's own dollars
make_work() {
    lines 'echo run >>count; i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done' \
        'if [ "$(wc -l <count)" = 3 ]; then' "$@" 'fi' >work.sh
}

@test "--repeat writes a file for each run, and never into an earlier set" {
    record -- true
    make_work :
    lines text >input
    stackrecord --repeat 2 -o runs -- sh -c 'cat >>seen; . ./work.sh' <input
    is text text <seen
    lines runs/* | is runs/run-1.folded runs/run-2.folded
    stackdiff runs runs | has "# runs: 2 2"
    fails "runs: this folder is not empty" stackrecord --repeat 2 -o runs -- sh work.sh
    fails "input: cannot put the runs there" stackrecord --repeat 2 -o input -- sh work.sh
    is run run <count
    misused "name a folder with -o" stackrecord --repeat 2 -- true
    misused "needs -d" stackrecord --repeat 2 -o more -p $$
    misused "does not go with --repeat" stackrecord --repeat 2 -o more --keep data -- true
}

@test "a failing command ends --repeat, and the finished runs stay" {
    record -- true
    make_work 'exit 7'
    fails "status 7, so this run is not kept" stackrecord --repeat 10 -o runs -- sh work.sh
    has "stopped with 2 of 10 runs finished" <err
    find runs -type f | sort | is runs/run-01.folded runs/run-02.folded
}

@test "a signal ends --repeat, and the run that it cut short is not kept" {
    record -- true
    make_work 'echo yes >ready; exec sleep 60'
    background stackrecord --repeat 5 --events -o runs -- sh work.sh
    await ready
    kill -TERM "$started"
    says 130 "" wait "$started"
    find runs -type f | sort | is runs/run-1.events runs/run-2.events
}

@test "--dry-run prints a loop that records the same runs" {
    record -- true
    make_work 'exit 7'
    stackrecord --dry-run --repeat 4 -o 'my runs' -- sh work.sh >script
    [ ! -e 'my runs' ]
    says 7 "" sh script
    stackdiff 'my runs' 'my runs' | has "# runs: 2 2"
}

@test "perf's chatter is kept from the user, but not its errors" {
    record -- true
    make_work :
    stackrecord -q -o folded -- sh -c '. ./work.sh; echo mine >&2' 2>&1 | is mine
    fails "no-such-event" stackrecord --perf-option -eno-such-event -- true
    grep -c no-such-event err | is 1
    # A quiet perf does not give this reason.
    fails "AUX area" stackrecord --perf-option --aux-sample -- true
    lines '#!/no/such/shell' >broken
    chmod +x broken
    fails "add --perf-option --no-quiet" stackrecord -- ./broken
    fails "No such file" stackrecord --perf-option --no-quiet -- ./broken
    background sh -c 'while :; do :; done'
    stackrecord --repeat 2 -o runs -p "$started" -d 0.2 2>&1 | lacks "Events"
    lines runs/* | is runs/run-1.folded runs/run-2.folded
    stackrecord -o folded -p "$started" -d 0.2 2>&1 | lacks "perf record:"
    fails "no-such-event" stackrecord --perf-option -eno-such-event -p "$started" -d 0.2
}
