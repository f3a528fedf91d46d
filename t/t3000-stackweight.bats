#!/usr/bin/env bats
load helpers

# capture FILE OPTION...
capture() {
    stackcollapse -q --events "$FIXTURES/$1" | stackweight "${@:2}"
}

# Events, written with | for the tab.
events() {
    lines "$@" | tr '|' '\t'
}

@test "--by does exact arithmetic" {
    while IFS=: read -r expression want; do events 'f|n=3 size=0x10 a.b=-2 odd-name=1' | stackweight --by "$expression" | is "f $want"; done <<'END'
n * size:48
1 + 2 * n - -1:8
(1 + 2) * n % 5:4
n / 8 / 2:0.1875
a.b * 1e-3 + `odd-name`:0.998
18446744073709551615 / n * n:18446744073709551615
(n > 2) + !n:1
END
}

@test "--where compares numbers and strings, and matches patterns" {
    events 'a|event=read ret=10' 'b|event=write ret=9' 'c|event="say \"hi\"" ret=-1' >in
    while IFS=: read -r condition want; do stackweight --where "$condition" in | cut -c1 | xargs | is "$want"; done <<'END'
ret > 9:a
ret > "9" || ret == -1:c
ret > 0 && event ~ "^wr\w+":b
!(event == 'read') && event !~ "y":b
event == "say \"hi\"":c
event < "s" || ret <= 0:a c
END
}

@test "--root and --leaf add frames" {
    events 'f|comm="a;b" fd=3' 'f|comm=c' | stackweight --root comm --leaf fd --no-diff | is "a:b;f;3 1" "c;f;[no fd] 1"
}

@test "the unit is stated, implied or passed on, but never stale" {
    lines "# unit: ns" "a 1500" >in
    stackweight in | is "# unit: ns" "a 1500"
    stackweight --by 'weight / 1000' in | is "a 1.5"
    stackweight --by 'weight / 1000' --unit us in | is "# unit: us" "a 1.5"
}

@test "events that cannot be weighed are counted" {
    events 'a|n=1 d=1' 'b|d=1' 'c|n=x d=1' 'd|n=1 d=0' 'e|n=1 d=0' >in
    warns "in:2: left out 1 event without the field n" stackweight --by 'n / d' in
    has "in:3: left out 1 event with no number in n" <err
    has "in:4: left out 2 events for a division by zero" <err
    fails "without the field n" stackweight --strict --by n in
    fails "overflows" stackweight --by 'n * 1e19 * 2' in
}

@test "mistakes get their cure" {
    events 'a|n=1 size=2' >in
    fails "no event has the field sise (a string needs quotes); the fields are: n, size" stackweight --by sise in
    misused $'column 5: expected a number, a field, a string or (\n  n * * 2\n      ^' stackweight --by 'n * * 2' in
    misused "equality is ==" stackweight --where 'n = 1' in
    misused "missing closing parenthesis" stackweight --where 'n ~ "("' in
    misused "do not go together" stackweight --wall --off-cpu
    fails "no event passes --where" stackweight --where 'n > 1' in
    fails "run: stackcollapse --events" stackweight --off-cpu "$FIXTURES/off-cs.txt.gz"
    lines "a 1" | fails "stackcollapse --events" stackweight --by ret
}

@test "--list shows events, fields, counts and examples" {
    capture malloc-uprobe-dwarf.txt.gz --list | tr -s ' ' >list
    has "probe_libc:malloc 52" <list
    has " size 52 1048576" <list
}

@test "bytes moved, written to disk and allocated" {
    capture io-rw-dwarf.txt.gz -q --by ret --where 'ret > 0' >folded
    for answer in big_write=2097152 small_write=320 short_read=320 bad_=0; do weight "${answer%=*}" <folded | is "${answer#*=}"; done
    capture io-block.txt.gz --by bytes --where 'event ~ "issue" && rwbs ~ "W"' | weight | is 2105344
    capture io-block.txt.gz --by 'nr_sector * 512' --where 'event ~ "bio_queue" && rwbs == "WS"' | weight | is 2101248
    capture malloc-uprobe-dwarf.txt.gz -q --by 'n * size' | weight leak | is 10000
}

@test "--off-cpu finds the sleeps, and keeps preemption apart" {
    capture off-cs.txt.gz --off-cpu >folded
    head -n 1 folded | is "# unit: ns"
    weight crypto_init <folded | near 200300000 1
    grep -v -e crypto_init -e preempted folded | weight | near 42500000 1
    weight 'preempted\\] ' <folded | near 5900000 1
    capture off-sched-dwarf.txt.gz --off-cpu | weight crypto_init | near 200400000 1
    quietly capture off-threads.txt --off-cpu --root tid >out
    for tid in 13522 13524 13525; do weight "^$tid;" <out | near 200000000 1; done
}

