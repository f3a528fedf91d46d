#!/usr/bin/env bats
load helpers

# ratio A B: the weight of the stacks in ./folded that match A, over those that match B.
ratio() {
    awk -v a="$(weight "$1" <folded)" -v b="$(weight "$2" <folded)" 'BEGIN { print a / b }'
}

agrees_with_inject() {
    HOME=$PWD perf inject -j -i perf.data -o injected.data
    agrees_with_perf 99 injected.data
    stackcollapse -q --no-inline perf.data >direct
    same_stacks theirs direct | at_least 99
}

# The runtime chooses this path, so it is moved to where the test's files are.
take_map() {
    mv "/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map" .
}

build_minijit() {
    [ "$(uname -m)" = x86_64 ] || skip "the small JIT emits x86-64"
    cc -O0 -g -o minijit "$PROGRAMS/minijit.c"
    mkdir spew
    export PERF_SPEW_DIR=$PWD/spew IONPERF=$1
}

@test "node --perf-prof: names, lines and tiers, with no file written" {
    record -k 1 -g -F 1999 node --perf-prof --no-turbo-inlining --interpreted-frames-native-stack "$PROGRAMS/spin.js" 200
    before=$(find . | sort)
    stackcollapse --jit --merge-tiers perf.data >folded
    find . ! -name folded | sort | is "$before"
    ratio 'JS:spinA .*spin.js:4:15_.j. ' 'JS:spinB .*spin.js:9:15_.j. ' | near 3 15
    stackcollapse --srcline perf.data | stacktop --tsv -n 1 | grep ':\*spinA .*:spin.js:5'
    agrees_with_inject
}

@test "node --perf-basic-prof" {
    record -g -F 1999 node --perf-basic-prof --no-turbo-inlining "$PROGRAMS/spin.js" 200
    agrees_with_perf 99
    take_map
    warns "neither a jitdump nor /tmp/perf-" stackcollapse perf.data
    warns "needs a build with --enable-perf" stackcollapse perf.data
    stackcollapse --jit-dir . perf.data >folded
    ratio spinA spinB | near 3 15
    stackannotate --jit-dir . --source --function spinA perf.data | has "JIT code has them only in a jitdump"
}

@test "Java with a perf map" {
    javac -d . "$PROGRAMS/Spin.java"
    record -g -F 999 java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:-Inline -XX:-TieredCompilation -cp . Spin
    agrees_with_perf 99
    take_map
    stackcollapse -q --jit --jit-dir . perf.data >folded
    ratio 'Spin.spinA_.j.' 'Spin.spinB_.j.' | near 3 15
}

@test "reused and moved code is looked up by time, as perf inject has it" {
    build_minijit src
    record -k 1 -g -F 1999 ./minijit
    quietly stackcollapse perf.data >folded
    ratio 'enter;Ion: second \\(script.js:5:1\\)' 'enter;Baseline: first' | near 3 15
    stackcollapse --srcline perf.data >folded
    ratio ':script.js:20' ':script.js:10' | near 3 15
    warns "record SpiderMonkey with IONPERF=ir" stackcollapse --jit-ir perf.data
    agrees_with_inject
}

@test "a child keeps the code that it was forked with" {
    build_minijit func
    record -k 1 -g -F 1999 ./minijit fork
    quietly stackcollapse perf.data >folded
    ratio second first | near 3 15
}

@test "code that the dump does not mention is reported" {
    build_minijit func
    record -k 1 -g -F 1999 ./minijit secret
    warns "are JIT code that its jitdump or perf map does not name" stackcollapse perf.data
}

@test "node's lines are found behind its garbled file names" {
    record -k 1 -g -F 1999 node --perf-prof --no-turbo-inlining "$PROGRAMS/spin.js" 100
    stackcollapse -q --srcline perf.data | grep -a ':\*spinA' >want
    grep -aq 'spin.js:5' want
    # Only where it is a debug entry's file does the name end with the path.
    perl -0777 -pi -e 's{/spin\.js\0}{\xb0s\x03\0\0l\0s\0}g' jit-*.dump
    stackcollapse -q --srcline perf.data | grep -a ':\*spinA' | stackfilter --focus spinA | diff <(stackfilter --focus spinA want) -
}

@test "IR opcodes are leaves, also when the files have moved" {
    build_minijit ir-ops
    record -k 1 -g -F 1999 ./minijit
    mv spew elsewhere
    warns "spew/jit-" stackcollapse perf.data
    stackcollapse --jit-ir --jit-dir elsewhere perf.data >folded
    ratio '\\);MulI' '\\);AddI' | near 3 15
    stacktop --tsv -n 1 folded | cut -f1,4 | is $'name\tcallers' $'MulI\t2'
    rm elsewhere/jitdump-ir-0.*
    warns "some code has no opcodes" stackcollapse --jit-ir --jit-dir elsewhere perf.data
}

