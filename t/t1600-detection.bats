#!/usr/bin/env bats
# How formats are told apart, and how those that we do not read are refused.
load helpers

# Each file in fixtures/unread, and what it is called.
unread_files() {
    cat <<'END'
async-profiler.traces.txt a text report of async-profiler
austin-full.txt the output of Austin's --full
austin.mojo Austin's MOJO format
cprofile.pstats a pstats file
go-pprof-raw.txt a report of go tool pprof
go-pprof-traces.txt a report of go tool pprof
jfr-cpu.print.txt the text of jfr print
rbspy.raw a raw recording of rbspy
stackprof.dump a Ruby dump
END
}

# The starts of more such files, as printf formats, and what they are called.
unread_starts() {
    cat <<'END'
PK\3\4\24\0\0\0|a zip archive
\3757zXZ\0\0\4|xz data
BZh91AY&SY\1\2|bzip2 data
\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\4\0>\0|a core file
%%PDF-1.7\n1 0 obj\n|a PDF document
Nettrace\24\0\0\0|a .NET nettrace file
gmon\1\0\0\0|gprof's gmon.out
<!DOCTYPE html>\n<html></html>\n|an HTML page
<?xml version="1.0"?>\n<!-- <svg> -->\n<list/>\n|XML of an unknown kind
<?xml version="1.0"?>\n<svg width="9" onload="init(evt)">\n</svg>\n|an SVG from FlameGraph
{"nodes": [{"name": "a"}], "links": []}\n|JSON of an unknown kind
# Overhead  Command  Symbol\n    75.00%%  app  [.] knead\n|the text of perf report
Flat profile:\n\nEach sample counts as 0.01 seconds.\n|a report of gprof
File: app\nShowing nodes accounting for 2s, 100%% of 2s total\n|a report of go tool pprof
END
}

is_refused_as() {
    fails "$1: this is $2" stackcollapse "$1" && has "does not read; " <err &&
        fails "$1: this is $2" flamesvg "$1"
}

@test "formats that we do not read are refused by name, by every tool" {
    unread_files | cut -d' ' -f1 | diff - <(ls "$FIXTURES/unread")
    while read -r file name; do
        is_refused_as "$FIXTURES/unread/$file" "$name"
    done < <(unread_files)
    while IFS='|' read -r start name; do
        # shellcheck disable=SC2059 # the start is the format
        printf "$start" >in
        is_refused_as in "$name"
    done < <(unread_starts)
    lines "a;b 1" >folded
    tar czf folded.tgz folded
    is_refused_as folded.tgz "a tar archive"
    is_refused_as "$(command -v stackcollapse)" "an ELF program"
    printf '\n\4\x40\1\x50\1\n\4\x40\2\x50\1' | fails "this is a Perfetto trace" stackcollapse
}

# The format that a fixture or case is in, by its name.
format_of() {
    if [[ $1 == */inputs/*/* ]]; then
        basename "$(dirname "$1")"
        return
    fi
    case ${1##*/} in
    *.data.gz) echo perf.data ;;
    *.json | *.json.gz | *cpuprofile* | chrome-*) echo chrome ;;
    *.pprof | pprof-*) echo pprof ;;
    *.svg) echo svg ;;
    *.folded) echo folded ;;
    heaptrack*) echo heaptrack ;;
    bcc-*) echo bcc ;;
    bpftrace-*) echo bpftrace ;;
    *strace*) echo strace ;;
    dtrace-*) echo dtrace ;;
    *.txt | *.txt.gz | comm-* | perf-* | fields-*) echo perf ;;
    esac
}

# Prints all that stackcollapse says, and its status if it fails.
outcome() {
    stackcollapse "$@" 2>&1 || echo "exit $?"
}

@test "no sniffer takes a fixture or a case from its own format" {
    for file in "$FIXTURES"/*.* "$FIXTURES"/inputs/*/* "$CASES"/*.in; do
        format=$(format_of "$file")
        [ -n "$format" ] || continue
        echo "$file"
        outcome --list --format "$format" "$file" >wanted
        outcome --list "$file" | cmp wanted
    done
}

@test "the result is the same through a pipe that pauses at random places" {
    cc -o dribble "$PROGRAMS/dribble.c"
    seed=0
    for file in "$FIXTURES"/*.* "$FIXTURES"/inputs/*/* "$FIXTURES"/unread/* "$CASES"/*.in; do
        seed=$((seed + 1))
        echo "$file, seed $seed"
        gzip -dcf "$file" >plain
        outcome --list <plain >wanted
        outcome --list < <(./dribble "$seed" <plain) | cmp wanted
        stackfilter <plain >wanted 2>&1 || true
        { stackfilter < <(./dribble "$seed" <plain) 2>&1 || true; } | cmp wanted
    done
}

@test "a long pause after a line that ends in a number changes nothing" {
    gzip -dc "$FIXTURES/cpu-comm-tid-ip-sym.txt.gz" >in
    { head -n 1 in && sleep 0.4 && tail -n +2 in; } | stackcollapse | cmp <(stackcollapse in)
}

# flows LINE...: stackcollapse --events writes an event while its input is still open.
flows() {
    rm -f pipe
    mkfifo pipe
    # shellcheck disable=SC2094 # the pipe tells the producer that an event has arrived
    { lines "$@" && timeout 10 cat pipe >first; } | stackcollapse --events | { grep -m 1 weight= >pipe && cat; } >rest
    has weight= <first
}

@test "live events flow before the input ends" {
    flows $'main;work\tweight=1'
    flows "$(sample 'app 7 1.000001: 1 cycles:' 'work (/app)')" '' ''
    flows 'app 7' $'\t          4011a0 work' '' ''
    flows 'getpid() = 7' ' > /app(work+0x1) [0x10]' 'getpid() = 7'
}

@test "JSON is known by keys that come after megabytes" {
    padding() { printf '{"note": "\\"traceEvents\\": %06000000d", ' 0; }
    { padding && lines '"traceEvents": [{"ph": "X", "name": "a", "ts": 0, "dur": 1}]}'; } |
        stackcollapse | is "# unit: ns" "a 1000"
    { padding && lines '"snapshot": {"meta": {}}}'; } >in
    is_refused_as in "a V8 heap snapshot"
}

@test "a guess that finds much damage is withdrawn" {
    lines 'Report' 'version 2' 'first part' 'rows 14' 'second part' 'the end' >in
    fails "4 of 6 records unreadable: this only looked like folded text" stackcollapse in
    warns "skipped 4 damaged records" stackcollapse --format folded in
}

@test "folded text with stray lines still reads" {
    lines 'starting' 'sampling' 'a;b 1' 'goroutine 1 [running]:' 'a;c 2' 'done' >in
    for tool in stackcollapse stackfilter; do
        warns "skipped 4 damaged records" "$tool" in
        is "a;b 1" "a;c 2" <out
    done
    lines '<module> 1' 'done' | warns "skipped 1 damaged record" stackcollapse
}

@test "only stackweight's hint names --events" {
    fails "run: stackcollapse --events FILE | stackweight" stackweight <"$FIXTURES/bcc-offcputime.txt"
    fails "run: stackcollapse FILE | stacktop" stacktop <"$FIXTURES/bcc-offcputime.txt"
}
