#!/usr/bin/env bats
# Event text as the input of the tools that draw, rank, compare and reshape.
load helpers

# event STACK FIELDS...: one line of event text.
event() {
    printf '%s\t%s\n' "$1" "${*:2}"
}

# The profile that flamesvg embeds, as folded text.
graph() {
    flamesvg "$@" | stackcollapse | sed '/^# period:/d'
}

@test "the tools give events the weights of the folded way" {
    for name in cpu-dwarf cpu-cxx cpu-nocallchain wall; do
        stackcollapse -q --events "$FIXTURES/$name.txt.gz" >events
        stackcollapse -q "$FIXTURES/$name.txt.gz" >folded
        graph -q events | grep -v '^# ' | diff folded -
        stacktop -q --tsv events | diff <(stacktop --tsv folded) -
        stackdiff -q events events | grep -v '^# ' | diff <(stackdiff folded folded) -
    done
}

@test "the unit is the comment, else ns for clocks, else the event's name" {
    event 'a;b' event=cpu-clock:u weight=2000000 | graph | is '# unit: ns' 'a;b 2000000'
    event 'a;b' event=cycles:P weight=7 | graph | is '# unit: cycles' 'a;b 7'
    event 'a;b' event=cpu-clock weight=1 | graph | is '# unit: samples' 'a;b 1'
    event 'a;b' weight=7 | graph | is 'a;b 7'
    { lines '# unit: bytes' && event 'a;b' event=cpu-clock weight=7; } >stated
    graph stated | is '# unit: bytes' 'a;b 7'
    event 'a;b' event=cpu-clock weight=7 >implied
    fails 'implied: the unit is ns here, but bytes elsewhere' flamesvg stated implied
    fails 'the unit is bytes here, but ns elsewhere' stackdiff implied stated
}

@test "the first kind with a stack is taken, unless --metric chooses" {
    { event '' event=switch-in weight=9 && event a event=cycles weight=5 && event b event=faults weight=2; } >in
    warns 'took cycles and left out faults' flamesvg in
    graph -q in | is '# unit: cycles' 'a 5'
    quietly graph --metric faults in | is '# unit: faults' 'b 2'
    quietly stackdiff --metric faults in in | tail -n 1 | is 'b 2 2'
    fails 'choose from: cycles, faults' stacktop --metric other in
    lines 'b 1' >folded
    fails 'leave out --metric' stacktop --metric faults folded
    stackdiff --metric faults folded in | tail -n 1 | is 'b 1 2'
}

@test "events without a weight get the hint, and a few are damage" {
    event 'a;b' bytes=1 >in
    fails 'run: stackweight --by FIELD in | stacktop' stacktop in
    fails 'run: stackweight --by FIELD in | stacktop' stacktop --strict in
    fails 'run: stackweight --by FIELD in | stackreverse' stackreverse in
    event 'a;c' weight=3 >>in
    warns 'in:1: the event has no weight field' graph in
    is 'a;c 3' <out
    event '' event=switch-in | fails 'none of these events has one' flamesvg
}

@test "a diff of events has the unit and two periods" {
    { event a event=cpu-clock weight=100 && event a event=cpu-clock weight=300; } >old
    event a event=cpu-clock weight=50 >new
    stackdiff old new | is '# unit: ns' '# period: 200 50' 'a 400 50'
    { lines '# period: 10' && cat new; } >stated
    event a event=cpu-clock weight=50 samples=2 >summed
    stackdiff stated summed | is '# unit: ns' '# period: 10 25' 'a 50 50'
}

@test "stray events in folded text are skipped, and folded lines count among events" {
    { event 'x;y' weight=9 && lines 'a;b 1' 'a;c 2'; } >folded
    warns 'folded:1: the line is an event' stackreverse folded
    is 'b;a 1' 'c;a 2' <out
    { lines 'a;b 1' && event 'a;b' event=cycles weight=2 && event 'a;c' event=cycles weight=4; } >events
    quietly graph events | is '# unit: cycles' 'a;b 3' 'a;c 4'
    { head -n 1 events && sleep 0.3 && tail -n +2 events; } | quietly stackreverse | head -n 1 | is $'b;a\tweight=1'
    lines 'a;c 10' >plain
    graph plain events | is '# unit: cycles' 'a;b 3' 'a;c 14'
    fails 'another input is folded text' stackfilter plain events
    fails 'another input is folded text' stackfilter events plain
    for tool in flamesvg stackreverse; do fails 'never a diff' "$tool" --diff events; done
}

@test "filters leave fields, comments and records without a stack as they are" {
    local fields='z=0x10  weight=1.50 comm="a \"b\"" time=007'
    { lines '# unit: ns' '# period: 5' '# a note' && event 'a;b' "$fields" && event '' 'event=mark x=1'; } >in
    quietly stackfilter in | cmp in
    quietly stackreverse in | diff <(sed 's/^a;b/b;a/' in) -
    { event a weight=1 && event a 'x="open'; } | warns ':2: the fields are not' stackreverse
}

@test "each step does to events what it does to folded text" {
    stackcollapse --events "$FIXTURES/cpu-cxx.txt.gz" >events
    stackweight events >folded
    for steps in '--keep ^rec' '--drop ^rec' '--focus ^main' '--hide ^_' '--hide .' '--prune ^main' \
        '--rename s/a/aa/g --drop aain;' --no-recursion '--shorten --max-depth 4'; do
        read -ra words <<<"$steps"
        stackfilter "${words[@]}" events | stackweight | diff <(stackfilter "${words[@]}" folded) -
    done
    fails 'no stacks are left' stackfilter --keep absent events
    fails 'run: stackweight FILE | stackfilter --min-percent' stackfilter --min-percent 1 events
}

@test "time off the CPU is the same whether it is filtered before or after it is weighed" {
    for name in off-cs wall; do
        stackcollapse --events "$FIXTURES/$name.txt.gz" >events
        stackweight -q --off-cpu events >folded
        for step in --keep --drop; do
            stackfilter "$step" nanosleep events | stackweight -q --off-cpu | diff <(stackfilter "$step" nanosleep folded) -
        done
    done
    { event a event=sched:sched_switch tid=1 weight=1 && event b event=sched:sched_switch tid=2 weight=1; } >scheduler
    warns 'run stackweight --off-cpu first' stackfilter --drop a scheduler
}

@test "filters pass an event on while the input stays open" {
    mkfifo to from
    for tool in stackfilter stackreverse; do
        "$tool" <to >from &
        exec 7>to 8<from
        event a weight=1 >&7
        read -r -t 20 line <&8
        exec 7>&- 8<&-
        wait $!
        [ "$line" = $'a\tweight=1' ]
    done
}

@test "filters refuse to append events to their own input" {
    event 'a;b' weight=1 | tee kept >in
    for tool in stackfilter stackreverse; do
        fails 'the input is also the output' sh -c "$tool in >>in"
        cmp kept in
    done
    stackreverse in -o in
    is $'b;a\tweight=1' <in
}

@test "a flame chart has each thread's events together, by time" {
    {
        event late tid=1 time=50 weight=0.5
        event second tid=2 time=30 weight=2 duration=9
        event early tid=1 time=20 weight=18446744073709551000
        event first tid=2 time=-10 weight=4 duration=4
    } >in
    flamesvg --flamechart in | stackcollapse --no-merge | grep -v '^# ' |
        is 'first 4' 'second 2' 'early 18446744073709551000' 'late 0.5'
    { event b weight=1 && event a weight=2 && event b weight=3; } | flamesvg --flamechart |
        stackcollapse --no-merge | grep -v '^# ' | is 'b 1' 'a 2' 'b 3'
}
