#!/usr/bin/env bats
# The places of frames: --locations, --level and --full-paths, and their way through stackweight.
load helpers

RECORDED=$FIXTURES/recorded

# stored NAME [OPTION]...: reads a stored recording, with the binaries in ./root if that exists.
stored() {
    local root=$RECORDED/root
    if [ -d root ]; then root=$PWD/root; fi
    HOME=$PWD stackcollapse -q --symfs "$root" "${@:2}" "$RECORDED/$1.data.gz"
}

# Prints the values of one field of the events on standard input.
field() {
    sed -n "s/.*[[:space:]]$1=\([^ ]*\).*/\1/p"
}

# Records ./hot, which spends its time in line 2, inlined at line 6. Its addresses are its offsets.
record_hot() {
    mkdir src
    lines 'static inline __attribute__((always_inline)) void step(volatile long *n) {' \
        '    for (long i = 0; i < 60000000; i++) *n += i; }' \
        'volatile long sum;' \
        '__attribute__((noinline)) void work(void)' \
        '{' \
        '    step(&sum);' \
        '}' \
        'int main(void) { work(); return 0; }' >src/hot.c
    cc -g -O1 -fPIE -pie -fno-omit-frame-pointer -Wl,--build-id -o hot src/hot.c
    record -e cpu-clock:u -F 2000 "$@" ./hot
}

@test "a leaf's place agrees with addr2line and readelf, from perf.data and from text" {
    record_hot --call-graph dwarf,1024
    stackcollapse -q --events --locations perf.data | grep ';work;step	' >events
    field at_object <events | sort -u | is "$PWD/hot"
    field at_build_id <events | sort -u | is "$(readelf -n hot | sed -n 's/.*Build ID: //p')"
    field at_offset <events | addr2line -e hot | cut -d' ' -f1 >want
    paste -d: <(field at_file <events) <(field at_line <events) | diff want -
    sort -u want | is "$PWD/src/hot.c:2"
    HOME=$PWD perf script | stackcollapse -q --events --locations | grep ';step	' | grep -o ' at_object.*' |
        diff <(grep -o ' at_object.*' events) -
}

@test "--no-inline --srcline names the call site, and --full-paths the whole path" {
    record_hot -g
    stackcollapse -q --no-inline --srcline perf.data | stacktop --tsv -n 1 | has work:hot.c:6
    stackcollapse -q --inline --srcline --full-paths perf.data | has ";work:$PWD/src/hot.c:6;step:$PWD/src/hot.c:2 "
}

@test "a rebuilt binary gives no offset" {
    record_hot --no-buildid-cache
    cc -g -O0 -Wl,--build-id -o hot src/hot.c
    HOME=$PWD stackcollapse -q --events --locations perf.data | grep -F "at_object=$PWD/hot" >events
    lacks at_offset <events
}

@test "--locations changes nothing else, and passes through stackfilter" {
    for name in fp dwarf jitdump perf-map; do
        stored "$name" --jit-ir --events --locations | sed 's/ at_.*//' | diff <(stored "$name" --jit-ir --events) -
    done
    for file in node.cpuprofile.gz go-cpu.pprof heaptrack.zst cpu-srcline.txt.gz cpu-dwarf.txt.gz; do
        stackcollapse -q --events --locations "$FIXTURES/$file" | sed 's/ at_.*//' |
            diff <(stackcollapse -q --events "$FIXTURES/$file") -
    done
    stored dwarf --events --locations | stackfilter --keep library_work | has at_offset=0x
    misused "needs --events" stackcollapse --locations /dev/null
}

@test "JIT code lies in the jitdump, and compilations stay apart" {
    stored jitdump --events --locations >events
    grep 'Baseline: first	' events | field at_object | sort -u | grep -E '/jit-[0-9]+\.dump$'
    grep 'Baseline: first	' events | field at_line | sort | uniq -c | awk '{ print $2, $1 }' | is "1 2" "2 6"
    grep 'first	' events | field at_offset | sort -u >first
    grep 'second	' events | field at_offset | sort -u >second
    [ -s first ]
    [ -s second ]
    comm -12 first second | wc -l | is 0
}

