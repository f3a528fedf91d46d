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
        stackcollapse --events "$file" | sed -n 's/.*weight=\([0-9]*\).*/x \1/p' | sed 1d | weight |
            is "$(jq '.timeDeltas | [foreach .[] as $delta (0; . + $delta)] | (last - min) * 1000' "$file")"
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

@test "equal spans nest as the rest of the file was written" {
    trace 'X kid 1 "dur":1' 'X top 0 "dur":5' 'X in 10 "dur":2' 'X out 10 "dur":2' | spans | has "out;in 2000"
    trace 'X top 0 "dur":5' 'X kid 1 "dur":1' 'X out 10 "dur":2' 'X in 10 "dur":2' | spans | has "out;in 2000"
    trace 'X kid 1 "dur":1' 'X top 0 "dur":5' 'X in 10 "dur":2,"tid":3' 'X out 10 "dur":2,"tid":3' | spans | has "out;in 2000"
    trace 'X kid 1 "dur":1' 'X top 0 "dur":5' 'B out 10' 'X in 10 "dur":2' 'E out 12' | spans | has "out;in 2000"
}

@test "clang's totals are left out, and --span-arg names what it compiled" {
    file=$FIXTURES/clang-time-trace.json
    quietly stackcollapse "$file" | weight | is "$(jq '.traceEvents[] | select(.name == "ExecuteCompiler").dur * 1000' "$file")"
    stackcollapse --span-arg detail "$file" | has ";InstantiateClass Kiln<3>;InstantiateClass Kiln<2>"
    trace 'X Total_sum 0 "dur":1,"args":{"count":1}' | tr _ ' ' | spans | is "Total sum 1000"
}

@test "--span-arg takes nested args and those of the end, and spans still pair by name" {
    trace 'B get 0 "args":{"data":{"url":"a;b"}}' 'B get 1' 'E get 2 "args":{"data.url":7}' 'E get 3' >in.json
    quietly spans --span-arg data.url in.json | is "get a:b 2000" "get a:b;get 7 1000"
    warns "no span has the arg url" stackcollapse --span-arg url in.json
}

@test "NaN, infinities and bad escapes are read, with a warning" {
    for word in NaN -nan inf -inf Infinity -Infinity; do
        trace "X a 0 \"args\":{\"v\":[$word,null]},\"dur\":1" | warns "is not JSON" spans
        is "a 1000" <out
    done
    trace 'X C:\temp\users 0 "dur":1' 'X \u00e9 1 "dur":1' 'X b 2 "dur":NaN' >in.json
    warns "dur is not a length" spans in.json
    is 'C:\temp\users 1000' "é 1000" <out
    fails "is not JSON" stackcollapse --strict in.json
}

@test "spans that never end do not nest without bound" {
    for name in '"r"' '"r\(. % 2)"' '"r\(.)"'; do
        for phase in B b X; do
            jq -n "[range(2000) | {ph: \"$phase\", name: $name, ts: ., id: 1}]" | warns "too many were open" spans
            weight <out | is 1999000
            awk -F';' 'NF > 32' out | wc -l | is 0
        done
    done
    jq -n '[{ph: "B", name: "main", ts: 0}, (range(300) | {ph: "B", name: "r", ts: .})]' | spans -q | weight '^main;r ' | is 299000
    trace 'B f 0' 'B f 1' 'i tick 2' | spans -q | is "f 1000" "f;f 1000"
}

@test "a bare array may lack its bracket, but not half an event" {
    for ending in '' ','; do
        lines "$(trace 'X a 0 "dur":1' | sed '$d')$ending" | quietly spans --strict | is "a 1000"
    done
    lines '[{"ph":"X","ts":0,"dur":1},{"ph"' | fails "cut short" stackcollapse --strict
    lines '{"traceEvents":[{"ph":"X","ts":0,"dur":1}' | fails "cut short" stackcollapse --strict
}

@test "traces joined by cat are refused" {
    event='{"ph":"X","name":"a","ts":0,"dur":1}'
    for first in "[$event]" "[$event" "[$event," "{\"traceEvents\":[$event]}"; do
        for second in "[$event]" "[$event,"; do
            lines "$first" "$second" | fails ":2: a second trace" stackcollapse
        done
    done
    lines "[$event," "{\"traceEvents\":[$event]}" | fails ":2: a second trace" stackcollapse
}

