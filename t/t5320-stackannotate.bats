#!/usr/bin/env bats
# stackannotate as a whole: its inputs, its weights by line, and its source listing.
load helpers

RECORDED=$FIXTURES/recorded

# stored TOOL NAME [OPTION]...: reads a stored recording, in which every sample is one page fault.
stored() {
    HOME=$PWD "$1" --symfs "$RECORDED/root" "${@:3}" "$RECORDED/$2.data.gz"
}

# line_of FILE COMMENT: the number of the program's line that ends with this comment.
line_of() {
    grep -n "// $2\$" "$PROGRAMS/$1" | cut -d: -f1
}

# weights_at FILE COMMENT: "SELF TOTAL" of that line, from a table of source lines.
weights_at() {
    awk -F '\t' -v file="/$1\$" -v line="$(line_of "$1" "$2")" '$1 ~ file && $2 == line { print $3, $4 }'
}

# The sum of a table's column of self weights.
self_sum() {
    awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "self") column = i; next } { print "x", $column }' | weight
}

# event FILE LINE WEIGHT [FUNCTION]
event() {
    printf 'main;%s\tweight=%s at_file=%s at_line=%s\n' "${4:-load}" "$3" "$1" "$2"
}

squeezed() {
    sed 's/  */ /g; s/^ //'
}

# Sums lines of "KEY WEIGHT" by key.
summed() {
    awk '{ sums[$1] += $2 } END { for (key in sums) printf "%s %.0f\n", key, sums[key] }' | sort
}

# Without PIE, the addresses that perf prints are those of the file.
record_shared_line() {
    cp "$PROGRAMS/shared_line.c" .
    cc -g -O1 -no-pie -fno-omit-frame-pointer -o app shared_line.c
    record -e cpu-clock:u -F 2000 "$@" ./app
}

# "ADDRESS WEIGHT" for the samples in ping and pong, as perf reads them.
addresses_by_perf() {
    HOME=$PWD perf script -G -F period,ip,sym | awk '$3 ~ /^p[io]ng$/ { print $2, $1 }' | summed
}

# on_terminal COMMAND: what the command shows there.
on_terminal() {
    TERM=xterm script -qec "$1" /dev/null </dev/null | tr -d '\r'
}

@test "lines of stored recordings have the faults that their source makes" {
    for recording in fp dwarf; do
        stored stackannotate "$recording" --source --tsv >table
        head -n 1 table | is $'file\tline\tself\ttotal'
        weights_at pages.h 'the fault' <table | is "21 21"
        weights_at pages.c 'direct calls touch' <table | is "0 3"
        weights_at pages.c 'outer calls tucked' <table | is "0 5"
        weights_at pages.c 'tucked calls touch' <table | is "0 5"
        self_sum <table | is "$(stored stackcollapse "$recording" | weight)"
    done
}

@test "inlined code stands under its call site, and its name finds the listing" {
    stored stackannotate dwarf -q --source-dir "$PROGRAMS" --function '^tucked$' --context 0 >listing
    has $'\nouter\n' <listing
    tail -n 2 listing | squeezed | is \
        "5 $(line_of pages.c 'outer calls tucked') tucked(); // outer calls tucked" \
        "5 | tucked pages.c:$(line_of pages.c 'tucked calls touch') touch(5); // tucked calls touch"
    fails "no sampled function matches 'absent'" stored stackannotate dwarf --function absent
}

@test "with no options, source where there is source and assembly where not" {
    stored stackannotate fp -q -n 1 --source-dir "$PROGRAMS" >source
    has "pages[i * PAGE] = 1;" <source
    lacks "(%rax)" <source
    stored stackannotate fp -n 1 >assembly
    has "(%rax)" <assembly
    has "pages.h: the file was not found; give --source-dir" <assembly
    stored stackannotate fp -q -n 1 --source --asm --syntax intel --source-dir "$PROGRAMS" >both
    has "   line  " <both
    has "[rax]" <both
}

@test "weights by address are perf's, and weights by line are addr2line's" {
    record_shared_line
    addresses_by_perf >theirs
    [ -s theirs ]
    stackannotate --asm --tsv --function '^p[io]ng$' perf.data |
        awk -F '\t' 'NR > 1 && $3 { print $2, $3 }' | sort | diff theirs -

    cut -d ' ' -f 1 theirs | addr2line -e app | cut -d ' ' -f 1 | paste - <(cut -d ' ' -f 2 theirs) | summed >by-line
    stackannotate --source --tsv --function '^p[io]ng$' perf.data |
        awk -F '\t' 'NR > 1 && $3 { print $1 ":" $2, $3 }' | sort | diff by-line -
}

