#!/usr/bin/env bats
# stackcollapse on the text of perf script.
load helpers

HEADER='kiln  4100/4101  [001]   812.000001:       1000 cycles:u: '

# The frame that a symbol becomes.
named() {
    sample "$HEADER" "$1+0x8 (${2:-/bin/kiln})" | stackcollapse --no-comm "${@:3}" | sed '/^# /d; s/ 1000$//'
}

timed() {
    for second in 10 11 12 13; do sample "k  4100    $second.000000:          1 cycles: " "at$second+0x1 (/k)"; done
}

@test "a real recording gives its known answer" {
    quietly stackcollapse "$FIXTURES/cpu-header.txt.gz" >folded
    weight <folded | is 380761520
    weight butter <folded | near 190000000 15
    grep -c ';butter ' folded | is 6
}

@test "other layouts of it give the same stacks" {
    stackcollapse --count --no-comm "$FIXTURES/cpu-header.txt.gz" >want
    for layout in srcline period-notime comm-tid-ip-sym ip-sym; do
        quietly stackcollapse --count --no-comm "$FIXTURES/cpu-$layout.txt.gz" | diff want -
    done
}

@test "every -F layout of a live recording gives the same stacks" {
    cc -O1 -g -fno-omit-frame-pointer -o 'a: #2 (b) 3' "$PROGRAMS/butter.c"
    for chains in -g --no-inherit; do
        record "$chains" -d --sample-cpu -e cpu-clock:u './a: #2 (b) 3' 100
        perf script | stackcollapse --count >want
        has 'a:_#2_(b)_3;' <want
        for fields in comm,tid comm,pid,tid,cpu comm,tid,time comm,tid,period comm,tid,cpu,event comm,tid,period,event \
            comm,time,period,event comm,cpu,period comm,tid,misc,time,event,addr comm,tid,time,symoff,srcline \
            comm,tid,time,event,insn; do
            echo "$chains $fields"
            perf script -F "$fields,ip,sym,dso" | stackcollapse --strict --count | diff want -
        done
        perf script --ns --header --show-mmap-events --show-task-events | stackcollapse --strict --count | diff want -
        for fields in ip tid,ip period,ip event,ip time,ip; do
            perf script -F "$fields,sym,dso" | stackcollapse --strict --count | diff <(cut -d';' -f2- want) -
        done
    done
}

@test "output is the same on any number of threads, from a file or a pipe" {
    gzip -dc "$FIXTURES/demo.perf.txt.gz" >in
    stackcollapse -j1 --no-merge in >want
    stackcollapse -j5 --no-merge in | cmp want
    dd if=in bs=1531 status=none | stackcollapse -j3 --no-merge | cmp want
}

@test "frame lines that never repeat, or that differ in one byte, keep their own names" {
    # Enough of them to outgrow the table of lines, and then to have it forgotten.
    awk -v header="$HEADER" 'BEGIN { for (i = 0; i < 250000; i++)
        printf "%s\n\t%16x f%d+0x1 (/%0200d)\n\t          4011a0 %c_caller+0x1 (/%060d)\n\n", header, i, i % 2, 0, 97 + i % 25, 0 }' >in
    stackcollapse -j3 --count in >out
    cut -d' ' -f2 out | uniq -c | is "     50 5000"
    stackcollapse -j1 --count in | cmp out
}

@test "the root frame follows --pid, --tid and --no-comm" {
    sample "$HEADER" "f+0x1 (/k)" >in
    stackcollapse --pid in | is "kiln-4100;f 1000"
    stackcollapse --tid in | is "kiln-4100/4101;f 1000"
    stackcollapse --no-comm --count --unit hits in | is "# unit: hits" "f 1"
    sample "kiln  4101 cycles: " "f+0x1 (/k)" | stackcollapse --tid | is "kiln-?/4101;f 1"
}

@test "two bare numbers before the event are the thread and the period" {
    sample "oven 3 4100 250 cycles: " "f+0x1 (/k)" | stackcollapse --tid | is "oven_3-?/4100;f 250"
    sample "oven 3  4100 cycles: " "f+0x1 (/k)" | stackcollapse --tid | is "oven_3-?/4100;f 1"
    sample "# 3  4100   812.000001: cycles: " "f+0x1 (/k)" | stackcollapse | is "#_3;f 1"
}

@test "kernel and JIT frames are marked" {
    for object in '[kernel.kallsyms]' /boot/vmlinux-6.1.0 /lib/modules/x/ext4.ko.xz '[ext4]'; do
        named f "$object" --kernel | is "f_[k]"
    done
    named f /tmp/perf-12.map --all | is "f_[j]"
    named f /bin/kiln --all | is f
}

@test "Java names and arrows are tidied only in JIT maps" {
    named 'Ljava/util/A;.get(I)Ljava/lang/Object;->Ljava/util/B;.at([B)V' /tmp/perf-1.map |
        is 'java/util/A:.get;java/util/B:.at_[i]'
    named 'LazyCompile:*f /a/b.js:1' /tmp/perf-1.map | is 'LazyCompile:*f /a/b.js:1'
    named 'Lib/x->y' | is 'Lib/x->y'
}

