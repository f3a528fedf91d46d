#!/usr/bin/env bats
# Java Flight Recorder files. In both fixtures App.outer calls heavy and light, and the right
# answers are those of `jfr print`.
#   jdk17.jfr.gz        OpenJDK 17, with only jdk.ExecutionSample: 69 in heavy and 30 in light
#   async-profiler.jfr  async-profiler 4.5: 150 and 51, and 2 in the compiler
load helpers

ASYNC=$FIXTURES/inputs/jfr/async-profiler.jfr
JDK=$FIXTURES/inputs/jfr/jdk17.jfr.gz

made() {
    python3 "$PROGRAMS/make-jfr.py" "$@"
}

# folded_by_jfr EVENT FIELD: folds the events in ./printed.json, which weigh that field, or else 1.
folded_by_jfr() {
    python3 - "$@" <<'END' | LC_ALL=C sort
import collections, decimal, json, sys
sums = collections.Counter()
for event in json.load(open("printed.json"))["recording"]["events"]:
    if event["type"] != sys.argv[1]:
        continue
    values = event["values"]
    trace = values["stackTrace"] or {"frames": [], "truncated": False}
    names = ["[truncated]"] * trace["truncated"]
    for frame in reversed(trace["frames"]):
        name = frame["method"]["type"]["name"].replace("/", ".") + "." + frame["method"]["name"]
        # jfr print garbles a letter that the JVM writes as a surrogate pair.
        name = name.replace("\ufffd\ufffd", "\U0001d49c")
        names.append(name + ":%d" % frame["lineNumber"] * (frame["lineNumber"] > 0))
    weight = values.get(sys.argv[2], 1)
    if isinstance(weight, str):
        weight = int(decimal.Decimal(weight[2:-1]) * 10**9)
    sums[";".join(names) or "[unknown]"] += weight
for stack, weight in sums.items():
    if weight:
        print(stack, weight)
END
}

agrees_with_jfr() {
    folded_by_jfr "$@" >wanted
    [ -s wanted ]
    stackcollapse -q --strict --no-comm --srcline --metric "$1" live.jfr | grep -v '^# \| 0$' | LC_ALL=C sort | diff wanted -
}

@test "the JDK's and async-profiler's samples have their threads, lines and frame types" {
    quietly stackcollapse "$JDK" | is "# unit: samples" "main;App.main;App.outer;App.heavy 69" "main;App.main;App.outer;App.light 30"
    stackcollapse --tid --jit --srcline "$JDK" | has "main-?/23977;App.main_[0]:18;App.outer_[0]:14;App.heavy_[j]:8 67"
    stackcollapse --events "$JDK" | has "time=1798195258386853520 tid=23977 comm=main weight=1 state=STATE_RUNNABLE"
    quietly stackcollapse --jit "$ASYNC" >async
    weight heavy <async | is 150
    weight light <async | is 51
    has ";App.main_[0];App.outer_[1];App.heavy_[j] 67" <async
    has ";start_thread;thread_native_entry;Thread::call_run;" <async
    stackcollapse --level object "$ASYNC" | has ";libjvm.so"
}

@test "a live recording of several chunks agrees with jfr print" {
    java -XX:TieredStopAtLevel=1 "$PROGRAMS/Flight.java" live.jfr 400 &
    local pid=$!
    wait "$pid"
    grep -aoP 'FLR\x00' live.jfr | wc -l | at_least 3
    jfr -J-Dfile.encoding=UTF-8 print --json --stack-depth 64 --events ExecutionSample,ObjectAllocationSample,ThreadPark live.jfr >printed.json
    agrees_with_jfr jdk.ExecutionSample none
    agrees_with_jfr jdk.ObjectAllocationSample weight
    folded_by_jfr jdk.ThreadPark duration | weight >parked
    at_least 30000000 <parked
    stackcollapse --metric jdk.ThreadPark live.jfr | weight | near "$(cat parked)" 0.001

    warns "took jdk.ExecutionSample and left out" stackcollapse --pid live.jfr
    has "main-$pid;" <out
    stackcollapse --metric bakery.Order live.jfr >orders
    has "Flight.shift;Flight.𝒜rôme 2" <orders
    weight '^main;.truncated.;Flight.descend;' <orders | is 2
    stackcollapse --events --metric bakery.Order live.jfr | grep -c 'item="crêpe 🥞 with plenty of sugar" change=-3' | is 4
    quietly stackcollapse --events live.jfr | flamesvg | has Flight.knead
}

