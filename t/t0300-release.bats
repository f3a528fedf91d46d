#!/usr/bin/env bats
# Holds us to what has been released; see release/README.md.
load helpers

replays() {
    BIN=${BIN:-$TOP/build/bin} "$TOP/t/release/replay" "$TOP/t/release/$1.transcript" >replayed
    diff -u "$TOP/t/release/$1.transcript" replayed
}

@test "what 0.1.0 stored opens whole" {
    replays 0.1.0/stored
}

@test "stackcollapse prints what 0.1.0 did" {
    replays 0.1.0/stackcollapse
}

@test "stackweight prints what 0.1.0 did" {
    replays 0.1.0/stackweight
}

@test "stackreverse, stackfilter and stackdiff print what 0.1.0 did" {
    replays 0.1.0/reshape
}

@test "stacktop prints what 0.1.0 did" {
    replays 0.1.0/stacktop
}

@test "flamesvg draws what 0.1.0 did" {
    replays 0.1.0/flamesvg
}

@test "trace2counters and stackrecord print what 0.1.0 did" {
    replays 0.1.0/others
}

@test "what 0.2.0 stored opens whole" {
    replays 0.2.0/stored
}

@test "the tools, flags and readers that 0.2.0 added print what they did" {
    replays 0.2.0/tools
}
