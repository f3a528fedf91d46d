#!/usr/bin/env bats
# The profile inside an SVG, and the viewer.
load helpers

@test "the viewer passes its browser tests" {
    node --test "$TOP/t/browser/viewer.test.js"
}

@test "the timeline passes its browser tests" {
    node --test "$TOP/t/browser/timeline.test.js"
}

@test "stackcollapse gives the profile back exactly, however it was drawn" {
    { stackcollapse --unit ns "$FIXTURES/demo.perf.txt.gz" && printf 'caf\xe9;;a\x01_[k] -0.000000001\nzero 0\nbig 1e19\n'; } | stackcollapse >folded
    for shape in --inverted --reverse --minwidth=50% --factor=0.5; do flamesvg -q "$shape" folded | gzip | stackcollapse | cmp folded; done
    lines "b 1" "a 2" "b 3" | flamesvg --flamechart | stackcollapse | is "b 1" "a 2" "b 3"
    flamesvg "$CASES/diff-vanished.in" | stackcollapse | cmp "$CASES/diff-vanished.in"
    lines "Thread 1 5" | flamesvg --no-diff | stackcollapse | is "# format: folded" "Thread 1 5"
}

@test "a profile of many parts comes back too" {
    awk 'BEGIN { for (i = 0; i < 60000; i++) print "main;a_rather_long_name_of_a_function_" i, i }' | stackcollapse >folded
    flamesvg folded | stackcollapse | cmp folded
}

@test "graphs that were stored in format version 1 still open" {
    stackcollapse "$FIXTURES/stored-v1.svg" | is "# unit: ms" "main;idle 0 7" "main;work;read_[k] 1.5 0.25"
}

@test "the java palette knows dotted names, and tells them from native ones" {
    # shellcheck disable=SC2016 # the dollars are Java's
    for pair in green:{java.lang.Thread.run,App.main,'shop.Cart$Item.<init>','App$$Lambda/0x01.run','clojure.core$map.invoke'} \
        red:{JVM_Sleep,JVM_Sleep.cold,io.part.0,libGL.so.1,Worker.1,python3.11} yellow:a.B::c 'orange:a.B_[k]' 'green:f_[j]:a.js:1' 'blue:a.B.c_[0]:8'; do
        echo "${pair#*:} 1" >in
        for colors in java "${pair%%:*}"; do
            flamesvg --static --colors "$colors" in | grep -o 'fill="rgb[^"]*"' | tail -n 1 >"$colors.fill"
        done
        diff java.fill "${pair%%:*}.fill" || { echo "$pair" && false; }
    done
}

@test "--static has neither data nor script, and other SVGs are refused" {
    lines "a 1" | flamesvg --static >static.svg
    lacks "<script" <static.svg
    fails "holds no profile" stackcollapse static.svg
    sed 's/data-version="1"/data-version="3"/' "$FIXTURES/stored-v1.svg" | fails "format version 3; a newer stacktools" stackcollapse
    sed 's/<part>..../<part>/' "$FIXTURES/stored-v1.svg" | fails "damaged" stackcollapse
    fails "run: stackcollapse" stacktop static.svg
}

@test "beside the viewer, the static picture of a very deep stack stops early" {
    awk 'BEGIN { for (i = 1; i < 30000; i++) printf "f;"; print "g 1" }' >deep
    warns "stops at a depth of 20000" flamesvg deep
    stackcollapse out | cmp deep
    flamesvg --static deep | titles | wc -l | is 30001
}
