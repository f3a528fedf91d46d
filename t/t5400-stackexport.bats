#!/usr/bin/env bats
# stackexport, read back by stackcollapse, by go tool pprof, and against speedscope's schema.
load helpers

pprof() {
    GOCACHE=${GOCACHE:-$BATS_RUN_TMPDIR/go} go tool pprof "$@"
}

fits_schema() {
    NODE_PATH=$TOP/t/node_modules node -e '
        const Ajv = require("ajv");
        const fits = new Ajv().compile(require("speedscope/dist/release/file-format-schema.json"));
        if (!fits(JSON.parse(fs.readFileSync(0, "utf8")))) throw JSON.stringify(fits.errors);'
}

# json EXPRESSION: prints a line for each element, where d is the JSON on standard input.
json() {
    node -e "const d = JSON.parse(fs.readFileSync(0, 'utf8')); console.log(($1).join('\n'))"
}

stacks() {
    stackcollapse "$@" | grep -v '^# '
}

# Two threads. The first runs for 3 ms with some jitter, and again after a pause.
make_events() {
    printf '%s\tevent=cpu-clock pid=7 %s weight=1000000\n' \
        'app;main;parse' 'time=5000000000 tid=7 cpu=0 comm=app route=/a' \
        'pool;run' 'time=5000500001 tid=8 cpu=1 comm=pool route="/b c"' \
        'app;main;parse' 'time=5001000300 tid=7 cpu=0 comm=app route=/a' \
        'app;main;save' 'time=5001999000 tid=7 cpu=1 comm=app' \
        'app;main' 'time=5010000000 tid=7 cpu=1 comm=app' >events
}

@test "a real recording comes back from each format, as folded text and as events" {
    stackcollapse --unit ns "$FIXTURES/demo.perf.txt.gz" >folded
    stackcollapse --events "$FIXTURES/demo.perf.txt.gz" >events
    grep -v '^# ' folded >want
    for format in pprof speedscope chrome; do
        for input in folded events; do
            stackexport --to "$format" "$input" -o exported
            stacks exported | cmp want
            if [ "$format" = speedscope ]; then fits_schema <exported; fi
        done
    done
}

@test "go tool pprof sees weights, units and labels" {
    make_events
    quietly stackexport --to pprof events -o cpu.pb.gz
    gzip -t cpu.pb.gz
    quietly pprof -top -unit=ms cpu.pb.gz >top
    has "Type: cpu" <top
    awk '$1 ~ /ms$/ { print $NF, $1, $4 }' top | sort | is "main 1ms 4ms" "parse 2ms 2ms" "run 1ms 1ms" "save 1ms 1ms"
    pprof -top -unit=ms -tagfocus=tid=8 cpu.pb.gz | has "accounting for 1ms"
    pprof -top -unit=ms -tagfocus=comm=app cpu.pb.gz | has "accounting for 4ms"
    pprof -top -unit=ms '-tagfocus=route=/b c' cpu.pb.gz | has "accounting for 1ms"
    pprof -raw cpu.pb.gz | has "cpu:[0"
    stackcollapse --events cpu.pb.gz | grep parse | has "route=/a"
}

@test "files and lines come from --srcline names and from locations" {
    lines 'db:main:5432;ns::f:a.cc:12;g:app://x/b.js:3 5' >folded
    printf 'main;h\tweight=2 at_file=/src/h.c at_line=9\n' >events
    stackexport --to pprof folded events -o p.gz
    pprof -raw p.gz >raw
    has " ns::f a.cc:12" <raw
    has " g app://x/b.js:3" <raw
    has " h /src/h.c:9" <raw
    lacks at_file <raw
    stacks p.gz | is "db:main:5432;ns::f;g 5" "main;h 2"
    for format in pprof speedscope; do
        stackexport --to "$format" folded | stacks --srcline --full-paths | cmp folded
    done
}

