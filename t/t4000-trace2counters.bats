#!/usr/bin/env bats
load helpers

METRIC='{"name":"m","ph":"i","ts":1.5,"pid":1,"tid":2,"args":{"counters.mem":"0.0074","counters.cpu":7}}'
MEM='{"name":"mem","ph":"C","ts":1.5,"pid":1,"tid":2,"args":{"mem":0.0074}}'
CPU='{"name":"cpu","ph":"C","ts":1.5,"pid":1,"tid":2,"args":{"cpu":7}}'
SPAN='{ "name" : "é\u00e9", "ph":"B", "ts":1.000, "args":{"counters.x":"1"} }'

# Converts, checks the output with yajl, and checks that a second run changes nothing.
convert() {
    trace2counters "$@" | tee converted
    json_verify -q <converted && trace2counters -q "$@" converted | cmp converted >&2
}

@test "metric events become counters in their place, and the rest stays byte for byte" {
    lines "[" "$METRIC," "$SPAN" "]" | convert | is "[" "$MEM," "$CPU," "$SPAN" "]"
    lines "{\"a\": 1 , \"traceEvents\" : [$SPAN,$METRIC], \"z\":[{}]}" | convert |
        is "{\"a\": 1 , \"traceEvents\" : [$SPAN,$MEM,$CPU], \"z\":[{}]}"
}

@test "--keep keeps the original, and --prefix chooses the args" {
    lines "[$METRIC]" | convert --keep | is "[$METRIC,$MEM,$CPU]"
    lines "[$METRIC]" | convert --prefix counters.m | jq -c 'map(.args)' | is '[{"counters.cpu":7},{"em":0.0074}]'
}

@test "other args stay, and so do values that are not finite numbers" {
    lines '[{"ph":"i","args":{"note":"x","counters.a":"NaN","counters\u002eb":"+.5","counters.c":"1e999","counters.d":"\"3\""},"ts":1}]' |
        warns "left 2 counter values unconverted" convert
    jq -c 'map(.args)' out | is '[{"note":"x","counters.a":"NaN","counters.c":"1e999"},{"b":0.5},{"d":3}]'
}

@test "a trace cut at any byte is repaired" {
    for opening in '[' '{"traceEvents":['; do
        printf '%s%s,\n%s' "$opening" "$CPU" '{"a":[true,-1.5e3,"\u00e9"]}' >whole
        for ((size = ${#opening} + ${#CPU}; size <= $(wc -c <whole); size++)); do
            head -c "$size" whole >part
            if [[ $(<part) =~ ^\[.*\},?$ && $(<part) != *'7}' ]]; then
                quietly trace2counters --strict part >out
            else
                warns "repaired" trace2counters part
            fi
            json_verify -q <out
            has "$CPU" <out
        done
    done
    lines "[$CPU,]" | warns "repaired" convert
    lines "[$CPU,{" | fails "cut short" trace2counters --strict
}

@test "-i keeps mode and compression, goes on past a bad file, and exits 1" {
    lines "[$METRIC]" | tee plain.json | gzip >packed.json.gz
    zstd -q plain.json -o packed.json.zst
    lines "[$METRIC, nonsense]" | tee bad.json >bad.copy
    chmod 604 plain.json
    fails "plain.json: 2 counters" trace2counters -i bad.json plain.json packed.json.gz packed.json.zst
    cmp bad.json bad.copy
    stat -c %a plain.json | is 604
    is "[$MEM,$CPU]" <plain.json
    gzip -dc packed.json.gz | cmp plain.json
    zstd -dc packed.json.zst | cmp plain.json
    misused "several files need -i" trace2counters plain.json bad.json
}

@test "a failed write leaves the original whole" {
    awk -v megabytes=1 -f "$PROGRAMS/make-trace.awk" | tee copy >big.json
    (ulimit -f 100 && fails "cannot write" trace2counters -i big.json)
    cmp copy big.json
    find . -name '*.tmp' | wc -l | is 0
}

@test "a large trace converts alike from a file and a pipe" {
    awk -v megabytes=2 -f "$PROGRAMS/make-trace.awk" >big.json
    counters=$(grep -o '"counters\.' big.json | wc -l)
    convert <big.json | jq 'map(select(.ph == "C")) | length' | is "$counters"
    dd if=big.json bs=997 status=none | trace2counters | cmp converted
}

@test "--csv is safe for spreadsheets, and the same before and after conversion" {
    lines '[{"ph":"i","ts":2,"pid":1,"tid":"=x","args":{"counters.@a,\"b":"-1"}}]' >in.json
    trace2counters --csv in.json | tee want | is "ts,pid,tid,name,value" "2,1,'=x,\"'@a,\"\"b\",-1"
    trace2counters --keep in.json | trace2counters --csv | cmp want
}

@test "--summary has a sparkline only on a terminal" {
    jq -n '[[1, 9, 2] | to_entries[] | {ph: "i", ts: (.key * 500000), pid: 1, args: {"counters.mem": .value}}]' >in.json
    trace2counters --summary in.json | sed 1d | xargs | is "mem 3 1 4 9 0.5"
    script -qec 'trace2counters --summary in.json' /dev/null | has "▁█▂"
}

@test "counters with different ids are different series" {
    lines '[{"ph":"C","ts":1,"name":"q","id":"A","args":{"len":1}},{"ph":"C","ts":2,"name":"q","id2":{"local":7},"args":{"len":9}}]' |
        trace2counters --csv | cut -d, -f4- | is name,value "q id: A len,1" "q id: 7 len,9"
}

@test "NaN and bad escapes become valid JSON, wherever the input is split" {
    printf '%s' '{"v":-inf,"traceEvents":[{"name":"a\q\n","args":{"x":NaN,"y":"\n"}},' "$METRIC]}" >in.json
    warns "is not JSON" convert <in.json
    is '{"v":"-inf","traceEvents":[{"name":"a\\q\\n","args":{"x":"NaN","y":"\n"}},'"$MEM,$CPU]}" < <(cat out && echo)
    dd if=in.json bs=1 status=none | trace2counters -q | cmp converted
}
