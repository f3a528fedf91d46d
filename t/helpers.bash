# shellcheck shell=bash disable=SC2034,SC2154 # tests use these variables, and bats sets others
# Shared by all test files. Each test runs in a directory of its own.
bats_require_minimum_version 1.5.0

TOP=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
FIXTURES=$TOP/t/fixtures
CASES=$TOP/t/cases
PROGRAMS=$TOP/t/programs
PATH=${BIN:-$TOP/build/bin}:$TOP/contrib/examples:$PATH
export LC_ALL=C

setup() {
    set -o pipefail
    # GNU parallel gives each file a pipe, which perf would read in place of perf.data.
    exec </dev/null
    cd "$BATS_TEST_TMPDIR" || return
}

lines() {
    printf '%s\n' "$@"
}

# Standard input is exactly these lines.
is() {
    diff -u <(lines "$@") -
}

# Standard input holds this text.
has() {
    local text
    text=$(cat)
    [[ $text == *"$1"* ]] || { echo "no '$1' in: ${text:0:2000}" >&2 && false; }
}

lacks() {
    local text
    text=$(cat)
    [[ $text != *"$1"* ]] || { echo "unwanted '$1' in: ${text:0:2000}" >&2 && false; }
}

# says STATUS TEXT COMMAND...: the command exits so, with the text on standard error.
# Its standard output is left in ./out.
says() {
    local wanted=$1 text=$2 status=0
    shift 2
    "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || { echo "exit $status, not $wanted: $(cat err)" >&2 && return 1; }
    has "$text" <err
}

fails() { says 1 "$@"; }
warns() { says 0 "$@"; }
misused() { says 2 "$@"; }

# The command succeeds with nothing on standard error.
quietly() {
    "$@" 2>err && diff /dev/null err >&2
}

# The total weight of the folded stacks that match a pattern.
# shellcheck disable=SC2120 # the pattern is optional
weight() {
    awk -v pattern="${1:-}" '!/^# / && $0 ~ pattern { sum += $NF } END { printf "%.0f\n", sum }'
}

# near WANTED PERCENT: the number on standard input is that close.
near() {
    awk -v wanted="$1" -v percent="$2" '{ got = $1 } END {
        if (NR == 1 && (got - wanted) ^ 2 <= (wanted * percent / 100) ^ 2) exit
        print got " is not within " percent "% of " wanted; exit 1 }'
}

at_least() {
    awk -v least="$1" '{ got = $1 } END { if (NR != 1 || got < least) { print got " is below " least; exit 1 } }'
}

# The titles of an SVG's frames, sorted.
titles() {
    grep -o '<title>[^<]*</title><rect' | sed 's/^<title>//; s/<\/title>.*//' | sort
}

# sample HEADER FRAME...: one sample as perf script prints it.
sample() {
    lines "$1"
    shift
    printf '\t          4011a0 %s\n' "$@"
    echo
}

# record PERF_RECORD_ARGUMENT...: records into ./perf.data, or skips where the kernel refuses.
record() {
    command -v perf >/dev/null || return
    HOME=$BATS_TEST_TMPDIR perf record -o perf.data "$@" >program.out 2>record.err && return
    grep -qiE 'permission|paranoid|not supported|access|unknown tracepoint|not found for kernel|tracefs' record.err ||
        { cat record.err >&2 && return 1; }
    skip "the kernel refuses this recording: $(head -n 3 record.err | tr '\n' ' ')"
}

# Builds ./app, whose costs are known.
build_app() {
    cc -g -O0 -shared -fPIC -o libauth.so "$PROGRAMS/libauth.c"
    cc -g -O0 -o app "$PROGRAMS/app.c" -L. -lauth "-Wl,-rpath,$PWD"
}

# Skips unless perf may sample this event, kernel stacks included.
needs_event() {
    record -e "$1" -- true
    if perf evlist | grep -q ':u'; then skip "the kernel allows only user-space events"; fi
}

# recipe TITLE: runs the commands under that heading of the recipes page.
recipe() {
    awk -v title="$1" '/^\.S[sh] / { inside = substr($0, 5) == title } /^\.Ed/ { literal = 0 }
        inside && literal; /^\.Bd -literal/ { literal = 1 }' "$TOP/man/stacktools-recipes.7" |
        sed 's/\\&//g; s/\\e/\\/g' >recipe.sh
    [ -s recipe.sh ] && HOME=$PWD bash -e -o pipefail recipe.sh
}

# The weight in the titles of all frames with this name.
drawn() {
    titles | sed -n "s/^$1 (\([0-9,]*\) .*/x \1/p" | tr -d , | weight
}

# Folds the samples of a recording's first event as perf reads them, with none of our own code.
folded_by_perf() {
    HOME=$BATS_TEST_TMPDIR perf script --no-inline -F comm,period,event,ip,sym,dso -i "$1" |
        awk -f "$PROGRAMS/fold-perf-script.awk"
}

# agrees_with_perf PERCENT [DATA [EXCEPT]]: the totals are equal, and this much weight has identical
# stacks. Stacks that match the pattern EXCEPT count only towards the totals: a test that knows perf
# to be wrong about them checks them itself. Both results are left, unchanged, in ./theirs and ./ours.
agrees_with_perf() {
    local data=${2:-perf.data} except=${3:-^$}
    folded_by_perf "$data" >theirs
    HOME=$BATS_TEST_TMPDIR stackcollapse -q --no-inline "$data" >ours
    weight <ours | is "$(weight <theirs)"
    same_stacks <(comparable "$except" <theirs) <(comparable "$except" <ours) | at_least "$1" && return
    diff <(comparable "$except" <theirs | sort) <(comparable "$except" <ours | sort) | head -n 40 >&2
    return 1
}

# comparable EXCEPT: the stacks that do not match the pattern, without the names of PLT entries.
# perf leaves those of libc nameless, and a short program spends a percent or two of its time in
# them. t7100-symbols.bats checks the names against objdump and readelf instead.
comparable() {
    grep -avE "$1" | sed -E 's/;[^;]*@plt/;@plt/g'
}

# The percentage of the second profile's weight that the first has too, on the same stacks.
same_stacks() {
    awk '/^# / { next }
        { weight = $NF; sub(/ [^ ]*$/, "") }
        FILENAME == ARGV[1] { first[$0] += weight; next }
        { second[$0] += weight; all += weight }
        END {
            for (stack in second) same += first[stack] < second[stack] ? first[stack] : second[stack]
            print all ? 100 * same / all : 0
        }' "$1" "$2"
}
