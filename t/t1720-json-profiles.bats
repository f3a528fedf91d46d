#!/usr/bin/env bats
# The JSON of speedscope, stackprof, V8's heap profiler and DHAT.
#
# In most fixtures `outer` calls `heavy` and `light`. Their weights were summed from the JSON itself.
#   speedscope/py-spy*   py-spy record --format speedscope, of one thread and of two
#   speedscope/rbspy*    rbspy 0.45, record --format speedscope; in one, the program sleeps for 0.5 s
#   stackprof/*          stackprof 0.2.21, mode: :cpu, interval: 5000, raw: true
#   heapprofile/*        node 20, --heap-prof
#   dhat/dhat.json       valgrind 3.19, --tool=dhat: 300 blocks of 4096 bytes that leak, 100 that do not
#   dhat/vector.json     the same, of a C++ program that resizes a vector to 100 ints
#   dhat/copy.json       that program with --mode=copy
load helpers

INPUTS=$BATS_TEST_DIRNAME/fixtures/inputs

# scope PROFILE...: a speedscope file whose frames are a, b and c.
scope() {
    local IFS=,
    lines "{\"profiles\": [$*], \"shared\": {\"frames\":" \
        '[{"line": 3, "file": "x/a.py", "name": "a"}, {"name": "b", "file": null}, {"name": "c"}]}}'
}

# sampled UNIT SAMPLES WEIGHTS [NAME]
sampled() {
    lines "{\"weights\": [$3], \"samples\": [$2], \"unit\": \"$1\", \"startValue\": 0," \
        "\"name\": \"${4:-p}\", \"type\": \"sampled\"}"
}

# evented TYPE,FRAME,AT...: a profile in milliseconds that ends at 20.
evented() {
    local events
    events=$(lines "$@" | sed -E 's/(.),(.*),(.*)/{"at": \3, "frame": \2, "type": "\1"}/' | paste -sd,)
    lines "{\"events\": [$events], \"type\": \"evented\", \"unit\": \"milliseconds\", \"endValue\": 20}"
}

# stackprof MEMBERS: a profile whose frames are 1 and 2.
stackprof() {
    lines "{$1, \"gc_samples\": 0, \"frames\": {\"1\": {\"name\": \"a\", \"file\": \"a.rb\", \"line\": 1}," \
        '"2": {"name": "b", "file": "a.rb", "line": 7}}}'
}

@test "py-spy's profile gives its times, without a root frame" {
    quietly stackcollapse "$INPUTS/speedscope/py-spy.speedscope.json" | is "# unit: ns" \
        "<module>;outer;heavy 1310000000" "<module>;outer;light 340000000" "[unknown] 10000000"
    stackcollapse --tid --srcline "$INPUTS/speedscope/py-spy.speedscope.json" |
        has "tid 27532;<module>:app.py:10;outer:app.py:8;heavy:app.py:3 1310000000"
    warns "py-spy stores no times" stackcollapse --time +0,+1 "$INPUTS/speedscope/py-spy.speedscope.json"
}

@test "each of several threads has a root frame" {
    stackcollapse "$INPUTS/speedscope/py-spy-threads.json" |
        has 'Thread 14791 "worker";_bootstrap;_bootstrap_inner;run;outer;heavy 240000000'
    stackcollapse --no-comm "$INPUTS/speedscope/py-spy-threads.json" | lacks Thread
    stackcollapse --events "$INPUTS/speedscope/py-spy-threads.json" | has tid=14791
}

@test "rbspy's samples keep their own lengths" {
    quietly stackcollapse "$INPUTS/speedscope/rbspy.speedscope.json" >folded
    weight "outer;heavy" <folded | is 1263339236
    weight "outer;light" <folded | is 414812090
    flamesvg folded | has "<title>heavy ("
}

@test "rbspy's samples are wall time" {
    stackcollapse "$INPUTS/speedscope/rbspy-sleep.json" | weight "rest;sleep" | is 515310281
}

