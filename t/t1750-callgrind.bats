#!/usr/bin/env bats
# Files of callgrind and cachegrind, and Xdebug's traces.
#
# The fixtures in inputs/callgrind and inputs/xdebug, and the weights under heavy and light:
#   pairs.out.gz       valgrind 3.19 --tool=callgrind            2400029 and 800029
#   callers.out.gz     the same with --separate-callers=20       2400029 and 800029
#   rbspy.callgrind    rbspy record --format callgrind           128 and 38
#   xdebug.cachegrind  Xdebug 3.2, xdebug.mode=profile           24678762 and 8815920 times 10 ns
#   app.xt             xdebug.mode=trace, xdebug.trace_format=1  495986 and 177516 microseconds
# shapes.xt adds collect_return and collect_assignments, for a script with a generator, eval, exit
# and a shutdown function. xdebug-fibers.xt also runs a fiber, and xdebug-human.xt has format 0.
load helpers

GRIND=$FIXTURES/inputs/callgrind
TRACES=$FIXTURES/inputs/xdebug

# Prints "FUNCTION WEIGHT" for the self weights of folded stacks.
self_weights() {
    awk '!/^# / { w = $NF; sub(/ [0-9]+$/, ""); sub(/.*;/, ""); sum[$0] += w }
        END { for (f in sum) printf "%s %.0f\n", f, sum[f] }' | sort
}

build_program() {
    cat >app.c <<'END'
volatile int sink;
void app_spin(int n) { while (n--) sink++; }
void app_odd(int n);
void app_even(int n) { app_spin(10); if (n) app_odd(n - 1); }
void app_odd(int n) { app_spin(30); if (n) app_even(n - 1); }
int app_fib(int n) { return n < 2 ? n : app_fib(n - 1) + app_fib(n - 2); }
int main(void) { app_even(50); app_odd(7); app_spin(9000); return !app_fib(12); }
END
    cc -g -O0 -o app app.c
}

# The self weights of app's functions, from the report of one of valgrind's scripts.
annotated_weights() {
    "$1" --auto=no --threshold="$2" --show=Ir "$3" | tr -d , | awk 'match($0, /:app_[a-z]+/) {
        sum[substr($0, RSTART + 1, RLENGTH - 1)] += $1 } END { for (f in sum) print f, sum[f] }' | sort
}

@test "pairs are apportioned with a warning, and --separate-callers gives real stacks" {
    warns "stacks are estimates" stackcollapse "$GRIND/pairs.out.gz"
    has "# unit: instructions" <out
    weight ';heavy' <out | is 2400029
    weight ';light' <out | is 800029
    weight <out | is 3305258
    quietly stackcollapse "$GRIND/callers.out.gz" >out
    has ";main;outer;heavy;work;spin 2400012" <out
    has ";main;outer;light;work;spin 800012" <out
    weight <out | is 3305258
}

@test "the profiles of rbspy and Xdebug" {
    stackcollapse "$GRIND/rbspy.callgrind" | has "<main>;block in <main>;outer;heavy 128"
    stackcollapse --srcline "$GRIND/rbspy.callgrind" | has "outer:app.rb:3;light:app.rb:2 38"
    stackcollapse "$GRIND/xdebug.cachegrind" >out
    has "# unit: 10ns" <out
    has "{main};outer;heavy 24678762" <out
    lines "version: 1" "creator: xdebug 2.9.8" "events: Time Memory" "fl=(1) a.php" "fn=(1) f" \
        "1 7 -32" "summary: 9 100" >old
    stackcollapse old | is "# unit: ns" "f 7000"
    stackcollapse --metric Memory old | is "# unit: bytes" "f -32"
}

@test "self weights agree with callgrind_annotate, however the run is dumped" {
    build_program
    grind() { valgrind -q --tool=callgrind --callgrind-out-file="$1" "${@:2}" ./app; }
    grind plain
    annotated_weights callgrind_annotate 100 plain >wanted
    wc -l <wanted | is 4
    grind callers --separate-callers=3 --separate-recs=5 --cache-sim=yes --compress-strings=no
    grind parts --combine-dumps=yes --dump-every-bb=5000 --dump-instr=yes --collect-jumps=yes \
        --separate-threads=yes
    for file in plain callers parts; do
        stackcollapse --strict "$file" >out
        self_weights <out | grep ^app_ | diff wanted -
        weight ';main;app_' <out | is "$(weight <wanted)"
        weight <out | is "$(awk '/^totals:/ { sum += $2 } END { print sum }' "$file")"
    done
    stackcollapse --srcline parts | has "main:app.c:7;app_spin:app.c:2 "
    stackcollapse --tid parts | weight '^[0-9]+/1;' | is "$(weight <out)"
    stackcollapse --metric Dw callers | weight | is "$(awk '/^totals:/ { print $4 }' callers)"
}