@test "a recursive call counts once in a line's total" {
    record_shared_line -g
    stackcollapse --context perf.data >folded
    stackannotate --source --tsv perf.data >table
    for comment in 'ping calls pong' 'ping stirs'; do
        passing=$(weight ";ping:shared_line.c:$(line_of shared_line.c "$comment");" <folded)
        [ "$passing" -gt 0 ]
        weights_at shared_line.c "$comment" <table | cut -d ' ' -f 2 | is "$passing"
    done
    share=$(awk -v part="$(weight ';ping:' <folded)" -v all="$(weight <folded)" 'BEGIN { print 100 * part / all }')
    at_least 50 <<<"$share"
    stackannotate --function '^ping$' --source perf.data | grep -o 'total .*%' | grep -o '[0-9.]*%' | near "$share" 0.1
}

@test "events give the same self weights as their recording, even with only offsets" {
    stored stackcollapse dwarf --events --locations >events
    stored stackannotate dwarf --source --tsv | awk -F '\t' '$3 != 0' | cut -f 1-3 >wanted
    sed -E 's/ at_(file|line)=[^ ]*//g' events >offsets
    lacks at_line <offsets
    for input in events offsets; do
        stackannotate --symfs "$RECORDED/root" --source --tsv "$input" | awk -F '\t' '$3 != 0' | cut -f 1-3 | diff wanted -
    done
}

@test "a subset of events, and another weight" {
    stored stackcollapse fp --events --locations >events
    stackfilter --keep '^direct$' events | stackannotate --symfs "$RECORDED/root" --asm --tsv | self_sum | is 3
    stackweight --events --by 'weight * 4096' events | stackannotate --symfs "$RECORDED/root" --source --tsv |
        weights_at pages.h 'the fault' | is "86016 86016"
}

@test "each compilation by a JIT has its own listing" {
    stored stackannotate jitdump -q --asm -n 0 >listing
    grep -c 'compiled at' listing | at_least 2
    stored stackannotate jitdump -q --asm --tsv | self_sum | is "$(stored stackcollapse jitdump | weight)"
}

@test "pprof has the lines that stackcollapse shows" {
    stackcollapse --srcline "$FIXTURES/go-cpu.pprof" | awk '!/^# / { weight = $NF; sub(/ [^ ]*$/, ""); n = split($0, parts, ":"); print parts[n - 1] ":" parts[n], weight }' | summed >wanted
    stackannotate --source --tsv "$FIXTURES/go-cpu.pprof" | awk -F '\t' 'NR > 1 && $3 { sub(/.*\//, "", $1); print $1 ":" $2, $3 }' | summed | diff wanted -
    stackannotate -q --source-dir "$PROGRAMS" "$FIXTURES/go-cpu.pprof" | has "| main.inlined gopprof.go:"
}

@test "a cpuprofile's ticks are on their lines" {
    stackannotate --source --tsv "$FIXTURES/node.cpuprofile.gz" >table
    self_sum <table | near "$(stackcollapse "$FIXTURES/node.cpuprofile.gz" | weight)" 0.001
    sed -n 2p table | cut -f 2 | is "$(grep -n 'i < 3000000' "$PROGRAMS/spin.js" | cut -d: -f1)"
    stackannotate --source-dir "$PROGRAMS" --function spinA "$FIXTURES/node.cpuprofile.gz" | has "i < 3000000"
}

@test "a script's own events; cold stretches fold, and keep their weight" {
    seq -f 'text %g' 60 >app.py
    { event app.py 12 4096 && event app.py 30 4 && event app.py 50 900; } >events
    quietly stackannotate --context 1 events | squeezed | is \
        "Total: 5,000" "" "load" "self 5,000 (100.00%)" "self % line app.py" \
        "11 text 11" "4,096 81.92% 12 text 12" "13 text 13" "4 0.08% ... 1 line with little weight" \
        "49 text 49" "900 18.00% 50 text 50" "51 text 51"
    stackannotate --context all events | grep -c 'text ' | is 60
}

@test "large counts keep to their column" {
    event a.py 1 123456789012 | stackannotate | tail -n 1 | is "   123.46 G 100.00%       1"
}

