# shellcheck shell=bash
# The benchmark's inputs. `need FILE` makes one with the function make_FILE, unless it is there.

need() {
    local file
    for file in "$@"; do
        [ -s "$file" ] && continue
        echo "making $file" >&2
        "make_${file//[.-]/_}" "$file.new"
        mv "$file.new" "$file"
    done
}

make_gowork() {
    go build -o "$1" "$PROGRAMS/gowork.go"
}

# The kernel may limit the rate, so record for as long as it takes to get the samples.
make_go_data() {
    need gowork
    local rate
    rate=$(awk '{ print $1 < 15000 ? $1 : 15000 }' /proc/sys/kernel/perf_event_max_sample_rate)
    perf record -q -F "$rate" -g -o "$1" ./gowork $((240000 / rate / ($(nproc) > 1 ? 2 : 1)))
}

make_go_folded() {
    need go.data
    stackcollapse -q go.data >"$1"
}

make_go_events() {
    need go.data
    stackcollapse -q --events go.data >"$1"
}

make_perf_txt() {
    need go.data
    perf script -i go.data >"$1"
}

# The recording's stacks under several hosts, as a fleet's profile has them.
make_sorted_folded() {
    need perf.txt
    stackcollapse -q perf.txt | awk '{ stack[NR] = $0 }
        END { for (n = 0; n < 300000; n++) print "host" int(n / NR) ";" stack[n % NR + 1] }' | sort >"$1"
}

make_shuffled_folded() {
    need sorted.folded
    shuf --random-source=sorted.folded sorted.folded >"$1"
}

make_templates() {
    c++ -g -O2 -o "$1" "$PROGRAMS/templates.cc"
}

# About 20,000 samples.
make_dwarf_data() {
    need templates
    perf record -q -F 4000 --call-graph dwarf -m 8M -o "$1" timeout 5.3 ./templates 999999999 || [ -s "$1" ]
}
