#!/usr/bin/env bats
# The viewer's selection, its status line, and keeping the user's place.
load helpers

@test "the selection and the user's place pass their browser tests" {
    node --test "$TOP/t/browser/place.test.js"
}
