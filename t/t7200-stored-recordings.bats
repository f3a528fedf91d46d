#!/usr/bin/env bats
# Stored perf.data files with their binaries, for where perf cannot record. t/make-recordings makes
# them. Each holds every page fault of a program, so the right numbers are in the program's source.
load helpers

RECORDED=$FIXTURES/recorded

# collapse NAME [OPTION]...: reads a recording, with the binaries in ./root if the test has made a copy.
collapse() {
    local root=$RECORDED/root
    if [ -d root ]; then root=$PWD/root; fi
    HOME=$PWD stackcollapse --symfs "$root" "${@:2}" "$RECORDED/$1.data.gz"
}

copy_binaries() {
    cp -r "$RECORDED/root" .
    chmod -R u+w root
}

# Standard input holds the stacks of pages.c. The argument is how the inlined call appears.
# The few faults on the program's own code and stack lie outside `touch`.
has_the_known_stacks() {
    grep ';touch ' | is \
        "pages;_start;run;direct;touch 3" \
        "pages;_start;run;in_child;touch 2" \
        "pages;_start;run;in_library;run;library_work;touch 7" \
        "pages;_start;run;$1;touch 5" \
        "second;_start;run;after_exec;touch 4"
}

# place FILE COMMENT: the file's name and the number of the line that ends with this comment.
place() {
    echo "$1:$(grep -n "// $2\$" "$PROGRAMS/$1" | cut -d: -f1)"
}

@test "frame pointers, through a shared library, a fork and an exec" {
    quietly collapse fp | has_the_known_stacks outer
}

@test "DWARF unwinds the same program without frame pointers" {
    quietly collapse dwarf --no-inline | has_the_known_stacks outer
}

@test "a compressed recording" {
    quietly collapse compressed | has_the_known_stacks outer
}

@test "inlined frames are the default with DWARF, and an option otherwise" {
    collapse dwarf | has_the_known_stacks "outer;tucked"
    collapse fp --inline | has_the_known_stacks "outer;tucked"
}

@test "source lines are those of the calls and of the fault" {
    fault="touch:$(place pages.h 'the fault')"
    for recording in fp dwarf; do
        collapse "$recording" --context >folded
        has ";direct:$(place pages.c 'direct calls touch');$fault 3" <folded
        has ";outer:$(place pages.c 'outer calls tucked');tucked:$(place pages.c 'tucked calls touch');$fault 5" <folded
    done
}

@test "a child has its own process id, and keeps it through an exec" {
    collapse fp --pid >folded
    pid_of() { sed -n "s/^[a-z]*-\([0-9]*\).*;$1;touch .*/\1/p" folded; }
    pid_of after_exec | is "$(pid_of in_child)"
    [ "$(pid_of direct)" -ne "$(pid_of in_child)" ]
}

@test "a stripped library's names come from its debug file, by link or by build-id" {
    copy_binaries
    collapse dwarf | has ";library_work;touch 7"
    mv root/opt/demo/dwarf/libpages.debug .
    collapse dwarf -q | has ";in_library;run;[libpages.so];[libpages.so] 7"
    id=$(readelf -n libpages.debug 2>/dev/null | sed -n 's/.*Build ID: //p')
    mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
    mv libpages.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    collapse dwarf | has ";library_work;touch 7"
}

@test "a rebuilt or missing binary is reported, and lends no names" {
    copy_binaries
    cp root/opt/demo/dwarf/second root/opt/demo/fp/second
    warns "/opt/demo/fp/second: rebuilt since the recording" collapse fp
    has "second;[second];[second];[second];[second] 4" <out
    has ";direct;touch 3" <out
    rm root/opt/demo/fp/second
    warns "/opt/demo/fp/second: missing" collapse fp
}

@test "a jitdump names code by the time at which it ran" {
    quietly collapse jitdump --jit | grep ';enter;' | is \
        "dumper;_start;run;enter;Baseline: first_[j] 8" \
        "dumper;_start;run;enter;Ion: second_[j] 20"
}

@test "a jitdump gives lines and IR opcodes" {
    collapse jitdump --srcline --jit-ir | sed -n 's/.*;enter:[^;]*;//p' | is \
        "Baseline: first:script.js:1 2" \
        "Baseline: first:script.js:2 6" \
        "Ion: second;StoreOne 5" \
        "Ion: second;StoreThree 15"
}

@test "a perf map names code, and is missed when it is gone" {
    quietly collapse perf-map | grep ';enter;' | is "mapper;_start;run;enter;mapped first 8"
    copy_binaries
    mv root/tmp maps
    warns "neither a jitdump nor" collapse perf-map
    lacks "mapped first" <out
    collapse perf-map --jit-dir maps | has ";enter;mapped first 8"
}
