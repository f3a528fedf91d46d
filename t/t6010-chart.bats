#!/usr/bin/env bats
# The flame chart in the viewer.
load helpers

@test "the flame chart passes its browser tests" {
    node --test "$TOP/t/browser/chart.test.js"
}
