#!/usr/bin/env bats
# The folded format, through stackcollapse and stackreverse.
load helpers

@test "stacks are merged and sorted bytewise" {
    lines "fire;vent 1" "fire2 2" "fire 3" "Z 1" "fire 4" "fire;a b 1" | stackcollapse |
        is "Z 1" "fire 7" "fire2 2" "fire;a b 1" "fire;vent 1"
}

@test "a large profile sorts as sort(1) does, on any number of threads" {
    awk 'BEGIN { srand(1); for (i = 0; i < 60000; i++) { s = "r"
        for (d = int(rand() * 25); d > 0; d--) s = s ";f" int(rand() ^ 3 * 12); print s, 1 } }' >in
    cut -d' ' -f1 in | sort | uniq -c | awk '{ print $2, $1 }' >want
    for threads in 1 2 7; do stackcollapse -j "$threads" in | cmp want; done
}

@test "weights are exact" {
    lines "a 0.1" "a 0.2" "b 18446744073709551614" "b 1" "c 1.5e3" "d 25e-2" "e 5" "e -7" "f 2.50" | stackcollapse |
        is "a 0.3" "b 18446744073709551615" "c 1500" "d 0.25" "e -2" "f 2.5"
}

@test "further places round half to even" {
    lines "a 0.0000000005" "b 0.0000000015" "c 0.00000000050001" "d 1e-999999999999" | stackcollapse |
        is "a 0" "b 0.000000002" "c 0.000000001" "d 0"
}

@test "overflow is an error, whatever the order" {
    lines "a 18446744073709551615" "a 1" | fails "overflows" stackcollapse
    lines "a 1" "b 1e20" | fails ":2: the weight overflows" stackcollapse
    lines "a 18446744073709551615" "a 1" "a -1" | stackcollapse | is "a 18446744073709551615"
}

@test "a semicolon in a Rust array type stays in the name" {
    lines "a;Vec<[u8; 32]>;b 1" "a;[[u8; 2]; 4] 2" "x[;y] 3" "p[; q;r] 4" | stackreverse |
        is "[[u8: 2]: 4];a 2" "b;Vec<[u8: 32]>;a 1" "r]; q;p[ 4" "y];x[ 3"
}

@test "the unit is passed on, and different units do not merge" {
    lines "# unit: ns" "a;b 1" >ns
    lines "# unit: bytes" "a 1" >bytes
    lines "a;b 1" | stackreverse ns - | is "# unit: ns" "b;a 2"
    fails "bytes:1: the unit is bytes here, but ns elsewhere" stackcollapse ns bytes
    fails "ns:1: the unit is ns here, but --unit says bytes; leave that out" stackcollapse --unit bytes ns
}

@test "input is a diff only when every line has two weights" {
    lines "a;b 1 2" "a;b 3 4" | stackreverse | is "b;a 4 6"
    lines "a;b 1 2" "c 3" | stackreverse | is "b 1;a 2" "c 3"
    lines "a;b 1 2" | stackreverse --no-diff | is "b 1;a 2"
    lines "a;b 1 2" "c 3" | warns "--diff needs two weights" stackreverse --diff
}

@test "plain output that would pass for a diff says so" {
    lines "Thread 1;work 5" | stackreverse | tee reversed | is "# format: folded" "work;Thread 1 5"
    stackreverse reversed | is "Thread 1;work 5"
}

@test "a diff among plain files is pointed out" {
    lines "a 1 2" >paired
    lines "b 1" | warns "paired: looks like a diff" stackreverse paired -
}

@test "a leaf that would start a comment survives reversal" {
    lines "a;# b 1" | stackreverse | stackreverse | is "a;# b 1"
}

@test "--no-merge keeps the order" {
    lines "b;x 1" "a;x 2" "b;x 3" | stackreverse --no-merge | is "x;b 1" "x;a 2" "x;b 3"
}

@test "heaptrack's trailing semicolons and py-spy's empty stacks are read" {
    stackcollapse "$FIXTURES/heaptrack-peak.folded" | lacks "; "
    lines "main (a.py:1) 2" " 3" | stackcollapse | is "[unknown] 3" "main (a.py:1) 2"
}

@test "a million frames are read, and more are refused" {
    awk 'BEGIN { for (i = 1; i < 1000000; i++) printf "f;"; print "g 1" }' >deep
    stackreverse deep | stackreverse | cmp deep
    sed 's/^/f;/' deep | fails "limit of a million frames" stackreverse
}

@test "--count drops the input's unit, and a diff has no samples to count" {
    lines "# unit: ns" "a 5" "a 7" | stackcollapse --count | is "a 2"
    lines "a 1 2" | fails "a diff, which has no samples" stackcollapse --events
}

@test "sorted files merge as unsorted ones do" {
    lines "a 1" "a2 1" "a;b 1" "c;d;e 1" >one
    lines "a! 1" "a2;x 1" "a;a 1" "c 1" "c;d 1" "c;d;e;f 1" >other
    stackcollapse one other | cut -d' ' -f1 | diff <(cut -d' ' -f1 one other | sort) -
}

@test "--count with --unit replaces the input's unit" {
    lines "# unit: ns" "a 5" "a 7" >ns
    lines "# unit: bytes" "a 9" | stackcollapse --count --unit hits ns - | is "# unit: hits" "a 3"
    stackcollapse --count --unit hits --events ns | is "# unit: hits" $'a\tweight=1' $'a\tweight=1'
}

@test "a diff that is cut in its last line stays a diff, and is damaged" {
    printf 'a;b 100 200\na;c 5 7\na;d 3' >short
    warns "short:3: the diff is cut short" stackreverse short
    is "b;a 100 200" "c;a 5 7" <out
    for tool in stackcollapse stackfilter stacktop flamesvg stackweight; do fails "cut short" "$tool" --strict short; done
    quietly stackcollapse --no-diff short | is "a;b 100 200" "a;c 5 7" "a;d 3"
    printf 'a;b 100 200\na;c 5 7' | quietly stackreverse | is "b;a 100 200" "c;a 5 7"
}

@test "events that are cut within a stack are damaged" {
    printf 'a\tweight=3\nThread 12' | fails ":2: the events are cut short" stackweight --strict
}