@test "what a thread allocated before the recording gets a warning" {
    java -Xmn8m -XX:+UseSerialGC "$PROGRAMS/LateFlight.java" late.jfr 1000
    warns "% of the bytes are on the first sample of a thread" stackcollapse late.jfr
    weight <out | at_least 1100000000
    stackcollapse -q --events late.jfr | grep comm=main | sed 1d | stackweight | weight | near 200000000 15
    quietly stackcollapse --time +0, late.jfr | weight | at_least 1
    quietly stackcollapse --count late.jfr | weight | at_least 100
}

@test "what cannot be done with Java's files is explained" {
    fails "stackcollapse --srcline FILE | stacktop" stackannotate "$JDK"
    echo '{"threadDump": {"processId": "7", "threadContainers": []}}' | fails "without -format=json" stackcollapse
}

@test "the metadata decides the layout, with plain or compressed integers and any encoding" {
    for integers in plain compressed; do
        made "$integers" >in
        stackcollapse -q --srcline in | is "# unit: samples" "a.B.α𝒜:9;ét:5;pooled 3"
        stackcollapse --metric jdk.FileRead in | is "# unit: ns" "a.B.α𝒜;ét;pooled 25000000"
        stackcollapse --metric profiler.WallClockSample in | weight | is 5
    done
    warns "merges equal samples" stackcollapse --count --metric profiler.WallClockSample in
}

@test "events come in the order of time, and --time counts from the earliest" {
    made plain >in
    stackcollapse --events in | grep -o 'time=[0-9]*' | is time=2000000000 time=3000000000 time=4000000000
    stackcollapse -q --time +0.5,+2.5 in | weight | is 2
}

@test "execution samples are the default even if the first chunk has none" {
    made plain idle >first
    warns "took profiler.WallClockSample" stackcollapse first
    made plain | cat first - >in
    warns "took jdk.ExecutionSample" stackcollapse in
    weight <out | is 3
}

@test "joined files add up, and damage is reported" {
    zcat "$JDK" | cat "$ASYNC" - "$ASYNC" >joined
    quietly stackcollapse <joined | weight heavy | is 369
    head -c -100 joined >in
    warns "byte 122431: the JFR file is cut short" stackcollapse in
    weight heavy <out | is 219
    fails "cut short" stackcollapse --strict in
    head -c 9000 "$ASYNC" >in
    fails "byte 0: the JFR file is cut short" stackcollapse in
    echo more | cat "$ASYNC" - >in
    warns "byte 14737: no JFR chunk starts here" stackcollapse in
    { head -c 68 "$ASYNC" && printf '\0' && tail -c +70 "$ASYNC" && cat "$ASYNC"; } >in
    warns "byte 68: a record has an impossible size, so its chunk is left out" stackcollapse in
    weight heavy <out | is 150
    made plain dangling >in
    warns "lacks 3 of the stacks" stackcollapse in
    is "# unit: samples" "[unknown] 3" <out
}

@test "--merge-tiers and the java palette know async-profiler's marks" {
    lines "a_[0];b_[1] 1" "a_[1];b_[j] 2" "a_[0]:7;c[0] 4" >in
    stackcollapse --merge-tiers in | is "a_[j]:7;c[0] 4" "a_[j];b_[j] 3"
    stackcollapse --jit --merge-tiers --no-comm "$ASYNC" | has "App.main_[j];App.outer_[j];App.heavy_[j] 150"
    for pair in 0:blue 1:purple; do
        echo "bake_[${pair%:*}] 1" >in
        flamesvg --colors "${pair#*:}" in | grep -o '<title>bake.*fill="rgb[^"]*"' >wanted
        flamesvg --colors java in | has "$(cat wanted)"
    done
}
