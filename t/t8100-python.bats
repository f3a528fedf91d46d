#!/usr/bin/env bats
# Unwinding through CPython's perf trampolines, and the warning about stacks that lack their root.
load helpers

# The Python functions in each stack, and its weight.
python_frames() {
    awk '{ stack = ""; for (rest = $1; match(rest, /py::[^:;]*/); rest = substr(rest, RSTART + RLENGTH))
        stack = stack substr(rest, RSTART + 4, RLENGTH - 4) " "; print stack $NF }'
}

# record_trampolines ARGUMENT...: runs programs/trampolines.c.
record_trampolines() {
    [ "$(uname -m)" = x86_64 ] || skip "the trampolines are x86-64 code"
    cc -O2 -fomit-frame-pointer -o app "$PROGRAMS/trampolines.c"
    record -e cpu-clock:u -c 500000 --call-graph dwarf,16384 ./app "$@"
}

@test "a recording of Python 3.12, whose trampolines keep no frame pointer" {
    tar -xzf "$FIXTURES/python.tar.gz"
    HOME=$PWD stackcollapse --symfs root python.data >folded
    python_frames <folded | is "<module> heavy touch 6000" "<module> light touch 2000"
}

@test "the recipe, on the stored recording" {
    tar -xzf "$FIXTURES/python.tar.gz"
    mkdir bin
    lines '#!/bin/sh' 'cp python.data perf.data' >bin/perf
    lines '#!/bin/sh' "exec $(command -v stackcollapse) --symfs root \"\$@\"" >bin/stackcollapse
    chmod +x bin/*
    PATH=$PWD/bin:$PATH recipe "Python"
    drawn 'py::heavy:[^ ]*' <python.svg | is 6000
    drawn 'py::light:[^ ]*' <python.svg | is 2000
    drawn '\[python3.12]' <python.svg | is 0
}

@test "every form of trampoline is unwound, wherever the thread stops in it" {
    record_trampolines py::
    quietly stackcollapse --jit-dir . perf.data >folded
    grep -E 'py::|work' folded | sed 's/.*;main;/main;/; s/;work//g; s/ [0-9]*$//' | LC_ALL=C sort -u | is \
        "main" \
        "main;py::bare" \
        "main;py::bare;py::framed" \
        "main;py::bare;py::framed;py::bare_cet" \
        "main;py::bare;py::framed;py::bare_cet;py::framed_cet"
}

@test "other code of the same size is not guessed at, and its stacks get a warning" {
    record_trampolines other::
    warns "% of the stacks end before their thread's root, most often at other::" \
        stackcollapse --jit-dir . perf.data
    has -fno-omit-frame-pointer <err
    weight 'main;.*other::' <out | is 0
}

@test "a trampoline that is not what its size suggests gets no made-up caller" {
    record_trampolines py:: wrong-sizes
    warns "end before their thread's root" stackcollapse --jit-dir . perf.data
    weight ';py::bare;work' <out | at_least 1
    weight ';py::bare;work' <out | is "$(weight '^app;py::bare;work' <out)"
}

@test "stacks that the size of the copy cuts get only that warning" {
    [ "$(uname -m)" = x86_64 ] || skip "the trampolines are x86-64 code"
    cc -O2 -fomit-frame-pointer -o app "$PROGRAMS/trampolines.c"
    record -e cpu-clock:u --call-graph dwarf,32 ./app py::
    warns "cut by the size of the stack copy" stackcollapse --jit-dir . perf.data
    awk "/thread's root/" err | diff /dev/null -
}
