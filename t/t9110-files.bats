#!/usr/bin/env bats
# shellcheck disable=SC2094 # reading and writing one file is what these tests are about
# No file is destroyed or lost, and text stays text.
load helpers

FILTERS=(stackcollapse stackreverse stackfilter stacktop flamesvg "stackweight --by weight")

no_temporary() {
    find . -name '.stacktools-*' | diff /dev/null -
}

await_temporary() {
    for _ in {1..1000}; do
        compgen -G '.stacktools-*' >/dev/null && return
        sleep 0.005
    done
    false
}

trace() {
    echo '[{"name":"m","ph":"i","ts":1,"pid":1,"tid":1,"args":{"counters.a":1}}]'
}

# meddling CALL ACTION COMMAND...: the shell runs the action just before the command's first such call.
meddling() {
    [ -e meddle.so ] || cc -shared -fPIC -o meddle.so "$PROGRAMS/meddle.c"
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 MEDDLE_AT=$1 MEDDLE=$2 LD_PRELOAD=$PWD/meddle.so "${@:3}"
}

@test "with standard error closed, warnings stay out of the output" {
    lines 'a;b 1' bad >in
    flamesvg -q in -o want
    flamesvg -o got <in 2>&-
    cmp want got
    trace | tr -d ']' >cut.json
    trace2counters -q cut.json >want
    trace2counters -i cut.json <&- >&- 2>&-
    cmp want cut.json
}

@test "a closed standard input or output is an error" {
    lines 'a;b 1' >in
    for tool in "${FILTERS[@]}" trace2counters; do
        fails 'it is closed' sh -c "$tool -o new <&-"
        fails 'it is closed' sh -c "$tool /dev/stdin <&-"
        fails 'standard output: cannot write' sh -c "$tool in >&-"
    done
    [ ! -e new ]
    fails 'cannot write' sh -c 'stackreverse in -o /dev/stdout >&-'
    sh -c 'stackreverse in -o new <&- >&-'
    is 'b;a 1' <new
}

@test "-o writes to a descriptor by any of its names" {
    lines 'a;b 1' >in
    ln -s /dev/stderr link
    ln -s /dev/fd descriptors
    for name in /dev/stderr /dev/fd/2 /proc/self/fd/2 /proc/thread-self/fd/2 /dev//stderr link descriptors/2; do
        echo old >log
        stackreverse in -o $name 2>>log
        is old 'b;a 1' <log
    done
    { echo first && stackreverse in -o /dev/fd/1 && echo last; } >log
    is first 'b;a 1' last <log
    fails 'cannot write' stackreverse in -o /dev/fd/7 7<log
    fails 'cannot write' stackreverse in -o /dev/fd/77
    local shell=$BASHPID
    { stackreverse in -o "/proc/$shell/fd/7"; } 7>>log
    is first 'b;a 1' last 'b;a 1' <log
}

@test "-o and --cp write through dangling links" {
    lines 'a;b 1' >in
    mkdir sub
    ln -s sub/second first
    ln -s third sub/second
    stackreverse in -o first
    [ -L first ]
    [ -L sub/second ]
    is 'b;a 1' <sub/third
    ln -s loop loop
    fails 'symbolic links' stackreverse in -o loop
    [ -L loop ]
    ln -s sub/colours palette.map
    flamesvg --cp in >graph.svg
    has 'a->rgb' <sub/colours
}

@test "a streaming tool does not append to its input" {
    printf 'a;b\tweight=1\n' | tee s >want
    cp s other
    for command in 'stackcollapse --events s' 'stackcollapse --events <s' 'stackcollapse --events other s'; do
        fails 'the input is also the output' sh -c "$command >>s"
        cmp want s
    done
    trace >t.json
    fails 'the input is also the output' sh -c 'trace2counters t.json >>t.json'
    trace | cmp - t.json
    stackcollapse --events s -o s
    cmp want s
    lines 'a;b 1' >folded
    sh -c 'stackreverse folded >>folded'
    is 'a;b 1' 'b;a 1' <folded
}

@test "every fatal signal removes the temporary file" {
    mkfifo never
    ulimit -c 0
    for signal in HUP TERM XCPU ALRM USR1 USR2 VTALRM PROF IO PWR RTMIN RTMAX ILL TRAP SYS ABRT BUS SEGV; do
        # GNU parallel starts the tests with SIGALRM ignored.
        env --default-signal stackreverse never -o new 2>/dev/null &
        await_temporary
        kill -s $signal $!
        if wait $!; then false; fi
        no_temporary
    done
}

@test "a signal while palette.map is saved leaves no temporary file" {
    lines 'a;b 1' >in
    # shellcheck disable=SC2016 # the action's own shell expands it
    run -143 meddling rename 'kill $PPID' flamesvg --cp in
    no_temporary
}

@test "a binary that is truncated while it is mapped is an error" {
    build_app
    record -e cpu-clock -g -- ./app
    fails '/app: the file shrank' meddling elf_begin ': >app' stackcollapse perf.data -o new
    [ ! -e new ]
    no_temporary
}

