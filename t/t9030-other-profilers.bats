#!/usr/bin/env bats
# Runs the recipes for other profilers as the manual prints them. A function that is exported here
# takes the place of the recipe's command of that name.
# shellcheck disable=SC2317 # the recipes call those functions
load helpers

INPUTS=$FIXTURES/inputs
export INPUTS

teardown() {
    if [ -n "${pid:-}" ]; then kill "$pid" 2>/dev/null || true; fi
}

# start COMMAND...: runs it in the background until it has printed a line. Sets $pid.
start() {
    mkfifo ready
    "$@" >ready 3>&- &
    export pid=$!
    read -r _ <ready
}

# The command that the recipes page quotes within a sentence, and that starts with this text.
quoted_command() {
    sed -n 's/^\.Ql "\(.*\)" [.,]$/\1/p; s/^\.Ql \([^"].*\)/\1/p' "$TOP/man/stacktools-recipes.7" |
        sed 's/\\(dq/"/g' | grep "^$1"
}

@test "a running JVM gives thread dumps, and a flight recording" {
    javac -d . "$PROGRAMS/Busy.java"
    start java -XX:TieredStopAtLevel=1 Busy
    start_recording=$(quoted_command 'jcmd PID JFR.start')
    bash -c "${start_recording/PID/$pid}"

    # Three dumps without a pause stand for the recipe's hundred.
    seq() { command seq 3; }
    sleep() { :; }
    export -f seq sleep
    recipe "Sample a program with thread dumps"
    drawn Busy.busy <threads.svg | is 3
    drawn Busy.idle <threads.svg | is 0
    stackcollapse dumps.txt | weight Busy.idle | is 3

    # A JVM that is told to exit writes its recording early.
    kill "$pid"
    wait "$pid" || true
    stackcollapse app.jfr | weight '^main;Busy.main;Busy.busy' | at_least 1
}

@test "thread dumps of a native program" {
    cc -x c -o app - <<'END'
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>
void idle(void) { puts("ready"); fflush(stdout); pause(); }
int main(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); idle(); }
END
    strace -o /dev/null true || skip "the kernel refuses ptrace"
    start ./app
    dump=$(quoted_command eu-stack)
    for _ in 1 2 3; do DEBUGINFOD_URLS='' bash -c "$dump"; done >dumps.txt
    stackcollapse dumps.txt | weight 'main;idle' | is 3
}

@test "jemalloc" {
    # A block of 8 MiB is all but sure to be sampled.
    cc -x c -o app - <<'END'
#include <stdlib.h>
void hoard(void) { for (int i = 0; i < 32; i++) if (!malloc(8 << 20)) abort(); }
void churn(void) { for (int i = 0; i < 32; i++) { void *volatile block = malloc(8 << 20); free(block); } }
int main(void) { hoard(); churn(); }
END
    recipe "Memory in use, with jemalloc"
    drawn hoard <heap.svg | near $((256 << 20)) 4
    drawn churn <heap.svg | is 0
}

@test "Xdebug" {
    cat >app.php <<'END'
<?php
function nap() { usleep(50000); }
function outer() { nap(); nap(); }
$start = hrtime(true);
outer();
echo hrtime(true) - $start, "\n";
END
    recipe "Trace a PHP script with Xdebug" >elapsed
    drawn nap <app.svg | at_least 99000000
    at_least "$(drawn nap <app.svg)" <elapsed
    stackcollapse --count trace.*.xt* | has "{main};outer;nap;usleep 2"
}

@test "Firefox's own profiler" {
    # Without a network, Firefox cannot call its maker's servers.
    export OFFLINE=--net
    if [ "$(id -u)" != 0 ]; then OFFLINE="--net --map-current-user"; fi
    # shellcheck disable=SC2086 # one word an option
    unshare $OFFLINE true || skip "the kernel refuses namespaces"
    # Firefox quits when it has taken the screenshot.
    firefox() {
        # shellcheck disable=SC2086
        timeout 120 unshare $OFFLINE firefox --headless --no-remote --profile . --screenshot "$PWD/page.png" about:blank
    }
    export -f firefox
    recipe "A profile from Firefox"
    jq -r '.threads[] | select(.name == "GeckoMain") | "\(.pid) \(.samples.data | length)"' profile.json >main-thread
    read -r process samples <main-thread
    at_least 10 <<<"$samples"
    drawn "GeckoMain-$process" <firefox.svg | is "$samples"
    titles <firefox.svg | has "XREMain::XRE_main"
}

@test "a Firefox content process, with a small JIT in its place" {
    [ "$(uname -m)" = x86_64 ] || skip "the small JIT emits x86-64"
    record --no-bpf-event -- true
    cc -o minijit "$PROGRAMS/minijit.c"
    mkdir recording
    mkfifo environment
    # The tab takes its environment from Firefox, and works once perf has begun its file.
    bash -c '. ./environment
        until grep -rq PERFILE2 recording; do sleep 0.05; done
        ./minijit && ./minijit' 3>&- &
    export pid=$!
    firefox() { declare -p IONPERF PERF_SPEW_DIR >environment; }
    export -f firefox
    TMPDIR=$PWD/recording recipe "A Firefox content process"
    drawn 'Ion: second (script.js:5:1)' <tab.svg | at_least 10000000
}

@test "py-spy, on its stored profile" {
    py-spy() { cp "$INPUTS/speedscope/py-spy.speedscope.json" py.json; }
    export -f py-spy
    recipe "Python with py-spy"
    drawn heavy <python.svg | is 1310000000
    drawn light <python.svg | is 340000000
}

@test "rbspy, on its stored profile" {
    rbspy() { cp "$INPUTS/speedscope/rbspy.speedscope.json" rb.json; }
    export -f rbspy
    recipe "Ruby with rbspy"
    drawn heavy <ruby.svg | is 1263339236
    drawn light <ruby.svg | is 414812090
}

@test "samply, on its stored profile" {
    samply() { gzip <"$INPUTS/firefox/samply.json" >profile.json.gz; }
    export -f samply
    recipe "A profile from samply"
    drawn all <app.svg | is 418836000
}
