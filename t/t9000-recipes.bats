#!/usr/bin/env bats
# Runs the recipes as the manual prints them. Those for servers, containers, Python, fleets and
# other profilers are in files of their own.
#
# A recipe runs with its real producer, except for these:
#   Python                     Debian 12 has no Python 3.12; a stored recording stands in.
#   The SpiderMonkey shell,    Debian's builds write no jitdump; programs/minijit.c stands in.
#   A Firefox content process
#   py-spy, rbspy, samply      Debian 12 lacks them; stored profiles stand in.
#   Counters for Perfetto,     Their producers are Rust crates; the tests write such input.
#   Rust heap sizes
load helpers

# Prints the heading above each example of the recipes page.
headings_with_examples() {
    awk '/^\.S[sh] / { heading = substr($0, 5) } /^\.(Bd|Dl|D1) / { print heading }' "$TOP/man/stacktools-recipes.7" | uniq
}

@test "every recipe with an example has a test" {
    headings_with_examples | sort >wanted
    wc -l <wanted | at_least 40
    grep -ohP '^[^#]*\brecipe "\K[^"]+' "$TOP"/t/*.bats | sort -u >tested
    comm -23 wanted tested | sed 's/^/no test runs this recipe: /' | diff /dev/null -
}

@test "your own metric" {
    recipe "Your own metric in three lines"
    drawn load <bytes.svg | is 5120
}

@test "CPU time" {
    build_app
    record -- true
    recipe "CPU time"
    drawn burn <cpu.svg | at_least 5000000
    drawn all <callers.svg | is "$(weight <cpu.folded)"
}

@test "blocked and wall-clock time" {
    build_app
    needs_event context-switches
    recipe "Blocked time"
    drawn crypto_init <off.svg | at_least 195000000
    recipe "Wall-clock time"
    drawn crypto_init <wall.svg | at_least 195000000
    drawn burn <wall.svg | at_least 5000000
}

@test "bytes and latency of system calls" {
    build_app
    needs_event syscalls:sys_exit_write
    recipe "Bytes read and written"
    drawn save <io.svg | is 102400
    recipe "Latency"
    drawn crypto_init <latency.svg | at_least 195000000
}

@test "disk I/O" {
    build_app
    needs_event block:block_bio_queue
    record -e block:block_bio_queue ./app
    perf script | grep -q ' W' || skip "this directory is not on a block device"
    recipe "Disk I/O"
    drawn save <disk.svg | at_least 102400
}

@test "page faults" {
    build_app
    record -- true
    recipe "Page faults"
    drawn touch <faults.svg | at_least 250
}

@test "kernel leaks" {
    cc -O0 -o app "$PROGRAMS/pipes.c"
    needs_event kmem:kmalloc
    recipe "Leaks"
    # At the peak, all that `hoard` allocated is held, and all that `churn` allocated is freed.
    perf script -F event,trace,ip,sym | awk -v RS= '/kmem:kmalloc/ && /hoard/ {
        sub(/.*bytes_alloc=/, ""); sum += $1 } END { print sum }' >allocated
    at_least 10000 <allocated
    drawn hoard <held.svg | near "$(cat allocated)" 5
    perf script | has churn
    drawn churn <held.svg | is 0
}

@test "strace" {
    build_app
    strace -o /dev/null true || skip "the kernel refuses ptrace"
    recipe "Without privileges"
    drawn save <written.svg | is 102400
}

@test "the example scripts" {
    stackcollapse -q --events "$FIXTURES/io-rw-dwarf.txt.gz" | weigh-io | weight '^fd3;.*big_write' | is 2097152
    stackcollapse -q --events "$FIXTURES/malloc-uprobe-dwarf.txt.gz" | weigh-alloc >folded
    for answer in 'big_alloc.*large=2097152' 'small_alloc.*small=1600' leak=10000; do weight "${answer%=*}" <folded | is "${answer#*=}"; done
}

@test "allocations" {
    build_app
    recipe "Allocations"
    drawn touch <alloc.svg | is 1048576
    drawn leak <leaked.svg | is 10000
}

@test "spans in a Chrome trace" {
    # clang gives its spans no arg that is a number, so the recipe's last command gets one.
    echo 'int main(void) { return 0; }' >app.c
    clang -ftime-trace -ftime-trace-granularity=0 -c app.c
    jq '(.traceEvents[] | select(.name == "ExecuteCompiler") | .args.rows) = 7' app.json >trace.json
    recipe "Spans in a Chrome trace"
    compiling=$(jq '.traceEvents[] | select(.name == "ExecuteCompiler") | .dur * 1000' trace.json)
    drawn ExecuteCompiler <spans.svg | near "$compiling" 1
    drawn ExecuteCompiler <chart.svg | near "$compiling" 1
    drawn all <rows.svg | is 7
}

@test "counters for Perfetto" {
    awk -v megabytes=0.1 -f "$PROGRAMS/make-trace.awk" >trace.json
    logged=$(grep -c counters.memory_gb trace.json)
    recipe "Counters for Perfetto" | awk '$1 == "memory_gb" { print $2 }' | is "$logged"
    jq 'map(select(.ph == "C" and .name == "memory_gb")) | length' trace.json | is "$logged"
}

@test "pprof" {
    GOCACHE=${GOCACHE:-$BATS_RUN_TMPDIR/go} go run "$PROGRAMS/gopprof.go" 0
    mv cpu.pprof profile.pb
    recipe "pprof" | cut -f 1 | is metric samples cpu
    go tool pprof -top -unit ns profile.pb | awk '$NF == "main.spin" { print $4 + 0 }' >theirs
    drawn main.spin <pprof.svg | diff theirs -
}

@test "Rust heap sizes" {
    lines "Prover;Vec<[u8; 32]> 64" >heap.folded
    recipe "Rust heap sizes"
    drawn Prover <heap.svg | is 64
}

@test "node's own profiler" {
    sed 's/Number(process.argv\[2\])/20/' "$PROGRAMS/spin.js" >app.js
    recipe "node's own profiler"
    drawn 'spinA[^(]*' <node.svg | at_least 10000000
}

@test "peanut butter" {
    cc -O0 -o app "$PROGRAMS/butter.c"
    record --no-bpf-event -g ./app 100
    stackcollapse --header perf.data >cpu.folded
    recipe "Peanut butter" >report
    grep -A 1 -m 1 spread report | awk 'END { print $NF }' | is butter
    for caller in north east south west; do has "$caller" <report; done
}

# Builds old/app, and new/app, in which `parse` does five times the work.
build_old_and_new() {
    mkdir old new
    cc -O0 -DPARSE_ROUNDS=1 -o old/app "$PROGRAMS/slowdown.c"
    cc -O0 -DPARSE_ROUNDS=5 -o new/app "$PROGRAMS/slowdown.c"
}

@test "what changed" {
    build_old_and_new
    record -- true
    recipe "What changed" | has parse
    has "# runs: 8 8" <change.folded
    stacktop --tsv change.folded | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $at["name"] == "parse" { print $at["significant"] }' | is 1
}

@test "the gate for CI trips on a slowdown" {
    build_old_and_new
    record -- true
    says 3 "parse grew" recipe "A gate for CI"
    titles <change.svg | has parse
}

@test "hot source lines" {
    build_app
    record -- true
    recipe "Hot source lines" >top
    has "burn:app.c:" <top
    grep -q '^burn$' top
}

@test "hot instructions, and time on the stack" {
    cc -g -O2 -fno-tree-vectorize -o app "$PROGRAMS/spill.c"
    record -- true
    recipe "Hot instructions" >listing
    has "# loop" <listing
    recipe "Registers that spill" >ranking
    has crowded <ranking
    drawn '\[stack store\]' <spills.svg | at_least 1000000
}

@test "node and Java" {
    record -- true
    sed 's/Number(process.argv\[2\])/100/' "$PROGRAMS/spin.js" >app.js
    recipe "node"
    titles <node.svg | has "JS:spinA"
    has "# loop" <node.txt
    sed 's/class Spin/class App/' "$PROGRAMS/Spin.java" >App.java
    javac App.java
    recipe "Java"
    titles <java.svg | has "App.spinA"
}

@test "the SpiderMonkey shell" {
    [ "$(uname -m)" = x86_64 ] || skip "the small JIT emits x86-64"
    record -- true
    cc -o js "$PROGRAMS/minijit.c"
    PATH=$PWD:$PATH recipe "The SpiderMonkey shell" | has MulI
}

@test "Java Flight Recorder" {
    cat >App.java <<'END'
public class App {
    static volatile Object kept;

    static void churn() {
        kept = new int[64];
    }

    public static void main(String[] args) {
        long end = System.nanoTime() + 1_000_000_000L;
        while (System.nanoTime() < end) {
            for (int i = 0; i < 10000; i++) churn();
        }
    }
}
END
    javac App.java
    recipe "Java Flight Recorder" | has jdk.ExecutionSample
    titles <cpu.svg | has App.main
    titles <allocations.svg | has App.churn
}

@test "valgrind" {
    echo 'void *malloc(unsigned long); void *hoard(void) { return malloc(4096); } int main(void) { return !hoard(); }' >app.c
    cc -g -o app app.c
    recipe "Count instructions with valgrind"
    drawn all <app.svg | is "$(sed -n 's/^totals: //p' app.callgrind)"
    stackcollapse app.callgrind | has ";main;hoard;malloc"
    recipe "The peak of the heap, with massif"
    drawn hoard <peak.svg | is 4096
}

@test "the way out to other viewers" {
    cc -g -O0 -o app "$PROGRAMS/butter.c"
    record --no-bpf-event -e cpu-clock -g ./app 100
    total=$(folded_by_perf perf.data | weight)
    recipe "Open a profile in pprof" | has "$PROGRAMS/butter.c:"
    go tool pprof -top -unit ns -tagfocus comm=app cpu.pb.gz | has " of ${total}ns total"
    recipe "Open a profile in Perfetto or speedscope"
    stackcollapse trace.json | weight | is "$total"
    stackcollapse cpu.speedscope.json | weight | is "$total"
}