@test "-i leaves a file that is open for writing, with or without leases" {
    trace >t.json
    fails 'open for writing' trace2counters -i t.json 7>>t.json
    NO_LEASES=1 fails 'open for writing' meddling none : trace2counters -i t.json 7>>t.json
    trace | cmp - t.json
    NO_LEASES=1 meddling none : trace2counters -i t.json 7<t.json
    has '"ph":"C"' <t.json
    no_temporary
}

@test "-i leaves a file that changes, even at the moment of the rename" {
    for call in fsync renameat2; do
        trace >t.json
        echo newer >newer
        fails 'the file changed' meddling $call 'mv newer t.json' trace2counters -i t.json
        is newer <t.json
        trace >t.json
        NO_LEASES=1 fails 'the file changed' meddling $call 'echo later >>t.json' trace2counters -i t.json
        is "$(trace)" later <t.json
        trace >t.json
        fails 'the file changed' meddling $call 'rm t.json' trace2counters -i t.json
        [ ! -e t.json ]
    done
    # This writer meets our lease.
    trace >t.json
    fails 'the file changed' meddling renameat2 'dd if=/dev/null of=t.json oflag=nonblock conv=notrunc' \
        trace2counters -i t.json
    trace | cmp - t.json
    no_temporary
}

@test "line endings may be mixed, however the bytes arrive" {
    printf 'a;b 1\nc;d 2\re;f 3\r' | quietly stackcollapse | is 'a;b 1' 'c;d 2' 'e;f 3'
    { printf 'a;b 1\rc;d 2\r' && sleep 0.1 && printf '\nbad\r'; } | warns '<stdin>:3:' stackreverse
    is 'b;a 1' 'd;c 2' <out
    { echo 'a 1' && seq 100000 | sed 's/.*/a 1/' | tr '\n' '\r'; } | quietly stackfilter | is 'a 100001'
    { sample 'app 7 1.000000: 1 cycles:' 'f (/app)' 'main (/app)' && sample 'app 7 2.000000: 1 cycles:' 'g (/app)'; } >perf
    lines '@[' '    f+1' '    main+2' ']: 3' '@[' '    g+1' ']: 4' >bpftrace
    for file in perf bpftrace; do
        stackcollapse $file >want
        for ending in '"\r"' '(NR == 1 ? "\n" : "\r")' '(NR == 7 ? "\n" : "\r")' \
            '(NR % 3 == 1 ? "\r\n" : "\r")'; do
            awk "{ printf \"%s%s\", \$0, $ending }" $file | quietly stackcollapse | cmp want
        done
    done
}

@test "a carriage return in a quoted value or a process name ends no line" {
    printf 'a\tx="1\r2" weight=3\rb\tx="\\"\r" weight=4\n' | quietly stackweight --by weight | is 'a 3' 'b 4'
    sample $'a\rb\rc 7 1.000000: sched:sched_switch: prev_comm=a\rb prev_pid=7' 'f (/app)' >perf
    quietly stackcollapse perf | is 'a b c;f 1'
    stackcollapse --events perf | quietly stackweight --by prev_pid | weight | is 7
}

@test "no control character from the input reaches a terminal" {
    printf 'a\e]0x\a\xc2\x9b\x9b\x7f\xc3\xa9 1\n' >in
    printf 'a\tevent=e\e[2J\xc2\x9b x=\e[2J weight=1\n' >events
    trace | sed 's/counters.a/&\\u001b\\u009b/' >t.json
    for command in 'stacktop --tsv in' 'stacktop --csv in' 'stacktop --json in' 'NO_COLOR=1 stacktop in' \
        'stackreverse in' 'stackweight --list events' 'stackcollapse --list events' 'stackcollapse --events events' \
        'trace2counters --csv t.json' 'trace2counters --summary t.json' 'stacktop --callers a in'; do
        script -qc "$command" /dev/null </dev/null >shown
        grep -q '[ae]' shown
        tr -cd '\033\007\233\177' <shown | cmp /dev/null
    done
    script -qec 'stackreverse in' /dev/null </dev/null | has $'\xc3\xa9 1'
    stackreverse in | cmp in
}

@test "stacktop --csv disarms formulas, and leaves numbers alone" {
    lines '=1+1 4' '-5 3' '@a,"b" 2' '+x 1' | stacktop --csv | is \
        name,self,total,callers,spread,self_percent,total_percent \
        "'=1+1,4,4,0,0,40.0000,40.0000" "'-5,3,3,0,0,30.0000,30.0000" \
        "\"'@a,\"\"b\"\"\",2,2,0,0,20.0000,20.0000" "'+x,1,1,0,0,10.0000,10.0000"
    lines '=a 5 2' | stacktop --diff --csv | cut -d, -f1,11 | is name,self_change "'=a,-3"
    misused 'only one' stacktop --csv --tsv
}
