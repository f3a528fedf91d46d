#!/usr/bin/env bats
# valgrind's massif. The fixture is from valgrind 3.19, run with --time-unit=B on a program like
# programs/hoard.c: at its peak, heavy holds 1228800 bytes and light 409600.
load helpers

MASSIF=$FIXTURES/inputs/massif/massif.out

# massif OPTION... ./hoard [ARGUMENT]: records into ./massif.out.
massif() {
    cc -g -o hoard "$PROGRAMS/hoard.c"
    valgrind -q --tool=massif --massif-out-file=massif.out "$@"
}

# A file with one snapshot, whose tree has these lines.
with_tree() {
    lines 'desc: (none)' 'cmd: ./app' 'time_unit: i' snapshot=0 time=0 mem_heap_B=100 \
        mem_heap_extra_B=0 mem_stacks_B=0 heap_tree=peak "$@"
}

@test "the peak is read, from the root to the allocating function" {
    quietly stackcollapse "$MASSIF"
    stackcollapse "$MASSIF" | is "# unit: bytes" "main;outer;heavy 1228800" "main;outer;light 409600"
    stackcollapse --srcline "$MASSIF" | has "main:mem.c:9;outer:mem.c:7;heavy:mem.c:5 1228800"
    stackcollapse --events "$MASSIF" | has "event=peak weight=409600"
    cat "$MASSIF" "$MASSIF" | stackcollapse | has "main;outer;heavy 2457600"
}

@test "a live run agrees with ms_print, and what is below the threshold keeps its weight" {
    massif ./hoard
    ms_print massif.out | tr -d , >report
    peak=$(sed -n 's/.* \([0-9]*\) (peak).*/\1/p' report)
    awk -v peak="$peak" '/^ *[0-9]+ +[0-9]+ +[0-9]+ / { inside = $1 == peak } inside' report >tree
    stackcollapse massif.out >folded
    [ "$(weight <folded)" = "$(awk 'NR == 1 { print $4 }' tree)" ]
    for name in heavy light; do
        has "main;outer;$name $(sed -n "s/.*(\([0-9]*\)B) .*: $name .*/\1/p" tree)" <folded
    done
    has "[below threshold] 16" <folded
}

@test "a heap that grows to the end has no marked peak, and its largest tree is read" {
    massif --detailed-freq=1 ./hoard keep
    lacks "=peak" <massif.out
    stackcollapse massif.out | weight | near 1638416 1
    with_tree 'n0: 100 (heap)' snapshot=1 mem_heap_B=150 heap_tree=empty >in
    warns "record with --detailed-freq=1" stackcollapse in
}

@test "every shape of frame is named" {
    with_tree 'n3: 100 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.' \
        ' n2: 60 0x10: Oven::bake(int, char const*) (in /opt/my (old) app)' \
        '  n0: 35 0x20: (below main) (start.c:3)' \
        "  n0: 25 in 2 places, all below massif's threshold (1.00%)" \
        ' n0: 30 0x30: ??? (in /lib/libyeast.so)' \
        ' n0: 10 0x40: ???' | stackcollapse |
        is "# unit: bytes" "(below main);Oven::bake 35" "[below threshold];Oven::bake 25" \
            "[libyeast.so] 30" "[unknown] 10"
}

@test "damage is reported" {
    with_tree 'n2: 100 (heap)' ' n0: 60 0x10: bake (a.c:1)' >in
    warns "in:10: the peak's tree is cut short" stackcollapse in
    is "# unit: bytes" "[unknown] 40" "bake 60" <out
    fails "cut short" stackcollapse --strict in
    with_tree 'n1: 100 (heap)' ' n0: 160 0x10: bake (a.c:1)' >in
    fails "in:11: the nodes of massif's tree do not add up" stackcollapse in
    with_tree >in
    fails "no snapshot has a tree" stackcollapse in
}

@test "a report of --xtree-memory is not taken for snapshots" {
    massif --xtree-memory=full --xtree-memory-file=xtree.ms ./hoard
    fails "a report of --xtree-memory" stackcollapse xtree.ms
}
