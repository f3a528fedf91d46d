#!/usr/bin/env bats
load helpers
load limited

# What go tool pprof shows for a sample type, as folded text.
oracle() {
    go tool pprof -traces -sample_index="$1" -unit="$2" "$3" 2>/dev/null | awk '
        /^-----/ { if (stack != "" && value) print stack, value; stack = ""; started = 1; next }
        !started || $1 ~ /:$/ { next }
        { sub(/ \(inline\)$/, "") }
        stack == "" { value = $1; sub(/[a-zA-Z]+$/, "", value); value += 0; stack = $2; next }
        { stack = $1 ";" stack }' | stackcollapse
}

# A file with one sample: value 5 at address 0x1234 of /bin/a, mapped at 0x1000 from offset 0x10.
bare() {
    printf '\x0a\x04\x08\x01\x10\x02\x12\x04\x08%b\x10\x05' "${1:-\x07}"
    printf '\x1a\x09\x08\x01\x10\x80\x20\x20\x10\x28\x03\x22\x07\x08\x07\x10\x01\x18\xb4\x24'
    printf '\x32\x00\x32\x03cpu\x32\x0bnanoseconds\x32\x06/bin/a'
}

@test "live and kept Go profiles agree with go tool pprof, stack by stack" {
    export GOCACHE=${GOCACHE:-$BATS_RUN_TMPDIR/go}
    go run "$PROGRAMS/gopprof.go" 50
    for file in cpu.pprof "$FIXTURES/go-cpu.pprof"; do
        stackcollapse "$file" | diff <(lines "# unit: ns" && oracle cpu ns "$file") -
    done
    for file in heap.pprof "$FIXTURES/go-heap.pprof"; do
        stackcollapse "$file" | diff <(lines "# unit: bytes" && oracle inuse_space B "$file") -
        stackcollapse --metric alloc_objects "$file" | sed 1d | diff <(oracle alloc_objects minimum "$file") -
    done
}

@test "inlined functions, source lines and labels" {
    stackcollapse --srcline "$FIXTURES/go-cpu.pprof" | has ";main.spin:gopprof.go:22;main.inlined:gopprof.go:16 "
    stackcollapse --events "$FIXTURES/go-cpu.pprof" | stackweight --by samples --root stage | has "warm up;runtime.main;"
    stackcollapse --list "$FIXTURES/go-heap.pprof" | cut -f1,4 | xargs | is "metric unit alloc_objects count alloc_space bytes inuse_objects count inuse_space bytes"
}

@test "bare protobuf with unpacked numbers and no symbols" {
    bare | stackcollapse | is "# unit: ns" "a+0x244 5"
}

@test "damage gets a clear error, wherever the file is cut" {
    bare '\x09' | fails "a location's id is out of range" stackcollapse
    bare >whole
    for size in $(seq 1 $(($(wc -c <whole) - 1))); do
        head -c "$size" whole | fails "the pprof file is damaged" stackcollapse --format pprof
    done
}

@test "Go's text profiles are named as such" {
    lines "goroutine profile: total 1" "1 @ 0x42d836 0x45da85" | fails "debug=0" stackcollapse
    lines "heap profile: 1: 64 [2: 128] @ heap/2048" "1: 64 [2: 128] @ 0x4b72b6" | fails "debug=0" stackcollapse
}

@test "an oversized file is refused, plain or compressed" {
    bare >plain
    truncate -s 3G plain
    fails "larger than the limit of 2 GiB" stackcollapse plain
    needs_memory_limit
    head -c 16M /dev/zero | gzip >zeros.gz
    { bare | gzip && for _ in {1..200}; do cat zeros.gz; done; } >bomb.gz
    fails "larger than the limit of 2 GiB" limited stackcollapse bomb.gz
    fails "larger than the limit of 2 GiB" limited stackcollapse <(cat plain)
}

@test "tables and stacks that would take far more memory than the file are refused" {
    { bare && printf '\x12\x84\x80\x7f\x0a\x80\x80\x7f' && head -c 2080768 /dev/zero | tr '\0' '\7'; } >deep
    fails "limit of a million frames" stackcollapse deep
    needs_memory_limit
    fails "larger than the limit" limited stackcollapse <(bare && yes 2 | head -c 100M | tr '\n' '\0')
}

# A file with one sample in the mapping NAME: an unnamed address, called by f with g inlined.
mapped() {
    printf '\x0a\x04\x08\x01\x10\x02\x12\x06\x08\x02\x08\x01\x10\x05\x1a\x04\x08\x01\x28\x03'
    printf '\x22\x10\x08\x01\x10%b\x22\x04\x08\x02\x10\x09\x22\x04\x08\x01\x10\x07' "${2:-\x01}"
    printf '\x22\x06\x08\x02\x10\x01\x18\x20'
    printf '\x2a\x06\x08\x01\x10\x04\x20\x06\x2a\x06\x08\x02\x10\x05\x20\x06'
    printf '\x32\x00\x32\x03cpu\x32\x0bnanoseconds\x32%b%s' "\\x$(printf %02x "${#1}")" "$1"
    printf '\x32\x01f\x32\x01g\x32\x07src/a.c'
}

@test "a location's mapping says whether its frames are the kernel's or JIT code" {
    mapped '[kernel.kallsyms]' >kernel.pprof
    mapped perf-12.map >jit.pprof
    stackcollapse kernel.pprof | sed 1d | diff <(lines 'f;g;[kernel.kallsyms]+0x20 5') -
    stackcollapse --jit kernel.pprof | sed 1d | diff <(lines 'f;g;[kernel.kallsyms]+0x20 5') -
    stackcollapse --kernel kernel.pprof | sed 1d |
        diff <(lines 'f_[k];g_[k];[kernel.kallsyms]+0x20_[k] 5') -
    stackcollapse --kernel --srcline --no-inline kernel.pprof | sed 1d |
        diff <(lines 'f_[k]:a.c:7;[kernel.kallsyms]+0x20_[k] 5') -
    stackcollapse --kernel jit.pprof | sed 1d | diff <(lines 'f;g;perf-12.map+0x20 5') -
    stackcollapse --jit jit.pprof | sed 1d | diff <(lines 'f_[j];g_[j];perf-12.map+0x20_[j] 5') -
}

@test "a location that names its functions does not need its mapping" {
    mapped app '\x09' | stackcollapse --all | sed 1d | diff <(lines 'f;g;app+0x20 5') -
}
