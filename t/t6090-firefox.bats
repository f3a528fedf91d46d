#!/usr/bin/env bats
# Every browser test once more, in Firefox.
load helpers

@test "the browser tests pass in Firefox too" {
    TEST_BROWSER=firefox node --test "$TOP"/t/browser/*.test.js
}