@test "older SpiderMonkey's IR files are found, and are not taken for source files" {
    build_minijit ir
    MINIJIT_OLD_NAMES=1 record -k 1 -g -F 1999 ./minijit
    ls spew/jitdump-script-0.*.txt
    quietly stackcollapse --jit-ir perf.data >folded
    ratio '\\);MulI' '\\);AddI' | near 3 15
    stackcollapse --srcline perf.data | lacks jitdump-script
}

@test "however code overlaps, the index agrees with a search of all of it" {
    library=$BATS_TEST_DIRNAME/../libstack
    # The linker drops the parts of these files that need the rest of the library.
    cc -D_GNU_SOURCE -I"$library" -ffunction-sections -Wl,--gc-sections -o overlaps "$PROGRAMS/jit_overlaps.c" \
        "$library"/symbol/jit_{index,code}.c "$library"/base/{arena,pages,sort,str,vec}.c
    ./overlaps
}

@test "DWARF stacks pass through JIT frames, from a live pipe, with a dump that is cut off" {
    build_minijit func
    record -- true
    perf record -q -k 1 --call-graph dwarf -F 499 -o - ./minijit kill | warns "the jitdump is cut short" stackcollapse
    weight '^minijit;_start;.*;main;enter;(Ion|Baseline)' <out | at_least "$(($(weight <out) * 9 / 10))"
}

@test "without -k 1, only addresses that were never reused have names" {
    build_minijit func
    record -g ./minijit
    warns "record with perf record -k 1" stackcollapse perf.data
    lacks first <out
    has second <out
}

@test "a process that was attached to" {
    build_minijit func
    record -- true
    { sleep 2 && echo; } | ./minijit wait 3>&- &
    record -k 1 -g -F 1999 -p $!
    stackcollapse perf.data >folded
    ratio second first | near 3 15
}

@test "stackrecord --jit sets SpiderMonkey's variables and cleans up" {
    build_minijit ir
    record -- true
    mkdir scratch
    unset PERF_SPEW_DIR
    TMPDIR=$PWD/scratch stackrecord --jit -- ./minijit | has "(script.js:5:1)_[j];MulI"
    unset IONPERF
    TMPDIR=$PWD/scratch stackrecord --jit -- ./minijit | has "Ion: second"
    rmdir scratch
}

@test "perf text: marks, tiers and the hint" {
    stackcollapse --jit --merge-tiers "$FIXTURES/jit-node-inject.txt.gz" >folded
    ratio 'JS:spinA [^;]*_.j. ' 'JS:spinB [^;]*_.j. ' | near 3 15
    stackcollapse "$FIXTURES/jit-java.txt.gz" >folded
    ratio spinA spinB | near 3 15
    warns "are JIT code without names; give stackcollapse the perf.data" stackcollapse "$FIXTURES/jit-node-noinject.txt.gz"
    lines "Ion: f (a.js:1:2) 1" "Baseline: f (a.js:1:2) 1" "JS:~g a.js:3 1" "LazyCompile:*g a.js:3 1" | stackcollapse --merge-tiers |
        is "JS:g a.js:3 2" "f (a.js:1:2) 2"
}

@test "the js palette tells tiers, native and kernel code apart" {
    for name in 'JS:~f a.js:1' 'Baseline: f (a.js:1:1)' 'JS:+f a.js:1' 'Ion: f (a.js:1:1)_[j]' malloc 'read_[k]'; do
        lines "$name 1" | flamesvg --static --colors js | grep -o 'rgb([0-9,]*)' | tail -n 1 | tr -c '0-9\n' ' ' |
            awk '{ print ($1 > $2) ($1 == $2) ($2 > $3) ($2 == $3) ($1 == $3) }'
    done | sort -u | wc -l | is 6
}

@test "V8's marks for OSR and specialised code belong to their tiers" {
    lines "JS:o*f 1" "JS:o+f 1" "JS:*'f 1" "JS:o+'f 1" "JS:~f 1" "JS:of 1" | stackcollapse --merge-tiers | is "JS:f 5" "JS:of 1"
    # Optimised code is green, with as much red as blue; mid-tier code is purple.
    lines "JS:o*f 1" | flamesvg --static --colors js | grep -E 'rgb\(([0-9]{2}|10[0-9]),2[0-9]{2},\1\)'
    lines "JS:o+f 1" | flamesvg --static --colors js | grep -E 'rgb\((2[0-9]{2}),1[0-9]{2},\1\)'
}
