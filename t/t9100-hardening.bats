#!/usr/bin/env bats
# Bad input and bad luck.
load helpers

TOOLS=(stackcollapse stackweight stackreverse stackfilter "stackdiff good" stacktop flamesvg trace2counters
    "stackexport --to=pprof")

# Sanitizers need far more address space, and time.
capped() {
    if [ -n "${SANITIZE:-}" ]; then timeout 60 "$@"; else (ulimit -v 2000000 && timeout 5 "$@"); fi
}

# all_refuse PATTERN PRODUCER...: every tool exits 1, names the cause, and keeps the old output.
all_refuse() {
    lines "a 1" >good
    for tool in "${TOOLS[@]}"; do
        echo "$tool"
        lines old >kept
        # shellcheck disable=SC2086 # a tool and its first operand
        fails "${tool% *}: " capped $tool - -o kept < <("${@:2}") || return
        grep -aE "$1" err && is old <kept || return
    done
    find . -name '*.tmp' | wc -l | is 0
}

random_bytes() { awk 'BEGIN { srand(7); for (i = 0; i < 200000; i++) printf "%c", int(rand() * 256) }'; }
endless_line() { printf '[{"a":"' && tr '\0' a </dev/zero; }
endless_name() { tr '\0' a </dev/zero; }
deep_nesting() { head -c 100000 /dev/zero | tr '\0' '['; }
cut_gzip() { gzip <"$1" | head -c -5; }

@test "empty input" { all_refuse empty true; }
@test "random bytes" { all_refuse 'binary data|not in any known format|not a JSON trace' random_bytes; }
@test "an endless line" { all_refuse 'limit of|this is JSON' endless_line && all_refuse 'limit of 64 MiB|not a JSON trace' endless_name; }
@test "deep nesting" { all_refuse '512 levels|not (folded text|events)' deep_nesting; }
@test "a cut gzip stream" {
    printf '%0100000d' 0 | tr 0 '\n' >blank
    all_refuse 'gzip stream is cut short' cut_gzip blank
}

@test "a full disk is an error, and a closed pipe is none" {
    stackcollapse "$FIXTURES/demo.perf.txt.gz" >folded
    for tool in stackcollapse stackreverse stackfilter stackweight stacktop flamesvg; do
        fails "No space left" sh -c "$tool folded >/dev/full"
        fails "No space left" "$tool" folded -o /dev/full
        for handling in - "''"; do bash -c "trap $handling PIPE; $tool folded | true" 2>&1 | diff /dev/null -; done
    done
}

@test "a failed allocation is reported, wherever it falls" {
    [ -z "${SANITIZE:-}" ] || skip "sanitizers cannot run under a cap on address space"
    awk 'BEGIN { for (i = 0; i < 200000; i++) print "main;f" i ";g" i % 1000, 1 }' >in
    local failures=0
    for tool in stackcollapse stackreverse stacktop flamesvg; do
        "$tool" in >want
        for cap in 20 30 45 60 80 110; do
            if (ulimit -v $((cap * 1024)) && "$tool" in >out 2>err); then
                cmp want out
            else
                has "$tool: out of memory" <err
                failures=$((failures + 1))
            fi
        done
    done
    [ "$failures" -gt 4 ]
}

# Lists commands that write in other ways than the filters, or read other formats, and makes their inputs.
other_commands() {
    mkdir before after
    cp "$TOP"/t/release/0.2.0/before-* before
    cp "$TOP"/t/release/0.2.0/after-* after
    ln -s "$TOP/t/release/0.2.0/lines.events" "$FIXTURES"/{inputs,recorded} .
    lines "stackannotate -q "{--source,--asm,'--spills --folded'}" --symfs recorded/root recorded/fp.data.gz" \
        "stackexport -q --to "{pprof,speedscope,chrome}" lines.events" \
        "stackdiff before after" \
        "stackcollapse -q --no-inline inputs/"{jfr/jdk17.jfr.gz,firefox/raw.json.gz,callgrind/pairs.out.gz}
}

@test "listings, exports, runs and other readers meet a full disk, a closed pipe and closed descriptors" {
    other_commands >commands
    mkfifo pipe
    while read -r command; do
        echo "$command"
        fails "No space left" sh -c "$command >/dev/full"
        fails "No space left" sh -c "$command -o /dev/full"
        fails "standard output: cannot write" sh -c "$command >&-"
        sh -c "$command >want && $command -o got <&- >&- 2>&-"
        cmp want got
        # The pipe has lost its only reader before the command starts.
        says 141 '' env --default-signal=PIPE bash -c "$command 7<>pipe >pipe 7<&-; exit"
        diff /dev/null err
        says 1 '' env --ignore-signal=PIPE bash -c "$command 7<>pipe >pipe 7<&-"
        diff /dev/null err
    done <commands
}

