# shellcheck shell=bash
make_trace_json() {
    awk -v megabytes=200 -f "$PROGRAMS/make-trace.awk" >"$1"
}

make_large_pprof() {
    go run "$PROGRAMS/gopprof.go" 60000
    mv heap.pprof "$1"
}

need trace.json large.pprof
BEFORE_EACH='cp trace.json copy.json && sync copy.json' compare "Converting counters in place" trace.json \
    'trace2counters -i copy.json' 'postprocess_trace.py copy.json' 'trace2counters trace.json -o copy.json' \
    'trace2counters trace.json' 'cat trace.json | trace2counters' 'dd if=trace.json of=copy.json bs=1M conv=fsync'
compare "Collapsing a trace" trace.json 'stackcollapse trace.json' 'wc -l trace.json'
compare "Collapsing pprof" large.pprof 'stackcollapse large.pprof' 'go tool pprof -traces large.pprof'