@test "argument lists go, and nothing else" {
    while IFS='|' read -r symbol frame; do named "$symbol" | is "${frame:-$symbol}"; done <<'END'
a::b(std::function<void (int)>, char (*)(int)) const &|a::b
a::operator<(a const&)|a::operator<
operator<< <char>(int)|operator<< <char>
a::operator>>(int&)|a::operator>>
a::operator new[](unsigned long)|a::operator new[]
a::f(int) const::{lambda(auto:1)#1}::operator()<int>(int) const|a::f::{lambda(auto:1)#1}::operator()<int>
f(int) [clone .cold]|f
std::function<void (int)>::operator()
cut::short(std::vec|cut::short
<fn(u8) -> u8 as core::ops::Fn<(u8,)>>::call
core::ptr::drop_in_place<(u8, u8)>
net/http.(*conn).serve.func1
StubRoutines (1)
JS:*f /a (copy)/b.js:1:2
_ZN3Jar4fillEi|Jar::fill
_ZN3Jar4fillEi@plt|Jar::fill@plt
_ZN4loom5weave17h0a1b2c3d4e5f6071E|loom::weave
_Znot_mangled
END
}

@test "--addrs shows where unknown frames are" {
    sample "$HEADER" "[unknown] ([unknown])" "[unknown] (/a (b)/c d.so)" | stackcollapse -q --addrs |
        is "kiln;[c d.so <4011a0>];[unknown <4011a0>] 1000"
}

@test "the first event is taken and the others are named" {
    warns "took context-switches/period=1/ and left out cpu-clock/period=4000000/" stackcollapse "$FIXTURES/wall.txt.gz"
    quietly stackcollapse --metric cpu-clock "$FIXTURES/wall.txt.gz" | weight | is 200000000
    stackcollapse --list "$FIXTURES/wall.txt.gz" | has $'cpu-clock/period=4000000/\t50\t200000000'
    fails "no metric matches nope; choose from: context-switches" stackcollapse --metric nope "$FIXTURES/wall.txt.gz"
}

@test "a bare name matches any modifiers, and given ones must match" {
    for event in cycles:u cycles:kpp cpu_core/cycles/u cycles-t; do sample "k  4100 1.000000: 1 $event: " "f+0x1 (/k)"; done >in
    stackcollapse --metric cycles in | is "k;f 3"
    stackcollapse --event-filter cycles:u in | is "k;f 2"
    stackcollapse --metric cycles:k in | is "k;f 1"
    fails "no metric matches" stackcollapse --metric cycles:h in
}

@test "--time takes absolute, relative and open ends" {
    timed | stackcollapse --time 11,12 | is "k;at11 1" "k;at12 1"
    timed | stackcollapse --time +1.5, | is "k;at12 1" "k;at13 1"
    timed | stackcollapse --time ,+0.5 | is "k;at10 1"
    timed >in
    fails "the first sample is at 10.000000 s" stackcollapse --time 1,2 in
    fails "--time needs samples with times" stackcollapse --time 1,2 "$FIXTURES/cpu-ip-sym.txt.gz"
    misused "FROM before TO" stackcollapse --time 2,1
}

@test "what is wrong with a recording is said, with the cure" {
    warns "perf lost 5600 events" stackcollapse "$FIXTURES/lost-events.txt"
    warns "8 of 76 stacks were cut at 127 frames" stackcollapse "$FIXTURES/cpu-cxx.txt.gz"
    warns "record with -g" stackcollapse "$FIXTURES/cpu-nocallchain.txt.gz"
    fails "switch records but no samples" stackcollapse "$FIXTURES/off-useronly-nostacks.txt.gz"
    sample "$HEADER" "[unknown] ([unknown])" | warns "--call-graph dwarf" stackcollapse
    printf '%s\n\tffffffff81000cb2 [unknown] ([unknown])\n' "$HEADER" | warns kptr_restrict stackcollapse
}

@test "a last sample cut in mid-line is dropped; a missing newline is not" {
    timed | head -c -8 | warns "11: the input is cut short" stackcollapse
    is "k;at10 1" "k;at11 1" "k;at12 1" <out
    timed | head -c -2 | quietly stackcollapse | weight | is 4
}

@test "stray lines and headless frames are damage" {
    timed | sed '1d; 4a Warning: something' | warns ":1: these frames have no header; skipped 2" stackcollapse
    is "k;at11 1" "k;at12 1" "k;at13 1" <out
}

@test "sparse layouts keep awkward process names" {
    for name in app "pool 12" "nginx: worker" app; do sample "$name " f; done | stackcollapse --strict |
        is "app;f 2" "nginx:_worker;f 1" "pool_12;f 1"
    sample "Web Content U      1724.400815: cpu-clock: " f | stackcollapse | is "Web_Content;f 1"
    sample "Plan U  1724.400815: cpu-clock: " f | stackcollapse | is "Plan_U;f 1"
    for fields in "  1724.400815:" "       1000 cycles:"; do
        sample "# x  4100$fields " f | stackcollapse --strict --count | is "#_x;f 1"
    done
}

@test "the number that -F phys_addr prints for the blank line is no damage" {
    for number in 0 1a2b3c000; do sample "$HEADER" f | sed '$d' && printf '%16s\n' "$number"; done |
        stackcollapse --strict | is "kiln;f 2000"
}

@test "LLVM's clone suffixes go, like GNU's" {
    named 'jar::fill(int) (.llvm.77)' | is jar::fill
    named 'jar::fill(int) const (.cold.1)' | is jar::fill
    named 'loom::weave::h0a1b2c3d4e5f6071 (.llvm.77)' | is loom::weave
    named 'load (.profile)' | is 'load (.profile)'
}

@test "regular expressions keep every character" {
    for name in 'RegExp:(a|b)' 'RegExp:["'\'']x->y(z)' 'RegExp::id(\d+)' "RegExp.> src: 'a(b)' flags: 'g'"; do
        named "$name" /tmp/perf-1.map | is "$name"
    done
    named 'RegExp::exec(int)' | is RegExp::exec
}

@test "the offset of -F dsoff is no part of the object" {
    named f '/tmp/perf-1.map+0x40' --jit | is 'f_[j]'
    sample "$HEADER" '[unknown] (/lib/a.so (deleted)+0x40)' | stackcollapse -q | is 'kiln;[a.so] 1000'
}

@test "simpleperf's tracing data become fields, in its old layout too" {
    printf 'io 2\t7/8 [001] 5.000001: 1 fs:sync:\n\t%16x f (/k)\n\t%16x main (/k)\n' 160 176 >new
    printf 'io 2\t8 [001] 5.000001:\t\t1 fs:sync:\n%16x\tf (/k)\n%16x\tmain (/k)\n' 160 176 >old
    for file in new old; do
        printf '\ttracing data:\n\t\tfd : 3\n\t\tname : a b\n\t\tnote : \n\n' >>"$file"
        quietly stackcollapse "$file" | is 'io_2;main;f 1'
        stackcollapse --events "$file" | has ' fd=3 name="a b" note='
    done
}

@test "off-CPU summaries have no time" {
    { timed && sample "k  4100 18446744069.414584:        700 offcpu-time: " "rest+0x1 (/k)"; } >in
    stackcollapse --events --metric offcpu-time in >events
    has weight=700 <events
    lacks ' time=' <events
    quietly stackcollapse --time 13, in | is "k;at13 1"
    warns "--time left out 1" stackcollapse --events --time 13, in
    lacks rest <out
}

@test "a message at any byte of a sample is damage, and leaves no false stack" {
    local whole message at
    whole=$(sample "$HEADER" "f+0x10 (/k)" "main+0x1 (/k)" && echo .)
    whole=${whole%.}
    for message in $'Warning:\nProcessed 9 events and lost 3 chunks!\n\nCheck IO/CPU overload!\n\n' \
        $'Failed to open /a.so, continuing without symbols\n'; do
        for ((at = 0; at < ${#whole}; at++)); do
            printf %s "$whole${whole:0:at}$message${whole:at}$whole" >in
            stackcollapse in >out 2>err
            [[ $(<out) == "kiln;main;f "[23]000 && $(<err) == *damaged* ]] || { cat in out && false; }
        done
        fails "leave out --strict" stackcollapse --strict in
    done
}

@test "a message between two frames costs no sample" {
    for message in "addr2line: DWARF error: bad offset" "some other remark"; do
        sample "$HEADER" "f+0x1 (/k)" "main+0x1 (/k)" | sed "2a $message" | warns ":3: the line is neither" stackcollapse
        is "kiln;main;f 1000" <out
    done
}

@test "a cut is noticed after a header, in a name, in a source line, and before more text" {
    for rest in '' $'\t  4011a0 f (anonymous)' $'\t  4011a0 f+0x1 (/k)\n  kil'; do
        { timed && printf 'k  4100    14.000000:          1 cycles: \n%s' "$rest"; } | warns "cut short" stackcollapse
        weight <out | is 4
    done
    { timed | head -c -8 && timed; } | warns "cut short" stackcollapse
    is "k;at10 1" "k;at11 2" "k;at12 2" "k;at13 1" <out
}

@test "an endless stack is refused" {
    fails "frames" stackcollapse < <(lines "$HEADER" && yes $'\t  4011a0 f+0x1 (/k)')
}

@test "--srcline says when the text has no lines to show" {
    sample 'app 1 1.000000: 5 cpu-clock:' 'work+0x1 (/no/app)' 'main+0x2 (/no/app)' >bare
    warns "bare: no frame has a known source line" stackcollapse --srcline bare
    is "app;main;work 5" <out
    sed 's/^\(.*work.*\)$/\1\n  app.c:7/' bare | quietly stackcollapse --srcline | is "app;main;work:app.c:7 5"
    quietly stackcollapse bare >out
}
