#!/usr/bin/env bats
# The viewer's search, labels, folding and help.
load helpers

@test "search, labels, folding and help pass their browser tests" {
    node --test "$TOP/t/browser/search.test.js"
}