@test "pprof, heaptrack and perf's source lines give files and lines" {
    stackcollapse -q --events --locations "$FIXTURES/go-cpu.pprof" | grep 'main.inlined	' | has "gopprof.go at_line=16"
    stackcollapse -q --events --locations "$FIXTURES/heaptrack.zst" | grep ';leak	' | has "app.c at_line="
    lines 'app 1 1.0: 1 cycles:' '	    1234 f+0x4 (/gone/app)' '  f.c:12' '' \
        'app 1 2.0: 1 cycles:' '	    1244 g+0x4 (/gone/app)' '  ??:0' '' |
        stackcollapse -q --events --locations | grep -o 'at_.*' |
        is "at_object=/gone/app at_file=f.c at_line=12" "at_object=/gone/app"
}

@test "a CPU profile's samples share out its positionTicks" {
    cat >in.cpuprofile <<'END'
{"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
{"id":2,"callFrame":{"functionName":"","url":"file:///my%20app/a.js","lineNumber":2},
"positionTicks":[{"line":5,"ticks":3},{"line":7,"ticks":1}]}],
"startTime":0,"endTime":40,"samples":[2,2,2,2],"timeDeltas":[10,10,10,10]}
END
    stackcollapse --events --locations in.cpuprofile >events
    has 'at_file="/my app/a.js"' <events
    stackweight --by 1 --leaf at_line events | grep -v '^#' | is "(anonymous) a.js:3;5 3" "(anonymous) a.js:3;7 1"
}

@test "--level joins equal neighbours, and keeps the process apart" {
    lines 'app 1 1.0: 1 cycles:' '	    1 c+0x4 (/lib/libc.so.6)' '	    2 b+0x4 (/bin/app)' '	    3 a+0x4 (/bin/app)' '' >in
    stackcollapse -q --level object in | is "app;app;libc.so.6 1"
    stackcollapse -q --level object --full-paths --no-comm in | is "/bin/app;/lib/libc.so.6 1"
    stored dwarf --level file | has "pages;[pages];pages.c;pages.h 17"
    stackcollapse --level file "$FIXTURES/go-cpu.pprof" | is "# unit: ns" "proc.go;gopprof.go;runtime.go;gopprof.go 290000000"
    fails "no frame has a known source file" stackcollapse --level file in
    fails "no frame names its binary" stackcollapse --level object "$FIXTURES/node.cpuprofile.gz"
    echo 'a;b 1' >folded
    fails "no frame names its binary" stackcollapse --level object folded
    misused "function, object or file" stackcollapse --level line in
}

@test "stackweight --events keeps all other fields" {
    lines 'a;b	event=read weight=1 ret=40 at_file="a b.c" at_line=3' 'a;c	event=read weight=1 ret=-1' >in
    stackweight --events --by ret --where 'ret > 0' --unit bytes in |
        is "# unit: bytes" 'a;b	event=read ret=40 at_file="a b.c" at_line=3 weight=40'
}

@test "stackweight --events gives a pair its start's time and fields" {
    lines 'a	event=in time=10 tid=1 at_line=3' 'b	event=out time=25 tid=1 at_line=9' |
        stackweight --events --between in,out |
        is "# unit: ns" 'a	event=in tid=1 at_line=3 time=10 duration=15 weight=15'
}

@test "stackweight --events --live writes what is held, at the end or at the peak" {
    lines 'a	event=get time=1 p=1 n=5' 'b	event=get time=2 p=2 n=7' 'x	event=put time=4 p=1' 'c	event=get time=9 p=3 n=1' >in
    stackweight --events --live get,put --key p --by n in |
        is '# unit: n' 'b	event=get p=2 n=7 time=2 duration=7 weight=7' 'c	event=get p=3 n=1 time=9 duration=0 weight=1'
    stackweight --events --live get,put --key p --by n --peak in |
        is '# unit: n' 'a	event=get p=1 n=5 time=1 duration=3 weight=5' 'b	event=get p=2 n=7 time=2 duration=7 weight=7'
}

@test "the events of --off-cpu and --wall are of one kind, and sum to the folded result" {
    stackcollapse -q --events "$FIXTURES/wall.txt.gz" >in
    for mode in off-cpu wall; do
        stackweight -q --events "--$mode" in >events
        field event <events | sort -u | is "$mode"
        stackcollapse events | diff <(stackweight -q "--$mode" in) -
    done
}
