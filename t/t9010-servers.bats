#!/usr/bin/env bats
# Runs the recipes for servers against a real redis-server, which listens only on a unix socket.
load helpers

redis() {
    redis-cli -s redis.sock "$@"
}

# Repeats a command until it succeeds, for at most ten seconds.
eventually() {
    for _ in {1..200}; do
        if "$@" >/dev/null 2>&1; then return 0; fi
        sleep 0.05
    done
    echo "never true: $*" >&2
    return 1
}

start_redis() {
    redis-server --port 0 --unixsocket redis.sock --save '' --enable-debug-command local \
        >redis.log 2>&1 3>&- &
    export pid=$!
    eventually redis ping
}

teardown() {
    if [ -n "${pid:-}" ]; then
        kill "$pid"
        wait "$pid"
    fi
}

# Once the recording has begun: light requests, real work, light requests, and a stall of 0.8 s.
use_redis() {
    eventually grep -rq PERFILE2 . # the first bytes of the file that perf is writing
    redis -r 25 -i 0.02 ping
    redis debug populate 50000
    redis -r 25 -i 0.02 incr visits
    redis debug sleep 0.8
}

@test "a stall of redis is found in the timeline, and its cause is named" {
    needs_event context-switches
    start_redis
    use_redis >client.out 3>&- &
    local client=$!
    recipe "Recording a server"
    wait "$client"

    # The stall follows the work, and fills seven or eight intervals in a row.
    recipe "When did it happen" >timeline
    awk '$3 $4 == "100ms" && $NF ~ /nanosleep/' timeline >stalled
    wc -l <stalled | near 8 15
    awk 'NR == 1 { first = $1 } END { print ($1 - first) * 10 + 1 }' stalled | near "$(wc -l <stalled)" 1
    head -n 1 stalled | at_least 0.3

    name=$(awk 'END { print $NF }' stalled) recipe "What caused it" | has debugCommand
    drawn debugCommand <server.svg | at_least 795000000
}

@test "a sleeper is drawn with the thread that woke it" {
    needs_event sched:sched_waking
    lines '#!/bin/sh' '{ sleep 0.2; echo done; } | cat' >app
    chmod +x app
    recipe "Who was it waiting for"
    weight '^cat;.*;--;.*pipe_write_\\[w\\]' <wakers.folded | at_least 100000000
    titles <wakers.svg | has pipe_write
}