@test "-n limits the listings, and namesakes in two files stay apart" {
    { event a.py 1 3 && event b.py 1 2 && event c.py 1 1 other; } >events
    stackannotate events | grep -c '^load$' | is 2
    stackannotate -n 1 events | tail -n 1 | is "2 more functions; -n 0 shows all"
}

@test "weight without a line has the table's last row" {
    { event a.py 1 3 && printf 'main;idle\tweight=9\n'; } | stackannotate --source --tsv |
        is $'file\tline\tself\ttotal' $'a.py\t1\t3\t3' $'\t0\t9\t9'
}

@test "moved sources are found by directory and by prefix" {
    mkdir -p new/net new/disk
    lines "wrong" | tee new/mod.rs >new/disk/mod.rs
    lines "right" >new/net/mod.rs
    event /nowhere/src/net/mod.rs 1 7 >events
    stackannotate events >listing
    has "the file was not found; give --source-dir or --prefix-map" <listing
    tail -n 1 listing | squeezed | is "7 100.00% 1"
    stackannotate --source-dir absent --source-dir new events | has "1  right"
    stackannotate --prefix-map /nowhere/src=new events | has "1  right"
    stackannotate --prefix-map /nowhere/src/n=new/n events | has "not found"
    lines "spaced" >"a b.js"
    event "file://$PWD/a%20b.js" 1 7 | stackannotate | has "1  spaced"
}

@test "source bytes never reach a terminal raw, and rows fit it" {
    printf '\xef\xbb\xbfa\033]0;title\007\tb\x9b\0c\r\n%0200d\n' 0 >app.py
    event app.py 1 5 >events
    stackannotate events | has "1  a�]0;title� b��c"$'\n'
    COLUMNS=60 NO_COLOR=1 on_terminal "stackannotate events" >plain
    lacks $'\033' <plain
    tail -n 1 plain | awk '{ print length }' | is 60
    COLUMNS=60 NO_COLOR='' on_terminal "stackannotate events" >coloured
    has $'\033[1;31m' <coloured
    sed 's/\x1b\[[0-9;]*m//g' coloured | squeezed | sed 's/ $//' | diff <(squeezed <plain) -
}

@test "only regular files are opened" {
    mkfifo pipe.py
    mkdir folder.py
    for file in pipe.py folder.py; do
        event "$file" 1 5 | timeout 20 stackannotate | has "no source for $file: it is not a regular file"
    done
}

@test "a source that has changed gets a warning" {
    cp -r "$RECORDED/root" "$PROGRAMS"/pages.[ch] .
    touch -d 2020-01-01 pages.[ch]
    HOME=$PWD quietly stackannotate --source-dir . --symfs root "$RECORDED/fp.data.gz" | has "// the fault"
    touch -d tomorrow pages.h
    for form in --source --asm; do
        HOME=$PWD warns "pages.h is newer than its binary" stackannotate "$form" --source-dir . --symfs root "$RECORDED/fp.data.gz"
        wc -l <err | is 1
    done
    event pages.h 999 1 | warns "pages.h has no line 999" stackannotate
}

@test "a rebuilt binary is not disassembled, and its weights stay" {
    stored stackcollapse fp --events --locations | stackfilter --keep '^direct$' >events
    cp -r "$RECORDED/root" .
    chmod -R u+w root
    cp root/opt/demo/dwarf/pages root/opt/demo/fp/pages
    HOME=$PWD stackannotate --symfs root --asm events >listing
    has "no assembly: " <listing
    has "100.00%" <listing
    lacks "(%r" <listing
    HOME=$PWD stackannotate --symfs root --asm "$RECORDED/fp.data.gz" | has "no assembly: the binary was rebuilt"
}

@test "input without places is refused, with the cure" {
    lines "a;b 1" | fails "stackcollapse --events --locations" stackannotate
    stored stackcollapse fp --events | fails "stackcollapse --events --locations" stackannotate
    fails "no lines or addresses" stackannotate "$FIXTURES/clang-time-trace.json"
    { event a.py 1 18446744073709551615 && event a.py 2 1; } | fails "more than the limit" stackannotate
}

@test "options that make no sense together are refused" {
    misused "--tsv needs one of" stackannotate --tsv
    misused "--tsv needs one of" stackannotate --tsv --source --asm
    misused "--folded needs --spills" stackannotate --folded
    misused "add --asm" stackannotate --spills --source
    misused "OLD=NEW" stackannotate --prefix-map /src
    misused "att or intel" stackannotate --syntax arm
    misused "wrong at column" stackannotate --function '('
}
