#!/usr/bin/env bats
# The viewer's table of functions, and how it writes numbers.
load helpers

@test "the table passes its browser tests" {
    node --test "$TOP/t/browser/table.test.js"
}
