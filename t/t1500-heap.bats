#!/usr/bin/env bats
# heaptrack and allocative.
load helpers
load limited

@test "heaptrack: each metric has its known answer" {
    for answer in allocated:leak:10000 allocations:leak:10 peak:touch:1048576 leaked:leak:10000 leaked:touch:0 temporary:touch:1; do
        IFS=: read -r metric function want <<<"$answer"
        stackcollapse --metric "$metric" "$FIXTURES/heaptrack.zst" | weight ";main;$function" | is "$want"
    done
    stackcollapse --srcline "$FIXTURES/heaptrack.zst" | grep -E ';leak:app\.c:[0-9]+ 10000$'
}

@test "heaptrack: a live run agrees with heaptrack_print" {
    build_app
    heaptrack -o heap ./app
    for metric in allocations peak leaked temporary; do
        heaptrack_print --disable-builtin-suppressions --disable-embedded-suppressions --flamegraph-cost-type "$metric" -F oracle heap.* >/dev/null
        stackcollapse --metric "$metric" heap.* | weight | is "$(weight <oracle)"
    done
}

@test "heaptrack: raw and damaged files are refused" {
    lines "v 10400 3" "x 3 app" | fails "heaptrack_interpret" stackcollapse
    lines "v 10400 3" "X app" "t 0 1" | fails ":3: the heaptrack file is damaged" stackcollapse
}

@test "allocative: Rust's type names draw whole, also as a chart" {
    lines "# generated" "Prover;rows;Vec<[u8; 32]>;ptr 64" "Prover;Option<(u8, u8)>;Some;field 0 8" "Prover 16" >heap.folded
    for shape in --inverted --flamechart; do
        flamesvg "$shape" --countname bytes heap.folded >graph.svg
        drawn 'Vec&lt;\[u8: 32\]&gt;' <graph.svg | is 64
        drawn 'field 0' <graph.svg | is 8
        drawn all <graph.svg | is 88
    done
}

@test "heaptrack: --no-inline leaves out inlined functions" {
    cc -g -O0 -o descend "$PROGRAMS/descend.c"
    heaptrack -o heap ./descend
    quietly stackcollapse --strict heap.* | grep ';main;prepare;reserve 4000$'
    stackcollapse --no-inline heap.* | grep ';main;prepare 4000$'
}

@test "heaptrack: joined files are read like separate ones" {
    lines "v 10400 3" "X app" "s 3 app" "s 4 grow" "i 10 1 2" "t 1 0" "a 20 1" "+ 0" >small
    zstd -dc "$FIXTURES/heaptrack.zst" >real
    for metric in allocated peak leaked; do
        cat real small | quietly stackcollapse --metric "$metric" >joined
        stackcollapse --metric "$metric" real small | diff - joined
        has "grow 32" <joined
    done
    { cat small && printf 's 5 gr' && cat real; } | fails "a second recording starts inside" stackcollapse
}

@test "heaptrack: a cut file fails --strict" {
    zstd -dc "$FIXTURES/heaptrack.zst" >real
    head -n -6 real >at-line
    warns "the recording is cut short" stackcollapse at-line
    fails "the recording is cut short" stackcollapse --strict at-line
    head -c -2 at-line | fails "cut short in mid-line" stackcollapse --strict
}

@test "heaptrack: an endless stack is refused" {
    lines "v 10400 3" "X app" "s 3 app" "i 10 1 1" >start
    fails "limit of a million frames" stackcollapse <(cat start && awk 'BEGIN { for (;;) printf "t 1 %x\n", n++ }')
}

@test "heaptrack's frames have their lines, inlining, objects and addresses" {
    lines 'v 10400 2' 'X app' 's /lib/app' 's inner' 's src/a.c' 's outer' \
        'i 1000 1 2 3 a 4 3 14' 'i 2abc 1' 't 1 0' 't 2 1' 'a 8 2' '+ 0' >heap.txt
    stackcollapse heap.txt | sed 1d | diff <(lines 'outer;inner;[app] 8') -
    stackcollapse --srcline --addrs heap.txt | sed 1d |
        diff <(lines 'outer:a.c:20;inner:a.c:10;[app <2abc>] 8') -
    stackcollapse --no-inline heap.txt | sed 1d | diff <(lines 'outer;[app] 8') -
}
