#!/usr/bin/env bats
# stackannotate's assembly listings, and its figures for the stack.
load helpers

# cells NAME...: those columns of a table, without its header.
cells() {
    awk -F '\t' -v names="$*" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, wanted, " "); next }
        { for (i = 1; i <= count; i++) printf "%s%s", $at[wanted[i]], i < count ? " " : "\n" }'
}

# The percentage of a function's self weight that is stack traffic, by ./spills.
traffic_share() {
    cells name self stack_load stack_store <spills | awk -v name="$1" '$1 == name { print 100 * ($3 + $4) / $2 }'
}

record_spill() {
    cp "$PROGRAMS/spill.c" .
    cc -g -O2 -fno-tree-vectorize -o spill spill.c
    record -e cpu-clock:u -g -F 2999 ./spill
}

record_minijit() {
    [ "$(uname -m)" = x86_64 ] || skip "the small JIT emits x86-64"
    cc -O0 -g -o minijit "$PROGRAMS/minijit.c"
    PERF_SPEW_DIR=$PWD IONPERF=ir record -e cpu-clock:u -k 1 -g -F 1999 ./minijit
}

@test "a function that spills ranks above one that does not" {
    record_spill
    stackannotate --spills --tsv perf.data >spills
    head -n 1 spills | is $'name\tself\tstack_load\tstack_store'
    cells name <spills | sed -n 1p | is crowded
    traffic_share crowded | at_least 15
    traffic_share roomy | is 0
    stackannotate --spills perf.data | grep -A 1 ' name$' | has crowded
    stackannotate --spills --asm --function crowded perf.data >listing
    grep -E ' (load|store) .*sp' listing
    grep -A 1 'Busiest slots' listing | grep 'sp'
}

@test "the three views of stack traffic agree, and the stacks keep their weights" {
    record_spill
    stackannotate --spills --tsv perf.data >spills
    stackannotate --asm --tsv --function crowded perf.data >table
    stackannotate --spills --folded perf.data >folded
    for kind in load store; do
        ranked=$(cells name "stack_$kind" <spills | weight '^crowded ')
        cells kind self <table | weight "^stack-$kind " | is "$ranked"
        weight "crowded.*;.stack $kind. " <folded | is "$ranked"
    done
    stackcollapse --header --events --locations perf.data | stackannotate --spills --folded | has "# unit: ns"
    stackfilter --hide '^\[stack (load|store)\]$' folded | is "$(stackcollapse --header perf.data)"
}

@test "the table has a row for each instruction" {
    record_spill
    stackannotate --asm --tsv --function roomy perf.data >table
    head -n 1 table | is $'function\taddress\tself\tkind\tfile\tline\topcode\tinstruction'
    objdump --disassemble=roomy --no-show-raw-insn spill | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' >theirs
    cells address <table | diff theirs -
    cells function self <table | weight | is "$(stackcollapse perf.data | weight ';roomy[; ]')"
    cells file line <table | has "$PWD/spill.c $(grep -n 'hash ^ value' spill.c | cut -d: -f1)"
}

@test "a listing has source, inlined code, loops, folds and the names of targets" {
    record_spill
    stackannotate --asm --function roomy perf.data >listing
    has "THREE(ADVANCE)" <listing
    grep 'spill.c:.*hash ^ value.*inlined mix' listing
    grep -E ',-*> ' listing
    grep -E '`-+ .*# loop' listing
    LC_ALL=C tr -d ' -~\n' <listing | wc -c | is 0
    stackannotate --asm --function crowded perf.data | grep -E '\.\.\. [0-9]+ instructions'
    stackannotate --asm --function crowded --context 1000 perf.data | lacks instructions
    offset=$(objdump -F --disassemble=main spill | sed -n 's/.*<main> (File Offset: \(.*\)):/\1/p')
    printf 'main\tweight=1 at_object=%s at_offset=%s\n' "$PWD/spill" "$offset" |
        stackannotate --asm --context all | has "<roomy>"
}

@test "without code, weights stand by address and are not classified" {
    lines $'main;lost\tweight=3 at_object=/no/such.so at_offset=0x1a0' $'main;lost\tweight=1 at_object=/no/such.so at_offset=0x1b0' >events
    stackannotate --asm events >listing
    has "no assembly: " <listing
    grep -E ' 3 +75.00% +1a0$' listing
    warns "no assembly: " stackannotate --asm --tsv events
    cells address self <out | is "1a0 3" "1b0 1"
    stackannotate --spills events | has "Not classified, for lack of code: 100.00%"
    warns "100.00% of the weight could not be classified" stackannotate --spills --tsv events
    warns "100.00% of the weight could not be classified" stackannotate --spills --folded events
    grep -v '^# ' out | is "main;lost 4"
}

@test "each compilation has its listing, with IR opcodes" {
    record_minijit
    stackannotate --asm --function 'first|second' perf.data >listing
    grep -E '^(Ion|Baseline):' listing | uniq | is "Ion: second (script.js:5:1)" "Baseline: first (script.js:1:1)"
    stackannotate --asm --function first perf.data >listing
    grep -o 'IR: [A-Z].*' listing | uniq | is "IR: AddI" "IR: MulI"
    grep -A 2 'IR opcodes' listing | awk 'NR > 1 { print $NF }' | is MulI AddI
    stackannotate --asm --tsv --function 'first|second' perf.data >table
    # They lay at one address, and differ in how often they loop.
    grep first table | has 0xf4240
    grep first table | lacks 0x16e360
    grep second table | has 0x16e360
    cells opcode self <table | awk '{ sum[$1] += $2 } END { print sum["MulI"] / sum["AddI"] }' | near 3 20
}

@test "node's code comes straight from its jitdump" {
    record -e cpu-clock:u -k 1 -g -F 1999 node --perf-prof --no-turbo-inlining "$PROGRAMS/spin.js" 100
    stackannotate --asm --function '\*spinA' perf.data >listing
    has "# loop" <listing
    grep 'spin.js:5 .*Math.imul' listing
    stackannotate --asm --tsv --function '\*spinA' perf.data | cells self | weight |
        is "$(stackcollapse -q perf.data | weight '\\*spinA[^;]*$')"
}
