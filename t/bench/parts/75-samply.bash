# shellcheck shell=bash
# samply unwinds but names nothing, and is held against our whole work.

# record_repeated FILE SECONDS COMMAND: runs the command again and again, on every core.
record_repeated() {
    perf record -q -F 8000 --call-graph dwarf -m 64M -o "$1" -- \
        timeout "$2" sh -c "yes | xargs -P $(nproc) -I{} $3" || [ -s "$1" ]
}

# About a gigabyte each.
make_gcc_data() {
    record_repeated "$1" 8 "c++ -g -O2 -c -o /dev/null '$PROGRAMS/templates.cc'"
}

make_rustc_data() {
    record_repeated "$1" 12 "sh -c 'rustc -O --out-dir rustc.\$\$ $PROGRAMS/collections.rs'"
    rm -rf rustc.[0-9]*
}

need go.data dwarf.data gcc.data rustc.data
for data in go.data dwarf.data gcc.data rustc.data; do
    compare "Unwinding and naming" "$data" "stackcollapse $data" "stackcollapse -j1 $data" \
        "samply import --save-only -o samply.json $data"
done
