#!/usr/bin/env bats
# stackcollapse on perf.data: the file, its processes and its events.
load helpers

build_family() {
    cc -g -O1 "$@" -o butter "$PROGRAMS/butter.c"
    cc -g -O1 "$@" -o family "$PROGRAMS/family.c" -pthread -ldl
    for name in first second; do cc -g -O0 -shared -fPIC -DWORK="${name}_work" -o "$name.so" "$PROGRAMS/plugin.c"; done
    FAMILY=(./family ./butter ./first.so ./second.so)
}

@test "frame pointers: processes, threads and libraries agree with perf script" {
    build_family -fno-omit-frame-pointer -O0
    record -F 2000 -g "${FAMILY[@]}"
    agrees_with_perf 99
    for stack in '^a_worker;.*in_thread;spin' '^family;.*in_child;spin' '^butter;.*main;north;butter' 'entry;first_work' 'entry;second_work'; do
        weight "$stack" <ours | at_least 1
    done
}

@test "DWARF: they agree too, through signal frames and the vdso" {
    build_family -O2
    record -F 1000 --call-graph dwarf,16384 -m 8M "${FAMILY[@]}"
    # perf looks a byte before the signal trampoline, and so finds no name for it. After an exec it
    # keeps the old libc's maps, and cannot unwind the new one where that lies higher.
    agrees_with_perf 95 perf.data ';in_handler|^butter;'
    weight '^butter;_start;.*;main;(hot|(north|east|south|west);butter)' <ours | near "$(weight '^butter;' <ours)" 20
    weight ';main;signal_self;.*;in_handler' <ours | is "$(weight ';in_handler' <theirs)"
    weight ';main;signal_self;.*;in_handler;spin' <ours | at_least 1
    weight ';main;read_clock;.*(vdso|clock_gettime)' <ours | at_least 1
    weight '^(family|butter);_start;.*;main' <ours | near "$(weight '^(family|butter);.*;main' <ours)" 2
}

@test "DWARF samples keep their order while one thread reads symbols and others run ahead" {
    build_family -O2
    record -F 2000 --call-graph dwarf -m 8M "${FAMILY[@]}"
    stackcollapse -q -j1 --events perf.data >one
    grep -c ';main;' one | at_least 100
    # A compressed file is copied, and so is cut into many small pieces.
    zstd -q -1 perf.data
    for threads in 2 3 7; do
        for file in perf.data perf.data.zst; do
            timeout 120 stackcollapse -q -j "$threads" --events "$file" | cmp one
        done
    done
}

@test "a run of many short programs agrees too" {
    record -F 5000 -g sh -c 'seq 300 | xargs -n 1 true'
    agrees_with_perf 99
}

@test "compressed files, directories, saved pipes and sampled groups" {
    build_family -fno-omit-frame-pointer -O0
    for form in -z --threads --buildid-mmap '-e {cpu-clock,task-clock}:S --no-inherit'; do
        rm -rf perf.data
        # shellcheck disable=SC2086 # a form may be several words
        record -g $form "${FAMILY[@]}"
        agrees_with_perf 99
    done
    gzip <perf.data | stackcollapse -q --no-inline | cmp ours
    HOME=$PWD perf record -q -g -z -o - "${FAMILY[@]}" | tee pipe.data | stackcollapse -q >piped
    agrees_with_perf 99 pipe.data
    cmp ours piped
}

@test "the options for perf text apply" {
    cc -g -O0 -o butter "$PROGRAMS/butter.c"
    record -g -e cpu-clock -e page-faults ./butter 200
    perf script --ns -F +pid >text
    stackcollapse --list perf.data | sort | diff <(stackcollapse --list text | sort) -
    for options in --tid '--no-comm --count --kernel' '--time +0.02,+0.08'; do
        for input in text perf.data; do
            # shellcheck disable=SC2086 # several words
            stackcollapse --metric cpu-clock $options "$input" >"$input.folded"
        done
        same_stacks text.folded perf.data.folded | at_least 98
    done
}

@test "tracepoint fields and switch records have the names that they have in text" {
    build_app
    needs_event sched:sched_switch
    record -g --switch-events -e sched:sched_switch -e 'syscalls:sys_*_write' -e kmem:kmalloc -e raw_syscalls:sys_exit ./app
    perf script --ns -F +pid --show-switch-events | stackcollapse -q --events | cut -f2 >want
    has "ret=-9" <want
    has "event=switch-in" <want
    stackcollapse -q --events perf.data | cut -f2 | diff want -
}

