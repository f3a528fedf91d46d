#!/usr/bin/env bats
# The JSON of the Firefox Profiler.
#
# samply.json is from samply 0.13, without symbols: 209 samples, and 418,836 us of CPU time.
# raw.json.gz is from Firefox ESR with MOZ_PROFILER_SHUTDOWN. It was cut down to four samples of
# each of two processes, and its libraries were moved to /opt/firefox.
load helpers

inputs=$FIXTURES/inputs/firefox

# processed VERSION REST: a profile with these further members.
processed() {
    lines "{\"meta\": {\"preprocessedProfileVersion\": $1}, $2}"
}

strings='"stringArray": ["serve", "parse", "app.js"]'
tables='"stackTable": {"frame": [0, 1], "prefix": [null, 0]},
    "frameTable": {"func": [0, 1], "line": [null, 9], "inlineDepth": [0, 1]},
    "funcTable": {"name": [0, 1], "fileName": [2, 2], "lineNumber": [3, 7]}'

# with_samples COLUMNS: a profile of one thread, whose stack 0 is serve and 1 is serve;parse.
with_samples() {
    processed 49 "\"threads\": [{\"name\": \"t\", $strings, $tables, \"samples\": {$1}}]"
}

@test "samply's profile has samples and CPU time" {
    warns "no names for" stackcollapse --list "$inputs/samply.json"
    is $'metric\tsamples\ttotal\tunit' $'samples\t209\t209\tsamples' $'cpu\t209\t418836000\tns' <out
    stackcollapse --tid "$inputs/samply.json" | weight '^cpu-6174/6174;.*;cpu\\+0x11dd;' | is 158
}

@test "a raw profile has scripts, labels and nested processes on one clock" {
    stackcollapse --pid "$inputs/raw.json.gz" >out
    weight '^GeckoMain-29884;' <out | is 4
    weight '^GeckoMain-2964;.*XRE_InitChildProcess' <out | is 4
    lacks "(root)" <out
    stackcollapse --srcline "$inputs/raw.json.gz" | has ";getGfxField:TelemetryEnvironment.sys.mjs:"
    stackcollapse --events "$inputs/raw.json.gz" | grep -m 1 pid=2964 >out
    has " time=268616849" <out
    has 'process="Web Content"' <out
}

@test "tables may belong to a thread, or be shared in part or whole" {
    samples='"name": "t", "samples": {"stack": [1, 0, 1], "timeDeltas": [1, 1, 1]}'
    processed 49 "\"threads\": [{$samples, $strings, $tables}]" >own
    processed 56 "\"shared\": {$strings}, \"threads\": [{$samples, $tables}]" >part
    processed 60 "\"threads\": [{$samples}], \"shared\": {$strings, $tables}" >whole
    processed 75 "\"threads\": [{$samples}], \"shared\": {$strings,"'
        "stackTable": {"frame": [0, 1], "prefixOffset": [0, 1]}, "sources": {"filename": [2]},
        "frameTable": {"func": [0, 1], "line": [5, 9], "flags": [0, 17], "lib": [0, 0]},
        "funcTable": {"name": [0, 1], "source": [0, 0], "lineNumber": [3, 7], "flags": [25, 25]}}' >flags
    for file in own part whole flags; do
        quietly stackcollapse --srcline "$file" |
            is "# unit: samples" "t;serve:app.js:3 1" "t;serve:app.js:3;parse:app.js:9 2"
        stackcollapse --no-inline "$file" | is "# unit: samples" "t;serve 3"
    done
    cat own part whole flags | stackcollapse | is "# unit: samples" "t;serve 4" "t;serve;parse 8"
}

@test "weights have the unit that weightType states" {
    with_samples '"stack": [0, 1, null], "weight": [2, 5, 1]' >in
    stackcollapse in | is "# unit: samples" "t 1" "t;serve 2" "t;serve;parse 5"
    warns "--count counts too few" stackcollapse --count in
    with_samples '"stack": [0], "weight": [1.5], "weightType": "tracing-ms"' | stackcollapse |
        is "# unit: ns" "t;serve 1500000"
    with_samples '"stack": [0], "weight": [64], "weightType": "bytes"' | stackcollapse |
        is "# unit: bytes" "t;serve 64"
    with_samples '"stack": [0], "weightType": "joules"' | fails '"joules" is unknown' stackcollapse
}

@test "allocations are a metric, without what was freed" {
    with_samples '"stack": [0]}, "nativeAllocations": {"stack": [1, 1], "weight": [48, -48]' |
        stackcollapse --metric native-allocations | is "# unit: bytes" "t;serve;parse 48"
}

