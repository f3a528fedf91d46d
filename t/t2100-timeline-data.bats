#!/usr/bin/env bats
# The samples inside an SVG that was drawn from events, and the static flame chart.
load helpers
load limited

# event STACK FIELDS...: one line of event text.
event() {
    printf '%s\t%s\n' "$1" "${*:2}"
}

version() {
    sed -n 's/^<metadata id="stacktools-profile" data-version="\([0-9]*\)">$/\1/p'
}

uncommented() {
    grep -v '^# '
}

# packed VERSION HEX...: an SVG whose profile is these bytes.
packed() {
    local part
    part=$(node -e 'const bytes = Buffer.from(process.argv[1].replaceAll(" ", ""), "hex");
        console.log(require("zlib").deflateSync(bytes).toString("base64"));' "${*:2}")
    echo "<svg ><metadata id=\"stacktools-profile\" data-version=\"$1\"><part>$part</part></metadata></svg>"
}

# In whole steps and without a unit: the name "a", and its one row, which weighs 3.
ROWS='00 8094ebdc03 00 01 0161 00 01 00 01 00 06'

# with_samples HEX...: an SVG with those rows and this section of samples.
with_samples() {
    local bytes=${*// /}
    bytes=${bytes// /}
    packed 2 "$ROWS" 01 "$(printf %02x $((${#bytes} / 2)))" "$bytes"
}

# Each frame's name, x, y and width.
boxes() {
    sed -n 's/^<g><title>\([^ ]*\) [^<]*<\/title><rect x="\([^"]*\)" y="\([^"]*\)" width="\([^"]*\)".*/\1 \2 \3 \4/p'
}

# A chart whose frames have 1,000 pixels.
chart() {
    flamesvg --flamechart --static --width 1020 "$@"
}

@test "only events that all have times give version 2" {
    event a time=5 weight=1 >timed
    lines 'b 2' >folded
    flamesvg timed | version | is 2
    flamesvg folded | version | is 1
    event c weight=4 | cat timed - | flamesvg >partly.svg
    version <partly.svg | is 1
    stackcollapse partly.svg | is 'a 1' 'c 4'
    flamesvg timed folded >mixed.svg
    version <mixed.svg | is 1
    stackcollapse mixed.svg | is 'a 1' 'b 2'
    fails 'needs samples with times' stackcollapse --time +0,+1 mixed.svg
}

@test "a recording comes back as the same events and the same profile" {
    stackcollapse -q --events "$FIXTURES/recorded/fp.data.gz" | sed 's/ cpu=[0-9]*//' >events
    flamesvg events >graph.svg
    stackcollapse --events graph.svg | uncommented | cmp - events
    stackcollapse graph.svg | uncommented | cmp - <(stackcollapse events)
    # From the first sample to the middle one, which lies exactly on the end.
    window=$(grep -o ' time=[0-9]*' events | cut -d= -f2 |
        awk '{ time[NR] = $1 } END { printf "+0,+%.9f", (time[int(NR / 2)] - time[1]) / 1e9 }')
    stackcollapse --time "$window" events >wanted
    stackcollapse --time "$window" graph.svg | uncommented | cmp - wanted
    [ "$(weight <wanted)" -lt "$(stackcollapse events | weight)" ]
}

@test "every field comes back exactly, in the order of time" {
    {
        echo '# unit: bytes'
        event 'a;b' event=alloc time=-9223372036854775807 pid=-1 tid=7 'comm="old name"' weight=0.000000001
        event c event=alloc time=12 pid=-1 tid=7 comm=new weight=18446744073709551000 duration=0
        event 'a;b' event=alloc time=12 pid=-1 tid=7 weight=0
        event d event=alloc time=13 comm=solo weight=2.5 duration=9223372036854775807
        event e event=alloc time=9223372036854775807 tid=0 weight=7 duration=7
    } >events
    for line in 1 6 3 5 4 2; do sed -n "${line}p" events; done >shuffled
    for shape in --inverted --reverse --flamechart; do
        flamesvg "$shape" shuffled | stackcollapse --events | cmp - events
    done
}

@test "threads that take turns keep their ids and names, however alike those are" {
    local time=0 ids
    {
        echo '# unit: bytes'
        for _ in 1 2; do
            for ids in 'pid=1 tid=2 comm=a' 'pid=1 tid=2 comm=a' 'pid=1 tid=2 comm=b' 'pid=3 tid=2 comm=b' 'pid=3 tid=258 comm=b' \
                'pid=3 tid=258' 'pid=3 tid=258 comm=b' 'tid=258 comm=c' 'pid=0 tid=258 comm=c' 'pid=1 tid=2 comm=a'; do
                event work event=alloc "time=$((++time))" "$ids" weight=1
            done
        done
    } >events
    flamesvg events | stackcollapse --events | cmp - events
}

@test "samples that cancel each other are kept" {
    { event a time=1 weight=3 && event a time=2 weight=-3 && event b time=3 weight=10; } >events
    flamesvg events | stackcollapse --events | cmp - events
    warns 'left out 1 event with a negative weight' chart events
    drawn all <out | is 13
}

@test "a negative duration counts as none" {
    event a time=1 weight=3 duration=-5 >events
    flamesvg events | stackcollapse --events | is "$(event a time=1 weight=3)"
    chart events | boxes | has 'a 10 94 1000'
}

@test "only the kind that was drawn is kept, under its name" {
    { event a event=x time=1 weight=1 && event b event=y time=2 weight=2; } >events
    flamesvg --metric y events >graph.svg
    stackcollapse --events --metric y graph.svg | is '# unit: y' "$(event b event=y time=2 weight=2)"
    fails 'choose from: y' stackcollapse --metric x graph.svg
}

@test "--time takes the share of a duration that lies within it" {
    {
        event sleep time=1000000000 weight=40 duration=4000000000
        event point time=2000000000 weight=1
        event instant time=3000000000 weight=2 duration=0
        event later time=3000000000 weight=5 duration=1000000000
    } | flamesvg >graph.svg
    stackcollapse --time +1,+2 graph.svg | is 'instant 2' 'point 1' 'sleep 10'
    stackcollapse --time 4.5, graph.svg | is 'sleep 5'
    stackcollapse --events --time +0.25,+0.5 graph.svg | is "$(event sleep time=1250000000 weight=2.5 duration=250000000)"
}

@test "many parts of samples come back whole, with any number of threads" {
    awk 'BEGIN { for (i = 0; i < 200000; i++) printf "main;f%d\ttime=%.0f tid=%d weight=%d\n", i % 9001, i * 50021 + i % 7, i % 5, 1 + i % 3 }' >events
    flamesvg -j 1 events >one.svg
    flamesvg -j 3 events | cmp - one.svg
    stackcollapse --events one.svg | cmp - events
}

@test "the bytes mean what the manual says, and unknown sections are passed over" {
    # The kind "e", origin -5, tick 10, the thread 1/2 "t", and two samples.
    local samples='0165 0b 0a 01 07 02 04 0174 02 0003 0000 0000 0204 0005'
    packed 2 "$ROWS" 7f 02 ffff 01 15 "$samples" 7e 00 | stackcollapse --events |
        is "$(event a event=e time=-5 pid=1 tid=2 comm=t weight=1)" \
            "$(event a event=e time=25 pid=1 tid=2 comm=t weight=2 duration=40)"
    packed 2 "$ROWS" | stackcollapse | is 'a 3'
    packed 3 "$ROWS" | fails 'a newer stacktools reads it' stackcollapse
}

@test "damaged samples are refused" {
    local head='00 00 01 01 00000000' sound='01 00 00 00 06 00' columns rest
    with_samples "$head" "$sound" | stackcollapse | is 'a 3'
    # No samples, a first distance, no such row, no such thread, another sum, too short, too long.
    for columns in 00 '01 01 00 00 06 00' '01 00 01 00 06 00' '01 00 00 01 06 00' '01 00 00 00 04 00' \
        '01 00 00 00 06' "$sound 00"; do
        with_samples "$head" "$columns" | fails 'damaged or cut short' stackcollapse
        diff /dev/null out
    done
    with_samples 00 00 00 01 00000000 "$sound" | fails damaged stackcollapse # a tick of 0
    with_samples "$head" 02 00 ffffffffffffffffff01 0000 0000 0204 0000 | fails damaged stackcollapse
    # A section that is cut short, a second one of samples, and no such name of a thread.
    for rest in '7f 05 00' "01 0e $head $sound" '02 02 00 01'; do
        packed 2 "$ROWS" 01 0e "$head" "$sound" "$rest" | fails damaged stackcollapse
    done
    packed 1 "$ROWS" 01 0e "$head" "$sound" | fails damaged stackcollapse
}

@test "more samples or threads than memory holds are refused" {
    needs_memory_limit
    with_samples 00 00 01 01 00000000 ffffffff03 | fails 'more than the limit' limited stackcollapse
    with_samples 00 00 01 ffffffff03 | fails 'more than the limit' limited stackcollapse
}

@test "a chart from events has real time, and a band for each thread" {
    {
        echo '# unit: ms'
        event 'main;work' time=5000000000 tid=1 comm=app weight=100
        event 'main;rest' time=5120000000 tid=1 comm=app weight=100
        event main time=5100000000 tid=2 'comm=<io>' weight=300
        event 'main;work' time=5900000000 tid=1 comm=app weight=100
    } | chart >chart.svg
    boxes <chart.svg | is 'all 10 158 1000' 'main 10 110 220' 'work 10 94 100' 'rest 130 94 100' \
        'main 910 110 100' 'work 910 94 100' 'main 110 142 300'
    titles <chart.svg | has 'main (200 ms, 33.33%) from 0 s to 0.22 s'
    for text in '>app 1<' '>&lt;io&gt; 2<' '>Time since the first sample<' '<text x="213" y="70.2">200 ms<'; do
        has "$text" <chart.svg
    done
}

@test "a counted sample lasts for its thread's median interval" {
    for time in 0 100 200 900; do event a time=$time weight=1; done >events
    chart events | boxes | is 'all 10 110 1000' 'a 10 94 300' 'a 910 94 100'
    event a time=7 weight=1 | chart | boxes | is 'all 10 110 1000' 'a 10 94 1000'
    warns '--total is ignored' chart --total 9 events
}

@test "a frame is the union of the spans that have it" {
    {
        event 'outer;inner' time=100 weight=200 duration=200
        event outer time=0 weight=600 duration=1000
        event 'outer;inner' time=500 weight=200 duration=200
    } >events
    chart --inverted events | boxes | is 'all 10 78 1000' 'outer 10 110 1000' 'inner 110 126 200' 'inner 510 126 200'
    chart events | drawn outer | is 1000
    chart --reverse --inverted events | boxes | has 'outer 510 126 200'
}

@test "a chart from folded text says that its axis is weight, and its frames lie as in a graph" {
    lines 'a;b 30' 'c 10' >folded
    chart folded | has "Weight in the input's order, not time"
    chart folded | boxes | cmp - <(flamesvg --static --width 1020 folded | boxes)
    flamesvg --static folded | lacks static-ruler
}
