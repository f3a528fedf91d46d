#!/usr/bin/env bats
# stackcollapse on bpftrace, strace, DTrace and SystemTap.
# shellcheck disable=SC2016 # DTrace's own backquotes
load helpers

@test "bpftrace: the first map is taken, with its comm and negative sums" {
    warns "took @bytes and left out @k" stackcollapse "$FIXTURES/bpftrace-write.txt"
    sed 's/;.* / /' out | is "io3 2097152" "io3 320" "io3 -9"
}

@test "bpftrace: kernel frames stand on user frames, in either order of keys" {
    stackcollapse --metric k "$FIXTURES/bpftrace-write.txt" | has "0x7faf8da9f340;entry_SYSCALL_64_after_hwframe;"
    lines '@start[12]: 99' '@[app, ' '    read+1' '    main+2' ', ' '    vfs_read+3' '    entry_SYSCALL_64+4' ']: 5' '@[app, , ]: 2' |
        quietly stackcollapse --kernel | is "app 2" "app;main;read;entry_SYSCALL_64_[k];vfs_read_[k] 5"
}

@test "bpftrace: repeated printing adds up" {
    stackcollapse "$FIXTURES/bpftrace-sleep-interval.txt" |
        is "__libc_start_call_main;main;clock_nanosleep 42968" "__libc_start_call_main;main;login;lib_auth;clock_nanosleep 200348"
}

@test "bpftrace: a cut entry and a histogram are reported" {
    head -n -3 "$FIXTURES/bpftrace-sleep-interval.txt" | grep . | head -n -1 | warns "entry is cut short" stackcollapse
    lines '@[' '    f+1' ']: ' '[1, 2)  5 |@@|' | fails "use count() or sum()" stackcollapse
}

@test "bpftrace: only the kernel's own roots make a kernel stack" {
    for root in asm_main entry_point kthread_pool 0xffff8a2c1000; do
        lines '@[' '    f+1' "    $root" ']: 1' | stackcollapse --kernel | is "$root;f 1"
    done
    lines '@[' '    f+1' '    asm_exc_page_fault+38' ']: 1' | stackcollapse --kernel | is "asm_exc_page_fault_[k];f_[k] 1"
}

@test "bpftrace: tuples, structs and stats()" {
    lines '@[(work, (25814, 3)), (sd-pam), ' '    f+1' ']: { .count = 4, .average = 2, .total = 9 }' \
        '@[(rest, ' '    g+1' '), { .a = 1, .b = 2 }]: count 2, average 3, total 6' |
        quietly stackcollapse | is "rest;{ .a = 1, .b = 2 };g 6" "work;25814;3;(sd-pam);f 9"
    lines '@[' '    f+1' ']: { .count = 4, .average = 2' | fails "not a number" stackcollapse
}

@test "bpftrace: source lines and inlined frames" {
    lines '@[' '    [inlined] pinch@/mod/a@v1/a.c:3' '    copy@@V_2+12@src/b.c:40' ']: 5' >in
    stackcollapse in | is "copy@@V_2;pinch 5"
    stackcollapse --no-inline --srcline in | is "copy@@V_2:b.c:40 5"
}

@test "bpftrace: messages never become frames" {
    for message in 'Lost 12 events' 'stdin:1:9-20: WARNING: Map full'; do
        lines '@[' '    f+1' "$message" '    main+2' ']: 5' >in
        warns "in:3: " stackcollapse in
        is "main;f 5" <out
        fails "in:3: " stackcollapse --strict in
    done
    for mixed in 'tick' '    maLost 12 events'; do
        lines '@[' '    f+1' "$mixed" '    main+2' ']: 5' '@[' '    g+1' ']: 2' >in
        warns "other output is mixed into this stack" stackcollapse in
        is "g 2" <out
        fails "in:" stackcollapse --strict in
    done
}

@test "bpftrace and DTrace: a cut in the last stack fails under --strict" {
    for text in $'@[\n    f+1\n]: 52' $'              a`f+0x1\n               52'; do
        for cut in 0 1 2 6; do
            printf '%s\n%s' "$text" "${text:0:${#text}-cut}" | fails "stdin" stackcollapse --strict
        done
    done
}