@test "--time goes by the sum of the deltas" {
    with_samples '"stack": [0, 1, 0], "timeDeltas": [5000, 1000, 1000]' |
        stackcollapse --time 5.5,6.5 | is "# unit: samples" "t;serve;parse 1"
}

# Builds ./app, and sets `start` to where its function knead starts, counted from its base.
build() {
    lines 'void knead(void) {}' 'int main(void) { knead(); }' >app.c
    cc "$@" -o app app.c
    base=$(readelf -lW app | awk '$1 == "LOAD" { print $3; exit }')
    start=$((0x$(nm app | awk '$3 == "knead" { print $1 }') - base))
    id=$(readelf -n app | awk '/Build ID/ { print $3 }')
}

# at_address LIBRARY: a profile with one sample at `start`, in a library that has these members.
at_address() {
    processed 49 "\"libs\": [{$1}], \"threads\": [{\"samples\": {\"stack\": [0]},
        \"stringArray\": [\"0x1\"], \"stackTable\": {\"frame\": [0], \"prefix\": [null]},
        \"frameTable\": {\"func\": [0], \"address\": [$start]},
        \"funcTable\": {\"name\": [0], \"resource\": [0]}, \"resourceTable\": {\"lib\": [0]}}]"
}

@test "addresses are named from the binary, wherever it is loaded" {
    for option in -pie -no-pie; do
        build "$option"
        at_address "\"path\": \"$PWD/app\", \"codeId\": \"$id\"" | quietly stackcollapse |
            is "# unit: samples" "knead 1"
    done
}

@test "--binary and --symfs find a binary that has moved, but no other build" {
    build
    at_address "\"path\": \"/gone/app\", \"codeId\": \"$id\"" >in
    warns "no names for /gone/app" stackcollapse in
    has "app+0x" <out
    mkdir -p root/gone
    cp app root/gone/app
    cp app renamed
    quietly stackcollapse --symfs root in | has "knead 1"
    quietly stackcollapse --binary renamed in | has "knead 1"
    build -O2
    fails "not the build that was profiled" stackcollapse --binary app in
    mv app other
    warns "no sampled binary has" stackcollapse --binary other in
}

@test "an address in a library without a name says so" {
    start=16
    at_address '"path": "", "name": ""' | stackcollapse | is "# unit: samples" "[unknown]+0x10 1"
}

@test "a breakpadId tells builds apart too" {
    build -Wl,--build-id=0x00112233445566778899aabbccddeeff01020304
    at_address "\"path\": \"$PWD/app\", \"breakpadId\": \"33221100554477668899AABBCCDDEEFF0\"" >in
    quietly stackcollapse in | has "knead 1"
    build
    warns "is not the build that was profiled" stackcollapse in
    lacks knead <out
}

@test "in a raw profile, only a caller's address is moved into its call" {
    lines '{"meta": {"stackwalk": 1}, "libs": [{"start": 4096, "end": 8192, "name": "lib"}],
        "threads": [{"stringTable": ["0x1010", "0x9000", "f(int) (in lib) + 4", "g (a.js:3:1)[2]"],
        "frameTable": {"schema": {"location": 0}, "data": [[0], [1], [2], [3]]},
        "stackTable": {"schema": {"prefix": 1, "frame": 0}, "data": [[0], [1, 0], [2, 1], [3, 2]]},
        "samples": {"schema": {"stack": 0, "time": 1}, "data": [[0, 1], [3, 2]]}}]}' |
        stackcollapse | is "# unit: samples" "lib+0x10 1" "lib+0xf;0x9000;f;g 1"
}

@test "damage is reported" {
    with_samples '"stack": [0, 7, 1]' >in
    warns "skipped 1 damaged record" stackcollapse in
    weight <out | is 2
    fails "a row that the tables lack" stackcollapse --strict in
    with_samples '"stack": [0, 1]' | sed 's/\[null, 0\]/[null, 1]/' | warns "skipped 1" stackcollapse
    with_samples '"stack": [0, 1], "time": [1]' | warns "time is missing" stackcollapse
    with_samples '"stack": [0, 1], "weight": [1, -1]' | warns "is negative" stackcollapse
    head -c 5000 "$inputs/samply.json" | fails "cut short" stackcollapse
    with_samples '"stack": [0]' | sed 's/: 49/: 99/' | warns "has version 99" stackcollapse
    printf '\xdc\xdfJSLB\1\0\0\0' | fails "have samply write JSON" stackcollapse
}