@test "an unfinished recording is read as far as it goes" {
    gzip -dc "$FIXTURES/butter.perf.data.gz" >perf.data
    head -c 8 /dev/zero | dd of=perf.data bs=1 seek=48 conv=notrunc status=none
    warns "unfinished" stackcollapse --count perf.data
    weight <out | is "$(stackcollapse -q --count "$FIXTURES/butter.perf.data.gz" | weight)"
}

@test "a file cut anywhere gives a warning or a clear error" {
    gzip -dc "$FIXTURES/butter.perf.data.gz" >whole
    for ((size = 8; size < $(wc -c <whole); size += 1 + size / 40)); do
        head -c "$size" whole >cut.data
        stackcollapse cut.data >out 2>err || [ $? = 1 ]
        has "cut short" <err
    done
}

@test "a tracepoint format that crashes libtraceevent is an ordinary failure" {
    [ "$(uname -m)" = x86_64 ] || skip "division by zero does not trap here"
    gzip -dc "$FIXTURES/pipe.perf.data.gz" | perl -0777 -pe 's{"0x%lx", REC->ret}{"%d",REC->ret/0x0}' >perf.data
    fails "perf.data: libtraceevent crashed" stackcollapse --events -o events perf.data
    find . -name '*.tmp' -o -name events | wc -l | is 0
}

@test "what only perf can read is refused by name" {
    printf '2ELIFREP%0200d' 0 | fails "other byte order" stackcollapse
    gzip -dc "$FIXTURES/butter.perf.data.gz" >perf.data
    printf '\x04' | dd of=perf.data bs=1 seek=74 conv=notrunc status=none
    fails "AUX trace" stackcollapse perf.data
    mkdir empty
    fails "is a directory" stackcollapse empty
}

# words NUMBER...: each as 64 bits, little-endian.
words() {
    local word shift
    for word in "$@"; do
        for shift in 0 8 16 24 32 40 48 56; do printf '%b' "\\x$(printf %02x $((word >> shift & 255)))"; done
    done
}

# perf_record TYPE MISC WORD...
perf_record() {
    words $(($1 | $2 << 32 | 8 * ($# - 1) << 48)) "${@:3}"
}

@test "rounds overlap, user stacks may be deferred, and unknown records are skipped" {
    local thread=$((7 | 7 << 32)) kernel=-128 deferred=-640
    lines "0000000000001000 T kernel_work" >kallsyms
    {
        printf PERFILE2 && words 16
        perf_record 64 0 $((1 | 64 << 32)) 0 5 $((2 | 4 | 32)) 0 $((1 << 18)) 0 0 # cpu-clock with tid, time and chain
        perf_record 9 2 "$thread" 30 1 0x30
        perf_record 68 0
        perf_record 3 0 "$thread" 0x707061 "$thread" 10 # named app at time 10
        perf_record 60 0 1 2 3
        perf_record 9 1 "$thread" 40 4 "$kernel" 0x1000 "$deferred" 99
        perf_record 22 2 99 2 0x41 0x42 "$thread" 41
        perf_record 2 0 0 12 "$thread" 50
    } >made.data
    warns "perf lost 12 events" stackcollapse --addrs --kallsyms kallsyms made.data
    is "app;[unknown <30>] 5" "app;[unknown <42>];[unknown <41>];kernel_work 5" <out
}

@test "only stackcollapse links libdw" {
    ldd "$(command -v stackcollapse)" | has libdw
    for tool in flamesvg stackdiff stackexport stackfilter stackreverse stacktop stackweight trace2counters; do
        ldd "$(command -v "$tool")" | lacks libdw
    done
}

@test "recordings joined by cat are refused" {
    for first in butter pipe; do
        for second in butter pipe; do
            cat "$FIXTURES/$first.perf.data.gz" "$FIXTURES/$second.perf.data.gz" >both.gz
            gzip -dc both.gz >both
            message="a second recording starts at byte $(gzip -dc "$FIXTURES/$first.perf.data.gz" | wc -c);"
            fails "$message" stackcollapse both
            fails "$message" stackcollapse both.gz
            gzip -dc both.gz | fails "$message" stackcollapse
        done
    done
}

@test "an off-CPU summary's made-up time is left out" {
    {
        printf PERFILE2 && words 16
        perf_record 64 0 $((1 | 64 << 32)) 10 5 $((2 | 4 | 32)) 0 0 0 0
        perf_record 9 2 $((7 | 7 << 32)) $((-1 << 32)) 1 0x30
    } | stackcollapse -q --events >events
    has weight=5 <events
    lacks ' time=' <events
}
