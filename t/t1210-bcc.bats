#!/usr/bin/env bats
# stackcollapse on the text of bcc and libbpf-tools, and the limit that it shares with bpftrace and DTrace.
load helpers

# stack FRAME...: a stack of the thread kiln, of weight 3.
stack() {
    printf '    %s\n' "$@"
    lines '    -                kiln (41)' '        3' ''
}

@test "a capture of offcputime, whose banner says that it counts microseconds" {
    quietly stackcollapse "$FIXTURES/bcc-offcputime.txt" | weight '^sleeps;.*;heavy;.*do_nanosleep' | is 1493423
    { echo 'Tracing off-CPU time (us) of all threads for 2 secs.' && stack nap main; } >in
    quietly stackcollapse in | is "# unit: ns" "kiln;main;nap 3000"
}

@test "addresses, offsets and modules are dropped" {
    stack '0xffffffff81000010 vfs_read+0x10 [kernel]' '0x00007f0000000010 [unknown] [libc.so.6]' \
        '#2  0x00007f0000000020 (/lib/libm.so.6+0x20)' 'Jar::get(int) const+0x8 [kiln]' 'main+0x4 (/bin/kiln+0x1104)' |
        quietly stackcollapse --kernel | is "kiln;main;Jar::get;[libm.so.6];[libc.so.6];vfs_read_[k] 3"
}

@test "the delimiter or the kernel's entry marks kernel frames" {
    stack vfs_read -- read main | stackcollapse --kernel --pid | is "kiln-41;main;read;vfs_read_[k] 3"
    stack vfs_read do_syscall_64 read | stackcollapse --kernel --no-comm | is "read;do_syscall_64_[k];vfs_read_[k] 3"
}

@test "stackcount, with and without threads" {
    lines 'Tracing 1 functions for "put"... Hit Ctrl-C to end.' '^C' '10:00:01' '  401000           put+0x0' '  401100           main+0x9' \
        "    b'kiln' [41]" '    2' '' '  put' '  idle' '    5' '' 'Detaching...' |
        quietly stackcollapse | is "idle;put 5" "kiln;main;put 2"
}

@test "offwaketime and wakeuptime" {
    lines '    waker:           pool 1 52' '    main' '    -' '    wake' '    --               --' '    schedule' '    -' '    read' \
        '    target:          kiln 41' '        7' | quietly stackcollapse |
        is "# unit: ns" "kiln;read;schedule;--;wake_[w];main_[w];pool 1_[w] 7000"
    lines 'target:          pool 1' 'ffffffff81000010 wake+0x10' 'ffffffff81000110 pipe_write+0x10' '          waker: kiln' '7' |
        quietly stackcollapse | tail -n 2 | is "# unit: ns" "kiln;pipe_write;wake;pool 1 7000"
}

@test "memleak: only the last report counts" {
    lines 'Attaching to pid 41, Ctrl+C to quit.' '[10:00:05] Top 10 stacks with outstanding allocations:' \
        $'\t64 bytes in 1 allocations from stack' $'\t\tgrab+0x1c [kiln]' \
        '[10:00:10] Top 10 stacks with outstanding allocations:' $'\taddr = 55a0 size = 64' \
        $'\t128 bytes in 2 allocations from stack' $'\t\t0x0000550000001010\tgrab+0x1c [kiln]' $'\t\t0x0000550000001110\tmain+0x8 [kiln]' \
        '9 bytes in 3 allocations from stack' $'\t0 [<0000550000001210>] keep+0x4 /src/kiln.c:7' $'\t1 [<0000000000000010>] <null sym>' >in
    quietly stackcollapse in | is "# unit: bytes" "[unknown];keep 9" "main;grab 128"
    stackcollapse --metric allocations in | weight | is 5
}

@test "damage is left out, and fails under --strict" {
    for bad in '    f\n' '    f\n        2\n' '    f\ntick\n    -    kiln (41)\n  2\n' '    f\n    -    kiln (41)\n' \
        '    f\n    target:   kiln 41\n  2\n' 'WARNING: 2 stack traces could not be displayed.\n'; do
        { stack main && printf '%b' "$bad"; } >in
        warns "in:5: " stackcollapse in
        is "kiln;main 3" <out
        fails "in:5: " stackcollapse --strict in
    done
    stack main | head -c -2 | fails "may be cut short" stackcollapse --strict
}

# endless FORMAT COMMAND...: the command's lines, as one stack, are refused in bounded memory.
endless() (
    local format=$1
    shift
    # The sanitizers reserve far more address space.
    if (ulimit -v 1000000 && stackcollapse --version) &>/dev/null; then ulimit -v 1000000; fi
    fails "deeper than the limit of a million frames" stackcollapse --format "$format" < <(
        if [ "$format" = bpftrace ]; then echo '@['; fi
        "$@"
    )
)

@test "an endless stack is refused, whether its frames are short, long or distinct" {
    for format in bcc dtrace bpftrace; do
        endless "$format" yes '    f+1'
        endless "$format" yes "    $(printf 'long%.0s' {1..1000})"
        endless "$format" seq -f '    f%.0f' 1 inf
    done
}