@test "every unit of speedscope converts exactly" {
    one() { scope "$(sampled "$1" '[0]' "$2")" | stackcollapse; }
    one seconds 1234567.123456789012 | is "# unit: ns" "a 1234567123456789.012"
    one milliseconds 1.5E-3 | is "# unit: ns" "a 1500"
    one microseconds 1e+2 | is "# unit: ns" "a 100000"
    one nanoseconds 9007199254740993 | is "# unit: ns" "a 9007199254740993"
    one bytes 7 | is "# unit: bytes" "a 7"
    one none 0.000000001 | is "a 0.000000001"
    fails "unit is unknown" one furlongs 1
}

@test "profiles of different units are different metrics" {
    scope "$(sampled seconds '[0]' 1)" "$(sampled bytes '[1]' 8)" >in
    warns bytes stackcollapse in
    is "# unit: ns" "a 1000000000" <out
    stackcollapse --metric bytes in | is "# unit: bytes" "b 8"
}

@test "evented profiles give self times, and --time clips them" {
    scope "$(evented O,0,1 O,1,2.5 C,1,3 C,0,4 O,2,10 C,2,12)" >in
    quietly stackcollapse in | is "# unit: ns" "a 2500000" "a;b 500000" "c 2000000"
    stackcollapse --time 0.0035,0.011 in | is "# unit: ns" "a 500000" "c 1000000"
    stackcollapse --events in | stackcollapse | diff - <(stackcollapse in)
}

@test "damage in speedscope's JSON is reported" {
    scope "$(sampled none '[0], [9], [1], 4' '1, 2, 3, 4')" >in
    warns "not a list of the shared frames" stackcollapse in
    is "a 1" "b 3" <out
    fails "not a list" stackcollapse --strict in
    scope "$(sampled none '[0], [1]' 1)" >in
    fails "one weight for each sample" stackcollapse in
    scope "$(evented O,0,1 C,1,2 C,0,3)" >in
    warns "closes a frame that is not open" stackcollapse in
    scope "$(evented O,0,1 O,1,2 C,0,3)" >in
    warns "closes before one that it called" stackcollapse in
    scope "$(evented O,0,15)" >in
    warns "never close" stackcollapse in
    is "# unit: ns" "a 5000000" <out
}