@test "cachegrind's flat profile agrees with cg_annotate" {
    build_program
    valgrind -q --tool=cachegrind --cachegrind-out-file=flat ./app
    annotated_weights cg_annotate 0 flat >wanted
    wc -l <wanted | is 4
    quietly stackcollapse flat >out
    grep ^app_ out | diff wanted -
    cat flat flat | quietly stackcollapse | weight | is $((2 * $(weight <out)))
}

@test "a cycle is entered where most of its cost comes in" {
    lines "events: N" fn=main cfn=a "calls=1 0" "0 3" cfn=b "calls=1 0" "0 1010" \
        fn=a "0 1002" cfn=b "calls=1 0" "0 1" fn=b "0 11" cfn=a "calls=1 0" "0 1000" |
        stackcollapse | is "# unit: N" "main;a 3" "main;b 11" "main;b;a 999"
}

@test "inlined files, relative lines, and quotes that are no marks" {
    lines "version: 1" "creator: callgrind-3.19.0" "events: Ir" "fl=(1) a.rs" \
        "fn=(70000) Walk<'a>::step'2'main" "10 1" "fi=(2) b.rs" "+0x10 2" "fe=(1)" "-15 4" "totals: 7" |
        stackcollapse --srcline | is "# unit: instructions" "main;Walk<a>::step:a.rs:10 1" \
        "main;Walk<a>::step:a.rs:11 4" "main;Walk<a>::step:b.rs:26 2"
}

@test "a dense graph gives a bounded number of stacks, and exact self weights" {
    awk 'BEGIN { print "events: N"; for (f = 0; f < 150; f++) { printf "fn=f%d\n0 1000003\n", f
        for (g = 0; g < 150; g++) printf "cfn=f%d\ncalls=1 0\n0 %d\n", g, 1 + (f * 31 + g * 17) % 1000 } }' >dense
    stackcollapse dense >out
    [ "$(wc -l <out)" -lt 125000 ]
    self_weights <out | grep -c ' 1000003$' | is 150
}

@test "a chain of calls is cut at a depth of 1000, and keeps its leaf" {
    awk 'BEGIN { print "events: N"; for (f = 0; f < 5000; f++) printf "fn=f%d\ncfn=f%d\ncalls=1 0\n0 5\n", f, f + 1
        print "fn=f5000\n0 5" }' >chain
    warns "beyond a depth of 1000" stackcollapse chain
    has ";f999;[truncated];f5000 5" <out
}

@test "joined, cut and changed profiles" {
    gzip -dc "$GRIND/pairs.out.gz" >whole
    cat whole whole | stackcollapse --strict | weight ';heavy' | is 4800058
    head -n 3000 whole >short
    warns "cut short" stackcollapse short
    fails "cut short" stackcollapse --strict short
    sed 's/^totals: .*/totals: 5/' whole >changed
    warns "do not add up" stackcollapse changed
    lines "events: N" fn=a "1 2" "1 3" "fn=(4)" "1 7" >unnamed
    warns "unnamed:5: no earlier line" stackcollapse unnamed
    is "# unit: N" "[unknown] 7" "a 5" <out
}

@test "an Xdebug trace, by time, by calls, by line and within a window" {
    quietly stackcollapse "$TRACES/app.xt" | is "# unit: ns" "{main} 107000" "{main};outer 1096000" \
        "{main};outer;heavy 495986000" "{main};outer;light 177516000"
    stackcollapse --count "$TRACES/app.xt" | has "{main};outer;heavy 10"
    stackcollapse --srcline "$TRACES/app.xt" | has "{main}:app.php:5;outer:app.php:4;light 177516000"
    stackcollapse --time 0.1,0.2 "$TRACES/app.xt" | weight | is 100000000
    stackcollapse --events "$TRACES/app.xt" | has "time=375000 weight=72696000"
    cat "$TRACES/app.xt" "$TRACES/app.xt" | quietly stackcollapse | has "heavy 991972000"
    quietly stackcollapse --count "$TRACES/shapes.xt" | has "{main};eval;r;md5 1"
}

@test "Xdebug traces that start late, are cut, switch fibers or are meant for people" {
    sed 4,6d "$TRACES/app.xt" | quietly stackcollapse --count | has "outer;heavy 9"
    head -n 8 "$TRACES/app.xt" >short
    warns "cut short" stackcollapse short
    has "heavy 72696000" <out
    warns "do not nest" stackcollapse "$FIXTURES/xdebug-fibers.xt"
    fails "xdebug.trace_format=1" stackcollapse "$FIXTURES/xdebug-human.xt"
}

@test "stackcollapse-xdebug.php takes FlameGraph's options" {
    cp "$TOP/contrib/compat/stackcollapse-xdebug.php" .
    ln -s "$(command -v stackcollapse)" .
    ./stackcollapse-xdebug.php -t "$TRACES/app.xt" | has "heavy 495986000"
    ./stackcollapse-xdebug.php -c <"$TRACES/app.xt" | has "{main};outer;heavy 10"
}
