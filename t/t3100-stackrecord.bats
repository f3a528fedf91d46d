#!/usr/bin/env bats
load helpers

@test "a sleep hidden in a library is found within 3%" {
    build_app
    needs_event context-switches
    mkdir scratch
    TMPDIR=$PWD/scratch stackrecord --off-cpu -- ./app >folded 2>log
    head -n 1 folded | is "# unit: ns"
    weight ';login;crypto_init;' <folded | near "$(sed -n 's/^slept //p' log)" 3
    rmdir scratch
}

@test "bytes written are exact" {
    build_app
    needs_event syscalls:sys_exit_write
    stackrecord --io -- ./app | weight ';main;save;' | is 102400
}

@test "Ctrl-C at the terminal ends the recording, and the pipeline still draws" {
    record -- true
    lines 'touch started; while :; do :; done' >spin.sh
    { until [ -e started ]; do sleep 0.1; done && sleep 0.5 && printf '\003' && until [ -e graph.svg ]; do sleep 0.1; done; } |
        SHELL=/bin/bash timeout 60 script -qec 'stackrecord -- sh spin.sh | flamesvg -o graph.svg' /dev/null || true
    drawn sh <graph.svg | at_least 1000000
}

@test "-p attaches, and a signal to the script ends the recording" {
    record -- true
    sh -c 'while :; do :; done' 3>&- &
    local target=$!
    timeout --foreground -s INT 3 stackrecord -p "$target" >folded || true
    kill "$target"
    weight '^sh;' <folded | at_least 1000000
}

@test "--dry-run prints a pipeline that runs" {
    build_app
    record -- true
    stackrecord --dry-run --dwarf -- ./app "it's" >pipeline
    has "--call-graph dwarf" <pipeline
    sh pipeline | weight ';main;burn' | at_least 5000000
}

@test "mistakes are explained" {
    misused "name a command" stackrecord --cpu
    misused "do not go together" stackrecord --io --wall -- true
    fails "./missing: command not found" stackrecord -- ./missing
}

@test "missing privileges are explained" {
    mkdir fake
    lines '#!/bin/sh' 'echo 1000' >fake/id
    lines '#!/bin/sh' 'echo "No permission to enable the event" >&2; exit 255' >fake/perf
    chmod +x fake/*
    PATH=$PWD/fake:$PATH fails "--io needs root" stackrecord --io -- true
}

@test "the help and the manual name the same options" {
    stackrecord --help | sed -n 's/^  \(-., \|    \)--\([a-z-]*\).*/\2/p' | sort >in-help
    sed -n '/^\.It Fl/p' "$TOP/man/stackrecord.1" | grep -o 'Fl -[a-z-]*' | cut -c5- | sort | diff in-help -
}

@test "a command that cannot be recorded is refused at once" {
    touch plain
    fails "./plain" stackrecord -- ./plain
    cc -static -o static "$PROGRAMS/butter.c"
    fails "linked statically" timeout 10 stackrecord --alloc -- ./static
    stackrecord --dry-run --frequency=100 -- true | has period=10000000/
}
