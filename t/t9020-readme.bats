#!/usr/bin/env bats
# Runs the examples as the README prints them. Each test is named after a heading.
load helpers

# Prints the README's commands, each after its heading and a tab.
commands() {
    awk '/^```/ { literal = !literal; next }
        literal { print heading "\t" $0; next }
        sub(/^#+ /, "") { heading = $0 }' "$TOP/README.md"
}

# example [PATTERN]: runs the commands under this test's heading, or those of them that match.
example() {
    commands | awk -F '\t' -v heading="${BATS_TEST_DESCRIPTION%%: *}" -v pattern="${1:-}" \
        '$1 == heading && $2 ~ pattern { print $2 }' >example.sh
    [ -s example.sh ] && HOME=$PWD bash -e -o pipefail example.sh
}

# From here on, make builds and installs nothing: it takes the programs under test, and writes into ./build.
use_built_programs() {
    mkdir build
    ln -s "$(dirname "$(command -v flamesvg)")" build/bin
    make() { command make -s -C "$TOP" -o deps -o all BUILD="$PWD/build" "$@"; }
    export -f make
    export TOP
}

# Without this option, perf takes a second longer to end.
record_quickly() {
    record --no-bpf-event "$@"
}

record_app() {
    build_app
    record_quickly -g ./app
}

@test "every heading with an example has a test" {
    commands | cut -f 1 | uniq >headings
    wc -l <headings | at_least 7
    while read -r heading; do has "@test \"$heading" <"$BATS_TEST_FILENAME"; done <headings
}

@test "every link leads to a file" {
    grep -oP '\]\(\K[^):]+(?=\))' "$TOP/README.md" >links
    while read -r link; do ls "$TOP/$link"; done <links
}

@test "stacktools: the demo has time" {
    use_built_programs
    example '^make .*demo' | has demo.svg
    stackcollapse --events build/demo.svg | has time=
    drawn main.process <build/demo.svg | at_least 1000000000
}

@test "stacktools: the tests run" {
    use_built_programs
    # The whole suite would start this test again.
    lines '@test "inner" { command -v flamesvg; }' >inner.bats
    # bats puts its private programs on PATH, and one of them is also called bats.
    PATH=${PATH//"$BATS_LIBEXEC:"/} TESTS=$PWD/inner.bats example '^make .*test' | has "1 passed, 0 failed"
}

@test "stacktools: from a program to its graph" {
    build_app
    record_quickly -- true
    example '^[^m]'
    drawn burn <app.svg | at_least 5000000
}

@test "Where does the time go?" {
    record_app
    example
    drawn burn <cpu.svg | at_least 5000000
}

@test "Which callers pay for it?" {
    cc -O0 -o app "$PROGRAMS/butter.c"
    record_quickly -g ./app 100
    example
    # `butter` takes half the time, for four callers. Unless the graph is reversed, each frame has an eighth.
    titles <callers.svg >frames
    sed -n 's/^butter (.* \([0-9.]*\)%)$/\1/p' frames | sort -n | tail -n 1 | at_least 30
    for caller in north east south west; do has "$caller (" <frames; done
}

@test "When did it happen?" {
    record_app
    example
    stackcollapse --events timeline.svg | grep burn | has time=
}

@test "What is it blocked on?" {
    build_app
    needs_event context-switches
    example
    drawn crypto_init <blocked.svg | at_least 195000000
}

@test "Which line is hot?" {
    record_app
    example | grep '%' | has "for (volatile long i"
}

@test "Is the change real?" {
    mkdir old new
    cc -O0 -DPARSE_ROUNDS=1 -o old/app "$PROGRAMS/slowdown.c"
    cc -O0 -DPARSE_ROUNDS=5 -o new/app "$PROGRAMS/slowdown.c"
    record_quickly -- true
    example | sed -n '/^Regressions/,/^$/p' | has parse
}

@test "make pictures draws every picture of the README" {
    use_built_programs
    make pictures PICTURES="$PWD"
    grep -oP '\(contrib/\K[^)]+\.png' "$TOP/README.md" >pictures
    # A blank picture of this size takes a few kilobytes.
    while read -r picture; do wc -c <"$picture" | at_least 20000; done <pictures
}