@test "spans have real times and threads, and jitter does not cut them" {
    make_events
    quietly stackexport --to chrome events -o trace.json
    json 'd.traceEvents.map(e => [e.pid, e.tid, e.ph, e.ts, e.args?.name ?? e.name].join(" ").trim())' <trace.json | is \
        "7 7 M 0 app" "7 7 B 5000000 main" "7 7 B 5000000 parse" "7 7 E 5002000" "7 7 B 5002000 save" \
        "7 7 E 5003000" "7 7 E 5003000" "7 7 B 5010000 main" "7 7 E 5011000" \
        "7 8 M 0 pool" "7 8 B 5000500.001 run" "7 8 E 5001500.001"
    quietly stackexport --to speedscope events -o scope.json
    json 'd.profiles.map(p => [p.name, p.unit, p.startValue, p.events[0].at, p.endValue].join(" "))' <scope.json | is \
        "app (pid 7, tid 7) nanoseconds 5000000000 5000000000 5011000000" \
        "pool (pid 7, tid 8) nanoseconds 5000000000 5000500001 5001500001"
}

@test "a thread with a space in its name comes back as the same root" {
    printf 'Web_Content;a\tevent=cpu-clock time=5 tid=2 comm="Web Content" weight=5\n' |
        stackexport --to chrome | stacks | is "Web_Content;a 5"
}

@test "samples that overlap keep their weights, with a warning" {
    printf '# unit: ms\na\ttime=0 weight=9\nb\ttime=1000000 weight=1.5\n' >events
    for format in chrome speedscope; do
        warns "up to 8.00 ms late" stackexport --to "$format" events
        stacks out | is "a 9000000" "b 1500000"
    done
}

@test "timed weights that are not time stay exact" {
    printf 'app;%s\tevent=alloc tid=3 comm=app %s\n' 'a;b' 'time=2500 weight=4096' a 'time=1000 weight=0.5' >events
    warns "each sample is an instant" stackexport --to chrome events
    json 'd.traceEvents.filter(e => e.ph == "i").map(e => [e.ts, e.args.stack, e.args.weight].join(" "))' <out |
        is "1 app;a 0.5" "2.5 app;a;b 4096"
    stacks out | is "app;a 0.5" "app;a;b 4096"
    quietly stackexport --to speedscope events -o scope.json
    fits_schema <scope.json
    stacks scope.json | is "app;a 0.5" "app;a;b 4096"
}

@test "fractions are scaled with a message, which --strict makes fatal" {
    lines "# unit: bytes" "a 1.25" "b 3" >bytes
    lines "# unit: ms" "a 1.25" >ms
    warns "multiplied by 100, and their unit is bytes/100" stackexport --to pprof bytes
    stacks out | is "a 125" "b 300"
    warns "multiplied by 1000, and their unit is microseconds" stackexport --to pprof ms
    stacks out | is "a 1250"
    warns "multiplied by 100" stackexport --to chrome bytes
    stacks out | is "a 125" "b 300"
    quietly stackexport --to chrome ms | stacks | is "a 1250000"
    fails "only whole numbers" stackexport --strict --to pprof bytes
    lines "a 3" | warns "a weight of 1 lasts 1 ns" stackexport --to chrome
}

@test "what a format cannot hold is refused or reported" {
    for format in pprof speedscope chrome; do
        lines "a 1 2" | fails "this is a diff" stackexport --to "$format"
        lines "a 1 2" | stackexport -q --no-diff --to "$format" | stacks | is "a 1 2"
    done
    lines "a -2" "b 9223372036854775805" >wide
    stackexport --to pprof wide | stacks | cmp wide
    lines "c 1" | fails "pprof's limit" stackexport --to pprof wide -
    lines "b 9223372036854775805" | fails "more than a trace can hold" stackexport --to chrome
    lines "b 9223372036854775805" | warns "rounds above 2^53" stackexport --to speedscope
    make_events
    for format in speedscope chrome; do
        fails "negative weight" stackexport --to "$format" wide
        printf 'a\xff 1\n' | warns "U+FFFD in 1 name" stackexport --to "$format"
        lines "a 1" | warns "1 of 6 samples have none" stackexport --to "$format" events -
    done
}

@test "--to is needed, and pprof is not written to a terminal" {
    misused "say which format" stackexport
    misused "pprof, speedscope or chrome" stackexport --to svg
    lines "a 1" >folded
    run -1 script -qec "stackexport --to pprof folded" /dev/null </dev/null
    has "the output is a terminal" <<<"$output"
}