@test "--off-cpu works from sched_switch alone, given both sides" {
    events 'a;sleep|event=sched:sched_switch time=10 tid=1 prev_pid=1 prev_state=S next_pid=2' \
        'b;spin|event=sched:sched_switch time=30 tid=2 prev_pid=2 prev_state=R+ next_pid=0' \
        'idle|event=sched:sched_switch time=100 tid=0 prev_pid=0 prev_state=R next_pid=1' \
        'a;exit|event=sched:sched_switch time=105 tid=1 prev_pid=1 prev_state=Z next_pid=2' |
        quietly stackweight --off-cpu | is "# unit: ns" "a;sleep 90" "b;spin;[preempted] 75"
    stackcollapse --events "$FIXTURES/off-sched-dwarf.txt.gz" | grep -v event=switch- | fails "--switch-events" stackweight --off-cpu
}

@test "a recording that cannot answer gets the flags it needed" {
    fails "switch records but no stacks" capture off-useronly-nostacks.txt.gz --off-cpu
    fails "--switch-events" capture cpu-header.txt.gz --off-cpu
    warns "no cpu-clock samples" capture off-cs.txt.gz --wall
}

@test "--wall tells time on and off the CPU apart" {
    capture wall.txt.gz --wall >folded
    weight 'login.*off-cpu' <folded | near 203200000 1
    weight 'tick.*off-cpu' <folded | near 42800000 1
    weight preempted <folded | near 36900000 1
    grep -v '\] [0-9]*$' folded | weight | is 200000000
    flamesvg folded | grep -F '<title>[off-cpu]' | has 'rgb(127,178,240)'
}

@test "--between pairs by thread or key, and sees both events' fields" {
    events 'a|event=in time=0 tid=1 id=0x7 fd=3' 'b|event=in time=5 tid=2 id=8 fd=4' 'x|event=out time=20 tid=2 id=7 ret=0' \
        'x|event=out time=50 tid=1 id=8 ret=1' 'c|event=in time=60 tid=1 id=9' >in
    warns "1 unpaired start and 0 unpaired ends" stackweight --between in,out in
    is "# unit: ns" "a 50" "b 15" <out
    stackweight -q --between in,out --key id in | is "# unit: ns" "a 20" "b 45"
    stackweight -q --between in,out --where 'fd == 3 && ret == 1' --by 'duration / 10' in | is "a 5"
    fails "no event is called gone (its events: in, out)" stackweight --between in,gone in
}

@test "--live finds leaks, and --peak what was held at the top" {
    events 'a|event=get p=1 n=10' 'b|event=get p=2 n=100' '|event=put p=2' '|event=put p=0' 'c|event=get p=2 n=30' \
        'a|event=more p=3 n=5' >in
    quietly stackweight --live 'get|more,put' --key p --by n in | is "a 15" "c 30"
    stackweight --live get,put --key p --by n --peak in | is "a 10" "b 100"
    events '|event=put p=9' | warns "1 unpaired release" stackweight --live get,put --key p in -
    misused "--live needs --key" stackweight --live get,put
}

@test "keys that are hexadecimal without 0x stay apart" {
    events 'a|event=get p=0e12' 'b|event=get p=0e34' 'c|event=get p=01e2' 'd|event=get p=0100' \
        'e|event=get p=0x1e' '|event=put p=30' | quietly stackweight --live get,put --key p | is "a 1" "b 1" "c 1" "d 1"
}

@test "--unit does not pass one unit off as another" {
    fails "the weights are in ns" capture off-cs.txt.gz --off-cpu --unit ms
    lines "# unit: ns" "a 1000" >in
    fails "the weights are in ns" stackweight --unit us in
    stackweight --by 'weight / 1000' --unit us in | is "# unit: us" "a 1"
    stackweight --unit ticks in | is "# unit: ticks" "a 1000"
}

@test "sleeps without a sample are counted, and those from before the recording explained" {
    events 'app;nap|event=cs time=1 tid=7' '|event=switch-out time=1 tid=7' '|event=switch-in time=3 tid=7' \
        '|event=switch-out time=4 tid=7 comm=app' '|event=switch-in time=9 tid=7' | warns "1 of 2 sleeps have no sample" stackweight --off-cpu
    is "# unit: ns" "app;[unknown] 5" "app;nap 2" <out
    events '|event=switch-in time=3 tid=7' | fails "asleep already" stackweight --off-cpu
}

@test "adding up the periods of different events is pointed out" {
    events 'a|event=cpu-clock weight=1000' 'b|event=cs weight=1' >in
    warns "such as cpu-clock and cs" stackweight in
    quietly stackweight --root event in
    events 'a|event=read weight=1' 'b|event=write weight=1' | quietly stackweight
    events 'a|event=cpu_core/cycles/P weight=5' 'b|event=cpu_atom/cycles/P weight=7' | quietly stackweight
}

@test "an empty result names its own cause" {
    events 'a|s=text' | fails "every event was left out" stackweight --by s
    events 'a|event=A p=1 n=9' 'b|event=A p=2 n=1' '|event=F p=1' |
        fails "and passes --where was released" stackweight --live A,F --key p --where 'n > 5'
}

@test "a loss that --strict turns into an error names that option" {
    printf 'a\tx=1\nb\ty=1\n' >in
    fails "left out 1 event without the field x" stackweight --strict --by x in
    has "(--strict makes this an error)" <err
    warns "left out 1 event" stackweight --by x in
    lacks --strict <err
}
