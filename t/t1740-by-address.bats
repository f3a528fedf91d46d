#!/usr/bin/env bats
# Profiles by address. The heap fixtures are from jemalloc 5.3 (prof_accum, with lg_prof_sample 0 and
# 14) and gperftools 2.10, on a program like programs/hoard.c: heavy keeps 1228800 bytes, and light
# frees its 409600. jeprof estimates 1074520 for the sampled one. The CPU profile is from gperftools
# 2.10, and has 93 samples of 10 ms.
load helpers

JEMALLOC=$FIXTURES/inputs/jemalloc
HEAP=$FIXTURES/inputs/gperftools-heap/gperftools.0001.heap
CPU=$FIXTURES/inputs/gperftools-cpu/gperftools-cpu.prof
MAP='1000-2000 r-xp 00000000 00:00 0 /nowhere/my app'

# Runs ./hoard under jemalloc, and leaves ./heap.
run_jemalloc() {
    cc -g -o hoard "$PROGRAMS/hoard.c"
    MALLOC_CONF=prof:true,prof_final:true,prof_accum:true,lg_prof_sample:0 \
        LD_PRELOAD=libjemalloc.so.2 ./hoard
    mv jeprof.*.heap heap
}

# cpu_profile PACK_FORMAT WORD...: a profile with these records, sampled every millisecond.
cpu_profile() {
    perl -e '$f = shift; print pack "$f*", 0, 3, 0, 1000, 0, map(hex, @ARGV), 0, 1, 0' "$@"
    lines "$MAP"
}

@test "what is in use is the default, and all that was allocated is a metric" {
    for file in "$JEMALLOC/jemalloc.heap" "$HEAP"; do
        stackcollapse "$file" >folded
        has "# unit: bytes" <folded
        has "mem+0x1221;mem+0x120c;mem+0x1173 1228800" <folded
        lacks "mem+0x11ca" <folded
        stackcollapse --metric alloc_space "$file" | has "mem+0x11ca 409600"
        stackcollapse --metric inuse_objects "$file" | has "mem+0x1173 300"
    done
    cat "$HEAP" "$HEAP" | stackcollapse | has "mem+0x1173 2457600"
}

@test "sampling is undone as jeprof does it" {
    # jeprof rounds down.
    stackcollapse "$JEMALLOC/jemalloc-sampled.heap" | has "mem+0x1173 1074521"
    # Objects as large as the rate are caught with the probability 1 - 1/e.
    lines 'heap profile: 10: 10000 [10: 10000] @ heap_v2/1000' '10: 10000 [10: 10000] @ 0x1011' \
        MAPPED_LIBRARIES: "$MAP" >in
    stackcollapse in | is "# unit: bytes" "my app+0x10 15820"
    stackcollapse --list in | lacks alloc_space
    sed 's|heap_v2/1000|growth|' in | stackcollapse | is "# unit: bytes" "my app+0x10 10000"
    sed 's|heap_v2/1000|heap|' in | fails "sampled in an unknown way" stackcollapse
}

@test "a live jemalloc profile is named from its binaries, without the allocator's frames" {
    run_jemalloc
    stackcollapse heap | has ";main;outer;heavy 1228800"
    stackcollapse --srcline heap | has ";heavy:hoard.c:12 1228800"
    mkdir -p "root$PWD"
    cp hoard "root$PWD/"
    mv hoard renamed
    warns "no names for $PWD/hoard" stackcollapse heap
    has "or name the program with --binary" <err
    stackcollapse --binary renamed heap | has ";main;outer;heavy 1228800"
    stackcollapse --symfs root heap | has ";main;outer;heavy 1228800"
    fails "check --binary" stackcollapse --binary absent heap
}

@test "another file at the program's path is not trusted in silence" {
    run_jemalloc
    mv hoard old
    cp old hoard
    warns "$PWD/hoard" stackcollapse heap
    sed -E 's/ [0-9a-f]+:[0-9a-f]+ / 00:00 /' heap >without-devices
    warns "names may be wrong" stackcollapse without-devices
}

@test "a CPU profile gives time, and --count its samples" {
    stackcollapse "$CPU" >folded
    has "# unit: ns" <folded
    [ "$(weight <folded)" = 930000000 ]
    [ "$(stackcollapse --count "$CPU" | weight)" = 93 ]
    [ "$(cat "$CPU" "$CPU" | stackcollapse --metric samples | weight)" = 186 ]
}

@test "CPU profiles have either word size and byte order, and only callers are moved back" {
    for format in 'L<' 'L>' 'Q<' 'Q>'; do
        cpu_profile "$format" 3 2 1010 1021 2 3 1010 1010 1021 1 1 9000 | stackcollapse |
            is "# unit: ns" "0x9000 1000000" "my app+0x20;my app+0x10 5000000"
    done
}

@test "damaged and cut files are reported" {
    head -c 500 "$CPU" >in
    warns "cut short before its mapped libraries" stackcollapse in
    fails "cut short" stackcollapse --strict in
    cpu_profile 'Q<' 1 ffffffffff 1 | fails "deeper than the limit" stackcollapse
    head -n 5 "$JEMALLOC/jemalloc.heap" >in
    warns "cut short before MAPPED_LIBRARIES" stackcollapse in
    sed '4s/0x/0y/' "$JEMALLOC/jemalloc.heap" >in
    warns "in:4: an address is not a hexadecimal number" stackcollapse in
    [ "$(weight <out)" = 81920 ]
    sed 5d "$JEMALLOC/jemalloc.heap" >in
    warns "has no t* counts" stackcollapse in
}
