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

# Makes the folders old and new, with two runs each.
make_runs() {
    mkdir old new
    lines "# unit: ms" "a 1" "b 3" >old/1
    lines "# unit: ms" "a 2" "b 2" >old/2
    lines "# unit: ms" "a 4" "c 4" >new/1
    lines "# unit: ms" "a 8" >new/2
}

@test "each file of a folder is a run, in bytewise order" {
    make_runs
    lines "# unit: ms" "a 7" | gzip >old/10.gz
    quietly stackdiff old/ new | is "# unit: ms" "# runs: 3 2" "a 1 7 2 4 8" "b 3 0 2 0 0" "c 0 0 0 4 0"
    lines "a 5" | stackdiff - new | is "# unit: ms" "# runs: 1 2" "a 5 4 8" "c 0 4 0"
    stackdiff new old/1 | is "# unit: ms" "# runs: 2 1" "a 4 8 1" "b 0 0 3" "c 4 0 0"
}

@test "runs may be events, and each side keeps its largest period" {
    mkdir old new
    printf 'a\tevent=cycles\tweight=10\na\tevent=cycles\tweight=10\n' >old/1
    lines "# unit: cycles" "# period: 5" "a 15" >old/2
    lines "# unit: cycles" "# period: 2" "a 4" >new/1
    stackdiff old new | is "# unit: cycles" "# period: 10 2" "# runs: 2 1" "a 20 15 4"
}

@test "-n scales all runs by one factor and states it, and -s evens them out" {
    make_runs
    stackdiff -n old new | is "# unit: ms" "# scaled: 2" "# runs: 2 2" "a 2 4 4 8" "b 6 4 0 0" "c 0 0 4 0"
    mkdir built
    lines "f.llvm.1 1" >built/1
    lines "f.llvm.2 2" >built/2
    quietly stackdiff -s built built | is "# runs: 2 2" "f 1 2 1 2"
}

@test "what is plainly no run is left out with a warning" {
    make_runs
    stackdiff old new >expected
    for stray in README .DS_Store .stacktools-1-0.tmp 1~ 1.bak; do
        cp old/1 "old/$stray"
        warns "old/$stray: this is a" stackdiff old new -o actual
        cmp expected actual
        fails "old/$stray: this is a" stackdiff --strict old new
        rm "old/$stray"
    done
    mkdir old/more
    warns "old/more: this is a folder" stackdiff old new
}

@test "other strays, broken runs and empty folders are errors" {
    make_runs
    flamesvg old/1 >new/3
    fails "each file in new must be a whole run" stackdiff old new
    printf 'PERFILE2\0\0\0\0' >new/3
    fails "new/3: this is" stackdiff old new
    stackdiff old/1 old/2 >new/3
    fails "new/3: this is a diff already" stackdiff old new
    lines "# unit: ms" "a 1" "a;b" "b 1" >new/3
    fails "new/3:3:" stackdiff old new
    lines "# unit: us" "a 1" >new/3
    fails "new/3: the unit is us here, but ms elsewhere" stackdiff old new
    lines "build 1234" >new/3
    fails "new/3: this states no unit" stackdiff old new
    sed -i /unit/d new/*
    warns "new/3: this has no stack in common" stackdiff old new
    : >new/3
    fails "new/3: no stacks found" stackdiff old new
    ln -sf gone new/3
    fails "new/3: cannot read this run" stackdiff old new
    rm new/*
    fails "new: this folder has no runs" stackdiff old new
}
