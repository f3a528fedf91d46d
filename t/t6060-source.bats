#!/usr/bin/env bats
# flamesvg --source, and the viewer's panel for it.
load helpers

# Prints the inflated profile of a graph.
unpacked() {
    node -e 'for (const [, part] of require("fs").readFileSync(0, "latin1").matchAll(/<part>(.*?)</g))
        process.stdout.write(require("zlib").inflateSync(Buffer.from(part, "base64")))' <"$1"
}

# Prints the numbers of the lines of private.c that a graph holds.
kept() {
    unpacked "$1" | grep -ao 'secret [0-9]*;' | tr -dc '0-9\n' | paste -sd ' '
}

# Writes private.c, and events on two of its lines as if it were in the directory $1.
profile() {
    seq -f 'secret %g;' 30 >private.c
    printf 'main;f\ttime=%d weight=%d at_file=%s at_line=%d\n' \
        1 2 "$1/private.c" 2 5 3 "$1/private.c" 20 >events
}

@test "the hot lines and their context are embedded" {
    profile "$PWD"
    flamesvg --source events >graph.svg
    [ "$(kept graph.svg)" = '1 2 3 4 5 17 18 19 20 21 22 23' ]
}

@test "without the flag, locations leave no trace" {
    profile "$PWD"
    sed 's/ at_file.*//' events | flamesvg >plain.svg
    flamesvg events | cmp - plain.svg
}

@test "stackcollapse reads a graph with source whole, with or without times" {
    profile "$PWD"
    flamesvg --source events >graph.svg
    flamesvg events >plain.svg
    [ "$(stackcollapse --events graph.svg)" = "$(stackcollapse --events plain.svg)" ]
    sed 's/time=. //' events | flamesvg --source >untimed.svg
    grep -q 'data-version="2"' untimed.svg
    [ "$(stackcollapse untimed.svg)" = 'main;f 5' ]
}

@test "moved source is missed with a warning, and found by either option" {
    profile /no/such/build
    warns 'private.c: the file was not found; give --source-dir' flamesvg --source events -o graph.svg
    for option in --source-dir=. --prefix-map=/no/such/build=.; do
        flamesvg --source "$option" events >graph.svg
        [ "$(kept graph.svg)" = '1 2 3 4 5 17 18 19 20 21 22 23' ]
    done
}

@test "only regular files of a bounded size are read" {
    profile "$PWD"
    truncate -s 65M private.c
    warns 'larger than 64 MiB' flamesvg --source events -o graph.svg
    rm private.c
    mkfifo private.c
    warns 'not a regular file' flamesvg --source events -o graph.svg
}

@test "source that has changed gets a warning" {
    profile "$PWD"
    touch -d 2001-01-01 app
    sed 's/$/ at_object=app/' events >built
    warns 'newer than its binary' flamesvg --source built -o graph.svg
    echo short >private.c
    warns 'has no line 20' flamesvg --source events -o graph.svg
}

@test "only the heaviest lines get their text" {
    seq -f 'secret %g;' 3000 >private.c
    seq 3000 | sed 's/.*/f\tweight=& at_file=private.c at_line=&/' | flamesvg --source >graph.svg
    [ "$(kept graph.svg)" = "$(seq -s ' ' 998 3000)" ]
}

@test "input without locations is refused with the cure" {
    echo 'main;f 1' >folded
    printf 'main;f\tweight=1 at_file=a.c\n' >events
    fails 'stackcollapse --events --locations' flamesvg --source folded
    fails 'stackcollapse --events --locations' flamesvg --source events
    printf 'main;f\tweight=1 at_file=a.c at_line=x\n' >events
    fails 'at_line is not a whole number' flamesvg --source --strict events
}

@test "options that would do nothing are refused" {
    misused 'leave out --source or --static' flamesvg --source --static
    misused 'need --source' flamesvg --source-dir .
}

@test "the source panel passes its browser tests" {
    node --test "$TOP/t/browser/source.test.js"
}