@test "strace: a capture gives its bytes" {
    stackcollapse --events "$FIXTURES/io-strace-k.txt.gz" | stackweight --by ret --where 'ret > 0' >folded
    for answer in big_write=2097152 small_write=320 short_read=320 bad_=0; do weight "${answer%=*}" <folded | is "${answer#*=}"; done
}

@test "strace: unfinished calls are joined, across midnight" {
    stackcollapse --events <<'END' | is $'put\tevent=write time=86400100000000 tid=8 weight=1 ret=-1 errno=EBADF duration=12000' \
        $'[a (b)];Jar::get\tevent=read time=86399900000000 tid=7 weight=1 ret=5 duration=500000000'
7     23:59:59.900000 read(3,  <unfinished ...>
[pid     8] 00:00:00.100000 write(9, ") = 1", 5) = -1 EBADF (Bad file descriptor) <0.000012>
 > /bin/app(put+0x1) [0x10]
7     00:00:00.400000 <... read resumed>"hello", 5) = 5 <0.500000>
 > /bin/app(Jar::get(int)+0x1a) [0x20]
 > /bin/a (b)() [0x30]
7     00:00:00.500000 +++ exited with 0 +++
END
}

@test "strace: a notice amid a call, names, relative times and dumped data" {
    quietly stackcollapse <<'END' | is "put 1" "reap 1" "spawn 1"
10:00:00.000001 (+     0.000010) clone(child_stack=NULL, flags=SIGCHLDstrace: Process 8 attached
, child_tidptr=0x7f10) = 8
 > /bin/app(spawn+0x1) [0x10]
8<pool 1 \76 x> 10:00:00.000002 (+     0.000001) write(1, "hi", 2) = 2
 | 00000  68 69                                             hi               |
 > /bin/app(put+0x1) [0x10]
[pid     7] 10:00:00.000003 (+     0.000001) wait4(-1,  <unfinished ...>
10:00:00.000004 (+     0.000001) <... wait4 resumed>NULL, 0, NULL) = 8
 > /bin/app(reap+0x1) [0x10]
END
}

@test "strace: a live trace, and one without -k" {
    build_app
    strace -o /dev/null true || skip "the kernel refuses ptrace"
    strace -f -tt -T -k -e trace=write -o trace ./app
    stackcollapse --events trace | stackweight --by ret --where 'ret > 0 && duration > 0' | weight ';save;' | is 102400
    strace -o trace ./app
    fails "trace with strace -k" stackcollapse trace
}

@test "DTrace and SystemTap aggregations" {
    lines 'CPU     ID                    FUNCTION:NAME' '  2  35001                         :tick-5s' '' '' \
        '              app`Jar::fill(int)+0x1c' '              app`main+0x10' '               12' '' \
        '              Ljava/A;.f->Ljava/B;.g' '                3' | quietly stackcollapse |
        is 'app`main;app`Jar::fill 12' 'java/A:.f;java/B:.g_[i] 3'
    lines ' 0xffffffff9a400120 : knead+0x20/0x90 [kernel]' ' 0xffffffff9a400744 : bake+0x44/0x200 [kernel]' $'\t17' |
        stackcollapse | is "bake;knead 17"
}

@test "DTrace: keys become roots, before or after the frames" {
    lines '' '     4100' '              a`f+0x1' '                2' \
        '  web server            7' '              k`g+0x1' '' '              a`f+0x1' '                3' '' \
        '              a`h+0x1' '  kiln                  -4' '' '                5' >in
    quietly stackcollapse in | is '4100;a`f 2' '[unknown] 5' 'kiln;a`h -4' 'web server;7;a`f;k`g 3'
    stackcollapse --no-comm in | has $'\na`h -4'
}

@test "DTrace: a heading alone and a histogram are refused, and other output is no frame" {
    fails "DTrace printed no aggregation" stackcollapse "$CASES/dtrace-header-only.in"
    fails "in:5: this is a histogram" stackcollapse "$CASES/dtrace-quantize.in"
    lines '              a`f' 'tick' '              a`main' '   2' '' '              a`g' '   3' >in
    warns "in:1: other output is mixed" stackcollapse in
    is 'a`g 3' <out
}
