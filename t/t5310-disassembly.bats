#!/usr/bin/env bats
# Finding and decoding machine code, through programs/disassemble.c. Its columns are function,
# address, text, kind, slot, target, opcode and sources.
load helpers

setup_file() {
    local sanitizers=()
    if [ "${SANITIZE:-}" = 1 ]; then sanitizers=('-fsanitize=address,undefined'); fi
    if [ "${SANITIZE:-}" = thread ]; then sanitizers=(-fsanitize=thread); fi
    # shellcheck disable=SC2046 # one word a library
    cc -D_GNU_SOURCE -I"$TOP/libstack" "${sanitizers[@]}" -pthread -o "$BATS_FILE_TMPDIR/disassemble" \
        "$PROGRAMS/disassemble.c" "${BIN:-$TOP/build/bin}/../libstack.a" -lZydis -liberty -ldl -lm \
        $(pkg-config --libs capstone libdw libelf liblzma zlib libzstd libutf8proc) \
        $(pkg-config --silence-errors --libs libdeflate)
}

disassemble() {
    "$BATS_FILE_TMPDIR/disassemble" "$@"
}

# Standard input has the kinds and slots that the comments of an assembly file give.
agrees_with_comments() {
    awk -F'\t' '{ print ($4 ? $4 : "none") ($5 ? " " $5 : "") }' | diff -u <(sed -n 's/.*[#/]= //p' "$1") -
}

# has_boundaries_of OBJDUMP BINARY: each of our instructions starts where one of objdump's does, and
# within a function we skip none. Prints their number.
has_boundaries_of() {
    "$1" -dz --no-show-raw-insn "$2" | awk -F: '/^ *[0-9a-f]+:\t/ { print $1 }' | tr -d ' ' >theirs
    disassemble "$2" | awk -F'\t' '
        FILENAME == "theirs" { rank[$1] = FNR; next }
        { count++; now = rank[$2] }
        !now || $3 == "(bad)" || ($1 == name && now != last + 1 && !was_last) { print > "/dev/stderr"; wrong = 1 }
        { name = $1; last = now; was_last = $3 ~ /^(ret|jmp|call|nop|ud2|hlt)/ }
        END { print count; exit wrong }' theirs -
}

build_caller() {
    cat >caller.c <<'END'
#include <stdio.h>
static inline __attribute__((always_inline)) void greet(const char *name) {
    puts(name);
}
int main(int count, char **arguments) {
    greet(arguments[0]);
    return count > 9;
}
END
    cc -g -O1 -Wl,--build-id -o caller caller.c "$@"
}

@test "instructions start where objdump's do, over the whole of libc" {
    has_boundaries_of objdump "$(cc -print-file-name=libc.so.6)" | at_least 200000
}

@test "conditions, widening moves and vector moves are spelled as by objdump" {
    [ "$(uname -m)" = x86_64 ] || skip "the assembler is for another processor"
    printf '%s\n' '.type f, @function' 'f: je f' 'ja f' 'setge %al' 'cmovne %rax, %rbx' 'movzbl (%rsi), %eax' 'movslq %ebx, %rcx' \
        'movswq (%rsi), %rax' 'cltq' 'movsd (%rax), %xmm1' 'vmovdqu64 %ymm16, (%rax)' 'cvtsi2sdl (%rax), %xmm0' \
        'cltd' 'cqto' 'divl (%rax)' 'idivq (%rax)' 'negb (%rax)' 'lock incl (%rax)' 'ret' '.size f, . - f' >spelled.s
    cc -shared -nostdlib -o spelled.so spelled.s
    disassemble spelled.so | cut -f3 | awk '{ print $1 }' |
        diff <(objdump -d --no-show-raw-insn spelled.so | awk '/^ *[0-9a-f]+:\t/ { print $2 }') -
}

@test "they start where objdump's do in an AArch64 program, whose calls have names" {
    local program=$FIXTURES/aarch64/root/opt/w/cpu-arm64
    has_boundaries_of aarch64-linux-gnu-objdump "$program" | at_least 150
    disassemble "$program" | awk -F'\t' '$1 == "_start" && $6 { print $6 }' | is __libc_start_main@plt abort@plt
}

