#!/usr/bin/env bats
# stackdiff, and differential graphs.
load helpers

GREY='rgb(221,221,221)'

# The fill of the frame with this name.
fill() {
    grep -F "<title>$1 (" | grep -o 'rgb([0-9,]*)'
}

# "warm" or "cool"
hue() {
    fill "$1" | tr -c '0-9\n' ' ' | awk '{ print ($1 > $3 ? "warm" : $1 < $3 ? "cool" : "grey") }'
}

@test "stacks are paired and sorted, and fractions survive" {
    lines "# unit: ms" "b 1.5" "a 1" "a 1" >before
    lines "c 3" "b 0.25" | stackdiff before - | is "# unit: ms" "a 2 0" "b 1.5 0.25" "c 0 3"
}

@test "normalising never rounds a stack to 0" {
    lines "big 1e18" "tiny 1" >before
    lines "big 1" | stackdiff --normalize before - | is "big 1 1" "tiny 0.000000001 0"
}

@test "-s evens out what differs between runs" {
    # shellcheck disable=SC2016 # Java's own dollars
    lines '0x7f12;A$$Lambda$12/0x0000000800c01234.run;f.llvm.123;g.constprop.0.isra.1;[a.so <7f3a>];r::h0123456789abcdef 1' >before
    # shellcheck disable=SC2016
    lines '0x55;A$$Lambda$9/188909616.run;f.llvm.9;g;[a.so <11>];r 2' | stackdiff -s before - | is '0x...;A$$Lambda.run;f;g;[a.so];r 1 2'
    lines "scale_1920x1080 1" | stackdiff -s - <(lines "scale_1920x1200 2") | is "scale_1920x1080 1 0" "scale_1920x1200 0 2"
}

@test "wrong inputs are refused" {
    lines "# unit: ns" "a 1" >ns
    lines "# unit: us" "a 1" | fails "the unit is us here, but ns elsewhere" stackdiff ns -
    lines "a 1 2" | fails "a diff already" stackdiff ns -
    lines "Thread 1 2" | stackdiff --no-diff ns - | has "Thread 1 0 2"
    fails "/dev/null: no stacks found" stackdiff ns /dev/null
    misused "two files" stackdiff ns
}

@test "what vanished is in the picture" {
    flamesvg "$CASES/diff-vanished.in" >graph.svg
    grep -F '<title>cool (0 samples, 0.00%; before 400, after 0, change -400 = -100.00%, gone;' graph.svg | has 'width="472"'
    hue cool <graph.svg | is cool
    has 'id="legend"' <graph.svg
}

@test "a parent shows its children's change, or with self colouring does not" {
    flamesvg "$CASES/diff-parent-delta.in" >graph.svg
    has "fire (600 samples, 60.00%; before 200, after 600, change +400 = +200.00%; self before 0, after 0, change 0)" <graph.svg
    hue fire <graph.svg | is warm
    fill idle <graph.svg | is "$GREY"
    flamesvg --negate "$CASES/diff-parent-delta.in" | hue fire | is cool
    flamesvg --diff-color self "$CASES/diff-parent-delta.in" | fill fire | is "$GREY"
}

@test "tiny changes stay neutral, unless --noise says otherwise" {
    lines "main;big 1000 1030" "main;small 2 6" >noisy
    flamesvg noisy | grep '<title>' | grep -o 'rgb([0-9,]*)' | sort -u | is "$GREY"
    flamesvg --noise 0 noisy | hue small | is warm
}

@test "with --reverse the change lands on the function that caused it" {
    lines "main;a;butter 10 30" "main;b;butter 10 30" "main;hot 50 50" | flamesvg --reverse --diff-color self >graph.svg
    hue butter <graph.svg | is warm
    hue main <graph.svg | sort -u | is grey
}
