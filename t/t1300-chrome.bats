#!/usr/bin/env bats
# stackcollapse on Chrome traces and V8 profiles.
load helpers

# A trace of events written as "PHASE NAME TS [MORE_JSON]".
trace() {
    lines "$@" | awk '{ printf "%s{\"ph\":\"%s\",\"name\":\"%s\",\"ts\":%s,\"pid\":1,\"tid\":2%s}\n", (NR > 1 ? "," : "["), $1, $2, $3, ($4 ? "," $4 : "") }
        END { print "]" }'
}

spans() {
    stackcollapse --no-comm "$@" | sed 1d
}

@test "spans weigh their self time, under their process and thread" {
    trace 'X child 2.5 "dur":1.25' 'B top 1' 'E top 10' 'M thread_name 0 "args":{"name":"a;b"}' 'M process_name 0 "args":{"name":"\u00e9"}' |
        quietly stackcollapse | is "# unit: ns" "é;a:b;top 7750" "é;a:b;top;child 1250"
    trace 'X top 1700000000000000.001 "dur":1e-3' | stackcollapse | is "# unit: ns" "tid 2;top 1"
}

@test "disorder and imbalance are mended and reported" {
    trace 'E a 4' 'B a 1' 'E gone 0' 'B b 5' 'B c 6' 'E b 7' 'B d 8' 'i tick 10' | warns "out of order" spans
    is "a 3000" "b 1000" "b;c 1000" "d 2000" <out
    has "1 unbalanced end event" <err
    has "2 unclosed spans" <err
}

@test "overlapping spans lose no time and count none twice" {
    trace 'X a 0 "dur":10' 'X b 5 "dur":10' | warns "1 overlapping span" spans
    is "a 5000" "a;b 5000" "b 5000" <out
}

@test "asynchronous spans nest by id" {
    trace 'b root 0 "id":1,"cat":"x"' 'b other 1 "id":2' 'b child 2 "id":1,"cat":"y"' 'e child 3 "id":1,"cat":"y"' \
        'e root 5 "id":1,"cat":"x"' 'e other 9 "id":2' | quietly spans | is "other 8000" "root 4000" "root;child 1000"
}

@test "--no-merge gives a chart, --time cuts spans, and --events has the args" {
    trace 'B a 1000000 "args":{"rows":"7","tag":"\"x\"","data":{"tid":1}}' 'X b 2000000 "dur":1e6' 'E a 5000000' >in.json
    spans --no-merge in.json | is "a 1000000000" "a;b 1000000000" "a 2000000000"
    spans --time +0.5,+1.25 in.json | is "a 500000000" "a;b 250000000"
    spans --events in.json | has "weight=3000000000 duration=4000000000 name=a rows=7 tag=x data.tid=1"
    stackcollapse --events in.json | stackweight -q --by rows | is "tid 2;a 7"
}

@test "an interrupted trace keeps its whole events" {
    awk -v megabytes=0.5 -f "$PROGRAMS/make-trace.awk" | tee whole.json | quietly stackcollapse | weight >total
    jq '[group_by(.tid)[] | map(select(.name | startswith("Stage0"))) | .[] | .ts * (if .ph == "B" then -1000 else 1000 end) | round] | add' whole.json | diff total -
    jq . whole.json | stackcollapse | weight | diff total -
    head -c 300000 whole.json | warns "cut short" stackcollapse
    weight <out | at_least 1000000
}

@test "real node output: totals are those that jq finds" {
    node --cpu-prof --cpu-prof-name=live.cpuprofile --trace-event-categories v8 "$PROGRAMS/spin.js" 20
    gzip -dc "$FIXTURES/node.cpuprofile.gz" >kept.cpuprofile
    for file in live.cpuprofile kept.cpuprofile; do
        stackcollapse "$file" | weight | is "$(jq '.timeDeltas | add * 1000' "$file")"
        stackcollapse --srcline "$file" | has ";spinA:spin.js:4 "
    done
    for file in node_trace.1.log "$FIXTURES/node-trace.json"; do
        stackcollapse -q "$file" | weight ';V8.DeserializeIsolate' |
            is "$(jq '[.traceEvents[] | select(.name == "V8.DeserializeIsolate").dur] | add * 1000' "$file")"
    done
}

@test "a CPU profile inside a DevTools trace is a metric" {
    warns "took spans and left out cpuprofile" stackcollapse "$FIXTURES/devtools-trace.json.gz"
    stackcollapse --metric cpuprofile "$FIXTURES/devtools-trace.json.gz" | weight 'CrRendererMain;.*go;spinA' | near 30000000 15
}

@test "damaged JSON gets a clear error" {
    lines '{"nodes":[{"id":1,"children":[2]},{"id":2,"children":[1]}],"samples":[2],"timeDeltas":[1]}' | fails "cycle" stackcollapse
    lines '{"nodes":[{"id":1}],"samples":[2],"timeDeltas":[1]}' | fails "a node that does not exist" stackcollapse
    { printf '[{"args":' && printf '[%.0s' {1..600}; } | fails "limit of 512 levels" stackcollapse
    lines '[{"ph":"B"},' '{"ph":oops}]' | fails ":2: not a JSON trace at \`oops}]\`" stackcollapse
    lines '{"a":1}' | fails "neither traceEvents nor" stackcollapse
}

@test "spans that touch, have no length, or never end keep their places" {
    trace 'B b 10' 'E b 30' 'B a 0' 'E a 10' | spans -q | is "a 10000" "b 20000"
    trace 'B b 10' 'E b 30' 'B a 0' 'E a 10' | sed 's/"E","name":"."/"E"/' | spans -q | is "a 10000" "b 20000"
    trace 'E p 10' 'B c 0' 'E c 5' 'B d 5' 'B p 0' 'E d 10' | spans -q --strict | is "p;c 5000" "p;d 5000"
    trace 'B a 0' 'E a 0' 'B p 0' 'B c 10' 'E c 10' 'E p 10' 'B z 10' 'E z 10' | stackcollapse --no-comm --count |
        is "a 1" "p 1" "p;c 1" "z 1"
    trace 'X p 0 "dur":10' 'B open 2' 'X later 100 "dur":10' | spans -q | is "later 10000" "p 2000" "p;open 8000"
}

@test "a global id pairs across processes, and --tid parts threads of one name" {
    trace 'b rpc 0 "id2":{"global":"0x1"}' 'e rpc 10 "id2":{"global":"0x1"},"pid":5' | quietly spans | is "rpc 10000"
    trace 'M thread_name 0 "args":{"name":"w"}' 'X a 0 "dur":1' | stackcollapse --tid | is "# unit: ns" "pid 1;w-2;a 1000"
}

@test "late samples of a CPU profile are put in order, and the total stays" {
    nodes='"nodes":[{"id":1,"callFrame":{"functionName":"a"}},{"id":2,"callFrame":{"functionName":"b"}}]'
    lines "{$nodes,"'"samples":[1,2,1,2],"timeDeltas":[100,-20,100,-5]}' | spans --no-merge | is "b 80000" "a 20000" "a 75000" "b 0"
    lines "{$nodes,"'"samples":[3],"timeDeltas":[1]}' | warns "a node that does not exist" stackcollapse --list
}
