#!/usr/bin/env bats
# How a graph opens in the viewer.
load helpers

@test "opening a graph passes its browser tests" {
    node --test "$TOP/t/browser/opening.test.js"
}
