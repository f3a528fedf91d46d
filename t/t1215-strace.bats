#!/usr/bin/env bats
# strace's deep, short, cut and endless stacks.
load helpers
load limited

two_calls() {
    lines 'write(1, "a", 1) = 1' ' > /bin/app(put+0x1) [0x10]' ' > /bin/app(main+0x2) [0x20]' \
        'read(0, "b", 1) = 1 <0.000012>' ' > /bin/app(get+0x1) [0x30]' ' > /bin/app(main+0x3) [0x21]'
}

@test "an unfinished call keeps all its frames" {
    {
        lines '7 read(3,  <unfinished ...>'
        seq -f ' > /bin/app(f%g+0x1) [0x10]' 300 -1 1
        lines '7 <... read resumed>"x", 1) = 1'
    } | quietly stackcollapse | is "$(seq -s ';' -f 'f%g' 300) 1"
}

@test "a live stack beyond strace's limit stands under [truncated]" {
    strace -o /dev/null true || skip "the kernel refuses ptrace"
    cc -g -O0 -o descend "$PROGRAMS/descend.c"
    strace -k -e trace=write -o trace ./descend
    warns "strace cut 1 stack at its limit" stackcollapse trace
    grep -E '^\[truncated\](;descend){250,};[^;]*write 1$' out
}

@test "the unwinders' errors stand as [unknown], with a warning" {
    for error in "unexpected_backtracing_error [0x7ffd10]" "No DWARF information found" "no matching address range" "BUG IN print_call_cb" "???"; do
        { two_calls && lines " > $error"; } | warns "could not unwind 1 stack" stackcollapse --strict
        is "[unknown];main;get 1" "main;put 1" <out
    done
}

@test "strace's own message does not part a call from its frames" {
    for program in strace /usr/bin/strace; do
        two_calls | sed "1a $program: dwfl_report_end returned an error for pid 7: no module" |
            quietly stackcollapse | is "main;get 1" "main;put 1"
    done
}

@test "a cut in mid-line costs that call, and fails --strict" {
    two_calls >whole
    for size in $(seq "$(($(head -n 3 whole | wc -c) + 1))" "$(($(wc -c <whole) - 2))"); do
        head -c "$size" whole >part
        # Nothing shows a cut after a whole frame or line.
        case $(tail -c 1 part) in "" | "]") continue ;; esac
        warns "cut short in mid-line" stackcollapse part
        is "main;put 1" <out
        fails "cut short in mid-line" stackcollapse --strict part
    done
    head -c -1 whole | quietly stackcollapse --strict | is "main;get 1" "main;put 1"
    sed '6s/ain.*//' whole | warns ":6: the frame is cut short" stackcollapse
    is "main;put 1" <out
}

@test "calls that never returned fail --strict" {
    { two_calls && lines 'wait4(-1,  <unfinished ...>'; } >trace
    warns "left out 1 call that never returned" stackcollapse trace
    fails "left out 1 call that never returned" stackcollapse --strict trace
    lines 'read(0,  <unfinished ...>' '<... read resumed>"", 1) = 0' ' > /bin/app(get+0x1) [0x30]' >>trace
    fails "left out 1 call that never returned" stackcollapse --strict trace
}

@test "an endless stack or call is refused" {
    needs_memory_limit
    fails "limit of a million frames" limited stackcollapse <(two_calls && yes ' > /bin/app(f+0x1) [0x10]')
    fails "limit of 64 MiB" limited stackcollapse <(two_calls && yes 'clone(flags=SIGCHLDstrace: Process 8 attached')
}