@test "ids are set apart by scope and id2.local, and plain ones pair across processes" {
    trace 'b a 0 "id":"1","scope":"x"' 'b b 1 "id":"1","scope":"y"' 'e b 2 "id":"1","scope":"y"' 'e a 3 "id":"1","scope":"x"' |
        quietly spans | is "a 3000" "b 1000"
    trace 'e a 9 "id":"1","pid":5' 'b a 0 "id":"1"' | quietly stackcollapse | is "# unit: ns" "pid 1;tid 2;a 9000"
    trace 'b a 0 "id2":{"local":"1"}' 'e a 9 "id2":{"local":"1"},"pid":5' | warns "1 unbalanced end" spans
    trace 'b a 0 "id":1' 'b b 1 "id":1,"pid":5' 'e b 2 "id":1,"pid":5' 'e a 3 "id":1' | quietly spans | is "a 3000" "b 1000"
}

@test "samples with stackFrames have weights, and may be events or lack a pid" {
    lines '{"samples":[{"tid":2,"sf":"2","weight":5},{"tid":2,"sf":9},{"tid":2,"sf":3}],"traceEvents":[' \
        '{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"w"}},{"ph":"P","pid":1,"tid":2,"ts":1,"sf":1}],' \
        '"stackFrames":{"1":{"name":"a"},"2":{"name":"b","parent":"1"},"3":{"name":"c","parent":3}}}' |
        warns "left out 2 samples" stackcollapse
    is "w;a 1" "w;a;b 5" <out
}

@test "a CPU profile's slow start and a missing node cost one sample each" {
    nodes='"nodes":[{"id":1,"callFrame":{"functionName":"a"}},{"id":2,"callFrame":{"functionName":"b"}}]'
    lines "{$nodes,"'"samples":[1,2,2,2],"timeDeltas":[9000,100,100,9000]}' | spans | is "a 100000" "b 9200000"
    lines "{$nodes,"'"samples":[1,7,2],"timeDeltas":[1,2,3]}' | tee in.json | warns "left out 1 sample" spans
    is "a 1000" "b 3000" <out
    fails "left out 1 sample" stackcollapse --strict in.json
}

@test "the nested layout has its times in timestamps, and lines from 1" {
    head='"head":{"id":1,"functionName":"(root)","children":[{"id":2,"functionName":"","url":"x/a.js","lineNumber":4}]}'
    lines "{$head,"'"startTime":2,"samples":[2,2],"timestamps":[2000010,2000030]}' | spans | is "(anonymous) a.js:4 30000"
    lines "{$head,"'"startTime":2,"endTime":2.5,"samples":[2,2]}' | spans | is "(anonymous) a.js:4 500000000"
}

@test "a second CPU profile may have the id of the first" {
    data='"id":1,"args":{"data":{"cpuProfile":{"nodes":[{"id":1,"functionName":"NAME"}],"samples":[1]},"timeDeltas":[1]}}'
    trace 'P Profile 0 "id":1' "P ProfileChunk 1 ${data/NAME/a}" 'P Profile 2 "id":1' "P ProfileChunk 3 ${data/NAME/b}" |
        spans | is "a 1000" "b 1000"
}

@test "--srcline shows where tracing-chrome's spans began" {
    cat >places.json <<'END'
[{"ph":"B","name":"run","ts":0,".file":"src/main.rs",".line":7,"args":{"n":1}},
{"ph":"X","name":"step","ts":1,"dur":1,".file":"src/a.rs",".line":3},
{"ph":"X","name":"step","ts":3,"dur":2,".file":"src/b.rs",".line":4},
{"ph":"X","name":"step","ts":6,"dur":3,".file":null},
{"ph":"E","name":"run","ts":10,".file":"src/end.rs",".line":9}]
END
    stackcollapse --no-comm places.json | sed 1d | diff <(lines 'run 4000' 'run;step 6000') -
    stackcollapse --no-comm --srcline places.json | sed 1d | diff - <(
        lines 'run:main.rs:7 4000' 'run:main.rs:7;step 3000' \
            'run:main.rs:7;step:a.rs:3 1000' 'run:main.rs:7;step:b.rs:4 2000'
    )
    stackcollapse --no-comm --srcline --span-arg n places.json | grep -qxF 'run 1:main.rs:7 4000'
}