@test "listings, exports, runs and other readers are right or say so, whichever allocation fails" {
    [ -z "${SANITIZE:-}" ] || skip "sanitizers have their own allocator"
    cc -shared -fPIC -o starve.so "$PROGRAMS/starve.c"
    other_commands >commands
    ulimit -c 0
    while read -ra command; do
        "${command[@]}" >want
        local failures=0
        for at in $(seq 1 3 240); do
            local status=0
            STARVE_AT=$at LD_PRELOAD=./starve.so "${command[@]}" -j1 >out 2>err || status=$?
            if [ "$status" = 0 ]; then
                cmp want out || { echo "${command[*]}: allocation $at" && false; }
            else
                [ "$status" = 1 ]
                [[ $(<err) =~ (part of the input|Cannot allocate memory)$ ]] || { cat err && false; }
                failures=$((failures + 1))
            fi
        done
        [ "$failures" -gt 4 ]
    done <commands
}

@test "an allocation that fails inside libdw is an error, and leaves no file behind" {
    [ -z "${SANITIZE:-}" ] || skip "sanitizers have their own allocator"
    cc -shared -fPIC -o starve.so "$PROGRAMS/starve.c"
    ln -s "$FIXTURES/recorded" .
    ulimit -c 0
    # The compilation units are read in this stretch.
    for at in $(seq 90 200); do
        STARVE_AT=$at LD_PRELOAD=./starve.so stackannotate -qj1 --symfs recorded/root recorded/fp.data.gz \
            -o out 2>>err || [ $? = 1 ]
    done
    has "libdw: Cannot allocate memory" <err
    find . -name '*.tmp' | wc -l | is 0
}

@test "a file that shrinks while it is read" {
    awk 'BEGIN { for (i = 0; i < 1000000; i++) print "main;work 1" }' >in
    # The full pipe holds the reader up until the file has been cut.
    { stackcollapse -j1 --events in 2>err || echo $? >status; } | { read -r _ && truncate -s 6000000 in && cat >/dev/null; }
    is 1 <status
    has "the file shrank while it was read" <err
}

# interrupt COMMAND...: sends SIGINT once the temporary file exists.
interrupt() {
    local status=0
    env --default-signal=INT "$@" 3>&- &
    until compgen -G '.stacktools-*.tmp' >/dev/null; do kill -0 $! || return; done
    kill -INT $!
    wait $! || status=$?
    [ "$status" = 130 ] && ! compgen -G '.stacktools-*'
}

@test "Ctrl-C during -o and -i leaves the old file, and no other" {
    lines old >kept
    mkfifo slow
    interrupt stackreverse slow -o kept
    interrupt stackannotate slow -o kept
    interrupt stackexport --to pprof slow -o kept
    for format in jfr firefox callgrind; do interrupt stackcollapse --format $format slow -o kept; done
    mkdir runs
    lines 'a 1' | tee runs/1 >runs/2
    interrupt stackdiff runs slow -o kept
    is old <kept
    awk -v megabytes=20 -f "$PROGRAMS/make-trace.awk" | gzip -1 | tee copy >trace.gz
    interrupt trace2counters -i trace.gz
    cmp copy trace.gz
}

@test "text as people save it gives the same result, in any locale" {
    for file in "$FIXTURES"/{cpu-header.txt.gz,io-strace-k.txt.gz,bpftrace-write.txt,node-trace.json,heaptrack.zst,off-cs.txt.gz}; do
        echo "$file"
        zstd -dcf "$file" >clean
        stackcollapse -q --events clean >want
        sed 's/$/\r/' clean | stackcollapse -q --events | cmp want
        sed 's/$/\r/' clean | iconv -t UTF-16 | stackcollapse -q --events | cmp want
        { printf '\xef\xbb\xbf\n' && sed 's/$/  /' clean && echo; } | LC_ALL=C.UTF-8 stackcollapse -q --events | cmp want
    done
}

@test "memory follows distinct stacks, not the size of the input" {
    [ -z "${SANITIZE:-}" ] || skip "sanitizers hold on to freed memory"
    gzip -dc "$FIXTURES/demo.perf.txt.gz" >one
    for copies in 10 100; do
        for _ in $(seq "$copies"); do cat one; done | /usr/bin/time -o "rss$copies" -f %M stackcollapse -j2 >/dev/null
    done
    [ "$(cat rss100)" -lt $(($(cat rss10) * 3 / 2 + 4096)) ]
}