@test "x86-64: loads and stores are as the comments say, by .eh_frame or .debug_frame" {
    [ "$(uname -m)" = x86_64 ] || skip "the assembler is for another processor"
    cc -shared -nostdlib -o eh.so "$PROGRAMS/stack-x86-64.s"
    disassemble eh.so | agrees_with_comments "$PROGRAMS/stack-x86-64.s"
    lines '.cfi_sections .debug_frame' | cat - "$PROGRAMS/stack-x86-64.s" >debug.s
    cc -g -shared -nostdlib -o debug.so debug.s
    disassemble debug.so | agrees_with_comments debug.s
    disassemble eh.so | cut -f3 | grep -x 'call.*rsp)' | is 'call *0x8(%rsp)'
    disassemble --intel eh.so | cut -f3-5 | sed -n 4p | is $'mov [rsp+0x18], rax\tstore\t[rsp+0x18]'
}

@test "32-bit x86 has its own registers" {
    [ "$(uname -m)" = x86_64 ] || skip "the assembler is for another processor"
    lines 'f: .cfi_startproc' 'inc %eax' '.cfi_def_cfa_register %ebp' 'mov 8(%ebp), %eax' 'mov %eax, 4(%esp)' .cfi_endproc |
        as --32 -o f.o
    ld -m elf_i386 -shared -o f.so f.o
    disassemble f.so | cut -f3,4 | is $'inc %eax\t' $'mov 0x8(%ebp), %eax\tload' $'mov %eax, 0x4(%esp)\tstore'
}

@test "AArch64: loads and stores are as the comments say" {
    aarch64-linux-gnu-as -o arm.o "$PROGRAMS/stack-aarch64.s"
    aarch64-linux-gnu-ld -shared -o arm.so arm.o
    disassemble arm.so | agrees_with_comments "$PROGRAMS/stack-aarch64.s"
}

@test "a call has its target's name, through the PLT or the GOT, and its lines" {
    [ "$(uname -m)" = x86_64 ] || skip "only x86 calls through the GOT in one instruction"
    build_caller
    SOURCES=1 disassemble caller | awk -F'\t' '$1 == "main" && $6 { print $6, $8 }' | is "puts@plt $PWD/caller.c:6 $PWD/caller.c:3"
    build_caller -fno-plt
    disassemble caller | awk -F'\t' '$1 == "main" && $6 { print $6 }' | is puts
}

@test "a stripped function has the range of its CFI" {
    build_caller
    disassemble caller | awk -F'\t' '$1 == "main"' | cut -f2,3 >wanted
    strip caller
    disassemble caller | awk -F'\t' -v name="caller+0x$(head -n 1 wanted | cut -f1)" '$1 == name' | cut -f2,3 | diff wanted -
}

@test "code that cannot be had says why" {
    build_caller
    local id
    id=$(readelf -n caller | sed -n 's/.*Build ID: //p')
    disassemble caller "$id" | has main
    build_caller -O0
    HOME=$PWD fails 'was rebuilt' disassemble caller "$id"
    fails 'binary is missing' disassemble gone
    mkfifo pipe jit-1.dump
    fails 'binary is missing' disassemble pipe
    fails 'jitdump is missing' disassemble jit-1.dump
    fails 'perf map holds no code' disassemble /tmp/perf-1.map
    fails 'no image of the kernel' disassemble '[kernel.kallsyms]'
}

@test "each compilation in a jitdump is a routine, with the opcodes beside it" {
    local dump=$FIXTURES/recorded/root/opt/demo/jit/jit-27349.dump
    disassemble "$dump" | cut -f1,7 | uniq -c | tr -s ' \t' ' ' |
        is ' 8 Baseline: first ' ' 3 Ion: second StoreOne' ' 5 Ion: second StoreThree'
    cp "$dump" .
    warns 'keep the IR files beside the dump' disassemble jit-27349.dump
}

@test "node's code has lines, stack slots and named calls" {
    [ "$(uname -m)" = x86_64 ] || skip "the expected slots are x86's"
    lines 'function hot(n) { let s = ""; for (let i = 0; i < n; i++) s = String(i) + s.length; return s; }' 'hot(2e6);' >hot.js
    # Otherwise V8 calls a copy of its builtins, of which the dump says nothing.
    node --perf-prof --no-short-builtin-calls hot.js
    SOURCES=1 disassemble jit-*.dump | grep -aP '^[^\t]*\*hot' >rows
    cut -f5 rows | has '(%rbp)'
    cut -f6 rows | has Builtin
    cut -f8 rows | has hot.js:1
}
