#!/usr/bin/env bats
# stackcollapse on bpftrace, strace, DTrace and SystemTap.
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
    # shellcheck disable=SC2016 # DTrace's own backquotes
    lines 'CPU     ID                    FUNCTION:NAME' '  0  64091                        :tick-60s' '' '' \
        '              app`Jar::fill(int)+0x1c' '              app`main+0x10' '               12' '' \
        '              Ljava/A;.f->Ljava/B;.g' '                3' | quietly stackcollapse |
        is 'app`main;app`Jar::fill 12' 'java/A:.f;java/B:.g_[i] 3'
    lines ' 0xffffffff8103ce3b : halt+0xb/0x10 [kernel]' ' 0xffffffff81013236 : idle+0xd6/0x120 [kernel]' $'\t24' |
        stackcollapse | is "idle;halt 24"
}
