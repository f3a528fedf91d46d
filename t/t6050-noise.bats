#!/usr/bin/env bats
# The viewer on diffs whose noise is known.
load helpers

@test "the viewer tells changes from noise" {
    node --test "$TOP/t/browser/noise.test.js"
}
