#!/usr/bin/env bats
# Recordings from machines unlike this one: AArch64, guests, and kernels that defer user stacks.
load helpers

ARM=$FIXTURES/aarch64
THREAD=$((7 | 7 << 32)) BASE=0x400000 STACK=0x7000000
KERNEL=-128 USER_PART=-512
IP=1 TID=2 CHAIN=32 REGISTERS=4096 COPY=8192
FP=$((1 << 29)) LR=$((1 << 30)) SP=$((1 << 31)) PC=$((1 << 32))

# Keeps the stacks of the fixture's own code, from main on. The fixture has no libc.
from_main() {
    sed -n 's/.*;main;/main;/p'
}

# words NUMBER...: each as 64 bits, little-endian.
words() {
    printf '%b' "$(printf '%016x\n' "$@" |
        sed -E 's/(..)(..)(..)(..)(..)(..)(..)(..)/\\x\8\\x\7\\x\6\\x\5\\x\4\\x\3\\x\2\\x\1/' | tr -d '\n')"
}

# perf_record TYPE MISC WORD...
perf_record() {
    words $(($1 | $2 << 32 | 8 * ($# - 1) << 48)) "${@:3}"
}

# opening FIELDS REGISTERS: starts an AArch64 recording, whose process has /app mapped.
opening() {
    printf PERFILE2 && words 16
    perf_record 64 0 $((1 | 96 << 32)) 0 1 $((TID | $1)) 0 0 0 0 0 0 "$2" 64
    perf_record 80 0 6 $((12 | 0x63726161 << 32)) 0x343668 # aarch64
    perf_record 3 0 "$THREAD" 0x707061                     # app
    perf_record 1 2 "$THREAD" "$BASE" 0x10000 0 0x7070612f # /app
}

# build_signed [SECTION]: builds root/app with its CFI in that section, and fills AT with its marks.
build_signed() {
    mkdir -p root
    lines ".cfi_sections ${1:-.eh_frame}" | cat - "$PROGRAMS/signed.s" >app.s
    clang --target=aarch64-linux-gnu -g -nostdlib -static -fuse-ld=lld \
        "-Wl,--no-rosegment,--image-base=$BASE" -o root/app app.s
    declare -gA AT
    local start value name
    start=$(nm root/app | awk '$3 == "_start" { print $1 }')
    while read -r value _ name; do
        AT[${name#at_}]=$((0x$start + 0x$value))
    done < <(nm root/app | grep ' at_')
}

# linked LINK_REGISTER ENTRY...: a sample as `perf record -g` takes it.
linked() {
    perf_record 9 2 "$THREAD" $(($# - 1)) "${@:2}" 2 "$1"
}

collapse() {
    HOME=$PWD stackcollapse -q --symfs root "$@"
}

@test "AArch64 recordings agree with perf script, with frame pointers and with DWARF" {
    collapse --symfs "$ARM/root" "$ARM/fp.data.gz" | from_main >fp
    is "main;outer;heavy $((105 * 10101010))" "main;outer;light $((37 * 10101010))" <fp
    collapse --symfs "$ARM/root" "$ARM/dwarf.data.gz" | from_main >dwarf
    is "main;outer;heavy $((96 * 10101010))" "main;outer;light $((31 * 10101010))" <dwarf
    for kind in fp dwarf; do
        collapse "$ARM/$kind.script.txt.gz" >theirs
        from_main <theirs | diff - "$kind"
        collapse --symfs "$ARM/root" "$ARM/$kind.data.gz" | weight | is "$(weight <theirs)"
    done
}

@test "the link register is the caller only where CFI says so" {
    build_signed
    local callers=("${AT[outer_return]}" "${AT[start_return]}")
    check() {
        { opening $((CHAIN | REGISTERS)) "$LR" && linked "$2" "$USER_PART" "${@:3}"; } | collapse | is "$1 1"
    }
    check "app;_start;outer;framed;leaf" "${AT[framed_return]}" "${AT[leaf]}" "${callers[@]}"
    # Before the frame is made, and after it is gone.
    check "app;_start;outer;framed" "${AT[outer_return]}" "${AT[signed]}" "${AT[start_return]}"
    check "app;_start;outer;framed" "${AT[outer_return]}" "${AT[epilogue]}" "${AT[start_return]}"
    # The register is left over from a call that has returned.
    check "app;_start;outer;framed" "${AT[framed_return]}" "${AT[body]}" "${callers[@]}"
    # The CFI is late: the chain has the caller already.
    check "app;_start;outer;framed" "${AT[outer_return]}" "${AT[signed]}" "${callers[@]}"
    # There is no CFI, and then no binary.
    check "app;_start;outer;bare" "${AT[framed_return]}" "${AT[bare]}" "${callers[@]}"
    rm root/app
    check "app;[app];[app];[app]" "${AT[framed_return]}" "${AT[leaf]}" "${callers[@]}"
}

@test "the link register counts below kernel frames too" {
    build_signed
    lines "0000000000001000 T kernel_work" >kallsyms
    {
        opening $((CHAIN | REGISTERS)) "$LR"
        linked "${AT[framed_return]}" "$KERNEL" 0x1000 "$USER_PART" "${AT[leaf]}" "${AT[outer_return]}"
        linked "${AT[framed_return]}" "$KERNEL" 0x1000
    } | collapse --kallsyms kallsyms | is "app;kernel_work 1" "app;outer;framed;leaf;kernel_work 1"
}

@test "signed return addresses are followed in both kinds of stack" {
    local section signature
    for section in .eh_frame .debug_frame; do
        build_signed "$section"
        # With addresses of 48 bits, and of 39.
        for signature in $((0x5a << 48)) $((0xffff << 39)); do
            local outer=$((AT[outer_return] | signature)) start=$((AT[start_return] | signature))
            {
                opening $((CHAIN | REGISTERS)) "$LR"
                linked "$outer" "$USER_PART" "${AT[signed]}" "$start"
                linked 0 "$USER_PART" "${AT[body]}" "$outer" "$start"
            } | collapse | is "app;_start;outer;framed 2"
            {
                opening $((CHAIN | REGISTERS | COPY)) $((FP | LR | SP | PC))
                # The frame pointers are 0, so only CFI can find the callers.
                perf_record 9 2 "$THREAD" 0 2 0 "$outer" "$STACK" "${AT[signed]}" 16 0 "$start" 16
                perf_record 9 2 "$THREAD" 0 2 0 0 "$STACK" "${AT[body]}" 32 0 "$outer" 0 "$start" 32
            } | collapse | is "app;_start;outer;framed 2"
        done
    done
}

@test "a guest or a hypervisor does not get the host's symbols" {
    build_signed
    local mode at=${AT[leaf]}
    { opening "$IP" 0 && perf_record 9 2 "$at" "$THREAD"; } | collapse | is "app;leaf 1"
    for mode in 3 4 5; do
        { opening "$IP" 0 && perf_record 9 "$mode" "$at" "$THREAD"; } | collapse | is "app;[unknown] 1"
        { opening $((IP | CHAIN)) 0 && perf_record 9 "$mode" "$at" "$THREAD" 1 "$at"; } | collapse | is "app;[unknown] 1"
    done
    {
        opening $((IP | CHAIN)) 0
        perf_record 9 5 "$at" "$THREAD" 2 "$KERNEL" "$USER_PART"
        perf_record 9 5 "$at" "$THREAD" 2 "$USER_PART" "$at"
        perf_record 9 5 "$at" "$THREAD" 2 -2560 "$at"
    } | collapse | is "app;[unknown] 3"
}

# Two threads enter the kernel, and their user stacks come in the other order.
deferred_text() {
    sample "oven 11 5.000001: 100 cycles:" "vfs_read+0x1 ([kernel.kallsyms])" | sed '$d'
    printf '\t       300000002 (cookie) ([unknown])\n\n'
    lines "oven 12 5.000002: 20 cycles:"
    printf '\t       100000009 (cookie) ([unknown])\n\n'
    sample "oven 11 5.000003: 3 cycles:" "vfs_write+0x1 ([kernel.kallsyms])" | sed '$d'
    printf '\t       300000002 (cookie) ([unknown])\n\n'
    sample "oven 12 5.000004: DEFERRED CALLCHAIN [cookie: 100000009]" "stir+0x1 (/app)"
    sample "oven 11 5.000005: DEFERRED CALLCHAIN [cookie: 300000002]" "bake+0x1 (/app)" "main+0x1 (/app)"
}

@test "perf text: deferred user stacks join their samples, and weigh nothing themselves" {
    local edit
    for edit in '' 's/ 5\.[0-9]*://' 's/^oven 1./oven/' 's/ (\[unk.*//; s/+0x1 .*//' 's/$/\r/'; do
        deferred_text | sed "$edit" | quietly stackcollapse |
            is "oven;main;bake;vfs_read 100" "oven;main;bake;vfs_write 3" "oven;stir 20"
    done
    deferred_text | stackcollapse --no-inline | weight '^oven;main;bake;vfs_' | is 103
}

@test "perf text: a sample whose user stack never comes keeps its weight" {
    deferred_text | sed 's/cookie: 300000002/cookie: 300000004/' >text
    warns "missing from 2 of the samples" stackcollapse text
    is "oven;stir 20" "oven;vfs_read 100" "oven;vfs_write 3" <out
}

@test "perf text: a sample that waits for its user stack stays before its context switch" {
    {
        sample "oven 11 5.000000: 1 context-switches:" "schedule+0x1 ([kernel.kallsyms])" | sed '$d'
        printf '\t       300000002 (cookie) ([unknown])\n\n'
        lines "oven 11 5.000000: PERF_RECORD_SWITCH OUT" "oven 11 5.002000: PERF_RECORD_SWITCH IN"
        sample "oven 11 5.002001: DEFERRED CALLCHAIN [cookie: 300000002]" "nap+0x1 (/app)"
    } | stackcollapse --events | stackweight --off-cpu | weight '^oven;nap;schedule' | is 2000000
}