@test "joined files add up, and cut ones are reported" {
    for file in "$INPUTS"/{speedscope,stackprof,heapprofile,dhat}/*; do
        zcat -f "$file" >in
        total=$(stackcollapse in | weight)
        cat in in | quietly stackcollapse | weight | is $((2 * total))
        head -c -20 in >short
        fails "is cut short" stackcollapse --format "$(basename "$(dirname "$file")")" short
        cat in short >both
        warns "is cut short" stackcollapse both
        weight <out | is "$total"
    done
}

@test "stackprof's samples weigh their interval" {
    stackcollapse --count "$INPUTS/stackprof/stackprof.json" | weight "outer;Object#heavy" | is 183
    quietly stackcollapse "$INPUTS/stackprof/stackprof.json" | weight light | is 280000000
    stackprof '"mode": "object", "interval": 10, "raw": [2, 1, 2, 3]' | stackcollapse |
        is "# unit: objects" "a;b 30"
    stackprof '"mode": "custom", "interval": null, "raw": [1, 1, 3]' | stackcollapse | has "a 3"
}

@test "stackprof's lines and times come through" {
    stackprof '"mode": "wall", "interval": 1000, "raw": [2, 1, 2, 2, 1, 1, 1],
        "raw_lines": [2, 4, 9, 2, 1, 5, 1], "raw_timestamp_deltas": [1000, 1000, 5000]' >in
    stackcollapse --srcline in | is "# unit: ns" "a:a.rb:4;b:a.rb:9 2000000" "a:a.rb:5 1000000"
    stackcollapse --time 0.002,0.007 in | is "# unit: ns" "a 1000000" "a;b 1000000"
}

@test "what stackprof lacks is reported" {
    stackprof '"mode": "cpu", "interval": 1, "samples": 5' >in
    fails "record with raw: true" stackcollapse in
    stackprof '"mode": "cpu", "interval": 1, "raw": [1, 1, 1, 99999999999, 2]' >in
    warns "break off" stackcollapse in
    stackprof '"mode": "cpu", "interval": 1, "raw": [1, 1, 1, 1, 3, 1]' >in
    warns "the table lacks" stackcollapse in
    stackprof '"mode": "cpu", "interval": 1, "samples": 1, "missed_samples": 3, "raw": [1, 1, 1]' >in
    warns "missed 3" stackcollapse in
}

@test "a V8 heap profile gives bytes, whatever the order of its keys" {
    quietly stackcollapse "$INPUTS/heapprofile/node.heapprofile.gz" >folded
    weight "outer.*;heavy" <folded | is 24682240
    weight "outer.*;light" <folded | is 7870320
    lines '{"head": {"children": [{"children": [{"selfSize": 8, "callFrame": {"functionName": "f"}}],' \
        '"selfSize": 4, "callFrame": {"functionName": "", "url": "a.js", "lineNumber": 0}}],' \
        '"selfSize": 0, "callFrame": {"functionName": "(root)"}}}' | stackcollapse |
        is "# unit: bytes" "(anonymous) a.js:1 4" "(anonymous) a.js:1;f 8"
}

@test "DHAT's figures are metrics" {
    quietly stackcollapse "$INPUTS/dhat/dhat.json" |
        is "# unit: bytes" "main;outer;heavy;malloc 1228800" "main;outer;light;malloc 409600"
    stackcollapse --metric leaked --srcline "$INPUTS/dhat/dhat.json" |
        is "# unit: bytes" "main:mem.c:9;outer:mem.c:7;heavy:mem.c:5;malloc 1228800"
    stackcollapse --metric allocations "$INPUTS/dhat/dhat.json" | weight | is 400
    stackcollapse --metric peak "$INPUTS/dhat/dhat.json" | weight | is 1638400
    stackcollapse "$INPUTS/dhat/vector.json" | weight "^main;shop::fill;.*;operator new " | is 400
    stackcollapse --list "$INPUTS/dhat/copy.json" | has copied
}

@test "the frames of Rust's dhat have a column" {
    lines '{"dhatFileVersion": 2, "mode": "rust-ad-hoc", "pps": [{"tb": 5, "tbk": 1, "fs": [1, 2]}],' \
        '"ftbl": ["[root]", "0x1f: app::run (src/main.rs:12:5)", "0x2f: main (???:0:0)"]}' |
        stackcollapse --srcline | is "# unit: units" "main;app::run:main.rs:12 5"
}

@test "DHAT's own totals agree with ours" {
    valgrind --tool=dhat --dhat-out-file=dhat.json ls >/dev/null 2>report
    total=$(sed -n 's/.*Total: *\([0-9,]*\) bytes.*/\1/p' report | tr -d ,)
    quietly stackcollapse dhat.json | weight | is "$total"
}

@test "a heap profile that is too deep says how deep it may be" {
    awk 'BEGIN {
        printf "{\"head\":"
        for (i = 0; i < 400; i++) printf "{\"callFrame\":{\"functionName\":\"f\"},\"selfSize\":1,\"children\":["
        for (i = 0; i < 400; i++) printf "]}"
        print "}"
    }' >deep.heapprofile
    fails "at most 250 frames" stackcollapse deep.heapprofile
}

@test "an evented speedscope profile without events is refused" {
    echo '{"profiles":[{"type":"evented","unit":"seconds"}],"shared":{"frames":[{"name":"f"}]}}' >in
    fails "in: " stackcollapse in
}
