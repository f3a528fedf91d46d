#!/usr/bin/env bats
# Symbols, inlined frames and source lines.
load helpers

# Builds and records ./butter, without filling perf's cache.
record_butter() {
    "$@" -g -O1 -fno-omit-frame-pointer -o butter "$PROGRAMS/butter.c"
    record -N -g -e cpu-clock:u ./butter 150
}

@test "gcc, clang and lld, PIE or not: names, inlined frames and lines" {
    for build in cc 'cc -no-pie -gdwarf-4' clang 'clang -fuse-ld=lld' 'cc -gz -fuse-ld=lld'; do
        echo "$build"
        # shellcheck disable=SC2086 # a compiler and its flags
        record_butter $build
        agrees_with_perf 99
        stackcollapse perf.data | lacks churn
        weight ';hot' <ours | at_least 1
        stackcollapse --inline perf.data | weight ';hot;churn' | near "$(weight ';hot' <ours)" 10
        stackcollapse --srcline perf.data | stacktop --tsv -n 1 | grep -E '^(hot:butter\.c:18|butter:butter\.c:14)\b'
        stackcollapse --inline --srcline perf.data | stacktop --tsv -n 1 | grep -E '^churn:butter\.c:(9|10)\b'
    done
}

@test "--inline and --context work on text, and --no-inline undoes perf's own" {
    for build in cc 'cc -no-pie'; do
        # shellcheck disable=SC2086 # a compiler and its flags
        record_butter $build
        for option in --inline --context; do
            perf script | stackcollapse "$option" | grep ';hot' | diff <(stackcollapse "$option" perf.data | grep ';hot') -
        done
    done
    stackcollapse --no-inline "$FIXTURES/cpu-dwarf.txt.gz" | lacks ";inl"
    stackcollapse --no-inline "$FIXTURES/off-cs.txt.gz" | has ";usleep;__GI___nanosleep;__GI___clock_nanosleep;"
}

@test "template-heavy C++: stacks agree with perf, and inlined frames with eu-addr2line" {
    c++ -g -O2 -no-pie -o templates "$PROGRAMS/templates.cc"
    record -F 999 --call-graph dwarf,16384 -m 8M -e cpu-clock:u ./templates 300
    agrees_with_perf 95
    stackcollapse perf.data | weight '^templates;_start;.*;main;' | at_least "$(($(weight <ours) * 95 / 100))"
    record -F 3999 -e cpu-clock:u ./templates 300
    perf script -F ip,dso | awk '{ print /templates/ ? "0x" $1 : "0" }' >addresses
    stackcollapse -q --context --no-merge --no-comm --count perf.data | sed -E 's/ 1$/;/; s/[^;]*:([^:;]+:[0-9]+;)/\1/g' >lines
    # elfutils 0.188 takes a few call lines from the wrong copy of a function; binutils agrees with us on those.
    same_lines eu-addr2line | at_least 95
    same_lines addr2line | at_least 99
}

# The percentage of ./addresses for which the tool gives the inlined calls in ./lines.
same_lines() {
    { "$1" -e templates -a -i -s <addresses || true; } | sed 's/ (discriminator.*//' |
        awk '/^0x/ { if (NR > 1) print path; path = ""; next } { split($0, part, ":"); path = part[1] ":" part[2] ";" path } END { print path }' |
        paste - lines | awk '$1 !~ /^\?\?/ { all++; same += $1 == $2; deep += $1 ~ /;.*;.*;/ } END { print (deep > 10) * 100 * same / all }'
}

@test "Rust and Go" {
    rustc -g -O -o weave "$PROGRAMS/weave.rs"
    record -F 499 --call-graph dwarf ./weave
    stackcollapse perf.data | grep 'weave::main;<weave::Spool as weave::Wind>::wind;.*fold'
    GOCACHE=${GOCACHE:-$BATS_RUN_TMPDIR/go} go build -o gowork "$PROGRAMS/gowork.go"
    record -F 999 -g ./gowork 0.5
    agrees_with_perf 99
    stackcollapse -q --srcline perf.data | has "main.process:gowork.go:"
}

@test "a stripped binary's debug file is found by debuglink and by build-id" {
    record_butter cc
    objcopy --only-keep-debug butter butter.debug
    objcopy --strip-all --add-gnu-debuglink=butter.debug butter
    stackcollapse --inline perf.data | has ";hot;churn"
    id=$(perf buildid-list -i butter)
    mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}" "root$PWD"
    mv butter.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    stackcollapse -q perf.data | has "[butter]"
    mv butter "root$PWD"
    stackcollapse -q --symfs root perf.data | has ";hot "
}

# with_debugdata FILE: puts a stripped ./butter under ./root, with the file as its MiniDebugInfo.
with_debugdata() {
    mkdir -p "root$PWD"
    objcopy --strip-all --add-section .gnu_debugdata="$1" butter "root$PWD/butter"
}

# Records ./butter, which exports main, and makes ./mini with only its other functions.
record_with_mini() {
    record_butter cc -rdynamic
    objcopy --only-keep-debug butter butter.debug
    nm butter | sed -n 's/.* t //p' >local
    objcopy --strip-all --keep-symbols=local butter.debug mini
    nm mini | lacks " main"
}

@test "MiniDebugInfo and .dynsym together name a stripped binary" {
    record_with_mini
    stackcollapse -q perf.data | stackfilter --focus '^(main|hot)$' >want
    has "hot " <want
    has "main;" <want
    for options in -6 -9 '--check=sha256 --block-size=500'; do
        # shellcheck disable=SC2086 # several options
        xz -c $options mini >mini.xz
        with_debugdata mini.xz
        nm "root$PWD/butter" 2>&1 | has "no symbols"
        stackcollapse -q --symfs root perf.data | stackfilter --focus '^(main|hot)$' | diff want -
    done
}

@test "MiniDebugInfo that is damaged or a bomb is named, and .dynsym still counts" {
    record_with_mini
    xz -k mini
    head -c -20 mini.xz >cut.xz
    cp mini.xz changed.xz
    printf damaged | dd of=changed.xz bs=1 seek=100 conv=notrunc status=none
    xz <local >text.xz
    head -c 200 mini | xz >headless.xz
    { cat mini && head -c 24M /dev/zero; } | xz -0 >bomb.xz
    for section in cut.xz changed.xz text.xz headless.xz bomb.xz mini; do
        with_debugdata "$section"
        warns "no names of local functions for $PWD/butter" stackcollapse --symfs root perf.data
        has ";main;[butter]" <out
        lacks ";hot" <out
    done
}

@test "compressed DWARF is read, and named if it is damaged" {
    record_butter cc
    stackcollapse --inline --srcline perf.data | stackfilter --focus '^hot' >want
    has ";churn:butter.c:" <want
    mkdir -p "root$PWD"
    for method in zlib zstd; do
        objcopy --compress-debug-sections="$method" butter "root$PWD/butter"
        stackcollapse -q --inline --srcline --symfs root perf.data | stackfilter --focus '^hot' | diff want -
        offset=$(objdump -h "root$PWD/butter" | awk '$2 == ".debug_info" { print $6 }')
        printf damaged | dd of="root$PWD/butter" bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
        warns "no inlined frames or lines for $PWD/butter" stackcollapse --inline --symfs root perf.data
        has ";hot " <out
    done
}

@test "a missing or rebuilt binary is named and never used; perf's cache stands in" {
    record_butter cc
    mv perf.data uncached.data
    HOME=$PWD perf record -q -g -o - ./butter 50 >pipe.data
    record -g ./butter 50
    sleep 0.05
    cc -O0 -Dhot=impostor -o butter "$PROGRAMS/butter.c"
    for data in uncached.data pipe.data; do
        HOME=/nonexistent warns "butter: rebuilt since the recording" stackcollapse "$data"
        lacks impostor <out
    done
    HOME=$PWD stackcollapse perf.data | has ";hot "
    rm butter
    HOME=/nonexistent warns "butter: missing" stackcollapse perf.data
}

# A pprof file with one sample, of weight 5, at an address below 256 MiB.
pprof_at() {
    local varint
    printf -v varint '\\x%02x' $(($1 & 127 | 128)) $(($1 >> 7 & 127 | 128)) $(($1 >> 14 & 127 | 128)) $(($1 >> 21))
    printf '\x0a\x02\x08\x01\x12\x04\x08\x07\x10\x05\x22\x07\x08\x07\x18%b\x32\x00\x32\x03cpu' "$varint"
}

@test "PLT entries have names, however they were linked" {
    lines '#include <stdlib.h>' 'int main(int n, char **v) { return labs(n) + atoi(v[0]); }' >plt.c
    for flags in -fuse-ld=bfd -fuse-ld=lld '-fcf-protection -Wl,-z,ibtplt,-z,now'; do
        # shellcheck disable=SC2086 # several flags
        cc -fno-builtin $flags -o plt plt.c
        for name in labs atoi; do
            pprof_at "0x$(objdump -d plt | sed -n "s/ <$name@plt>:$//p")" | stackcollapse --binary plt | is "$name@plt 5"
        done
    done
}

@test "libc's PLT entries have names, also those of the functions that are chosen at start-up" {
    local libc address target
    libc=$(cc -print-file-name=libc.so.6)
    objdump -d -j .plt "$libc" | sed -n '/@plt-/d; s/ <\(.*\)@plt>:$/ \1/p' >entries
    wc -l <entries | at_least 5
    # objdump knows the latter only by address. Any of the names that libc exports for one will do.
    readelf -W --dyn-syms "$libc" |
        awk '$4 == "IFUNC" { sub(/^0*/, "", $2); sub(/@.*/, "", $8); print "*ABS*+0x" $2, $8 "@plt 5" }' >exported
    while read -r address target; do
        pprof_at "0x$address" | stackcollapse --binary "$libc" >got
        if [[ $target != '*ABS*'* ]]; then
            is "$target@plt 5" <got
        elif grep -qF "$target " exported; then
            grep -xF "$target $(cat got)" exported || { cat got && false; }
        fi
    done <entries
}

@test "another kernel is named, and --kallsyms is shifted to the recording" {
    needs_event cpu-clock
    record -N -g dd if=/dev/zero of=/dev/null bs=1M count=3000
    stackcollapse -q perf.data >want
    has "vfs_read" <want
    sed 's/^ffffffff/fffffffe/' /proc/kallsyms >moved
    # Another build-id for the kernel: its entry holds the id 24 bytes before the name.
    place=$(grep -abo -F '[kernel.kallsyms]' perf.data | tail -n 1 | cut -d: -f1)
    printf 'other' | dd of=perf.data bs=1 seek=$((place - 24)) conv=notrunc status=none
    warns "from another kernel" stackcollapse perf.data
    lacks vfs_read <out
    stackcollapse -q --kallsyms moved perf.data | cmp want
}

@test "stacks that outgrow their copy are counted, with the cure" {
    lines 'void f(int n) { volatile char pad[999]; if (n) f(n - 1); else for (volatile int i = 0; i < 99999999; i++); }' 'int main(void) { f(30); }' >deep.c
    cc -o deep deep.c
    record -F 499 --call-graph dwarf ./deep
    warns "cut by the size of the stack copy and lack their roots; record with --call-graph dwarf,65528" stackcollapse perf.data
}

@test "pprof addresses are named from --binary" {
    cc -g -O1 -no-pie -o butter "$PROGRAMS/butter.c"
    pprof_at $((0x$(nm butter | sed -n 's/ t hot$//p') + 12)) >bare.pb
    stackcollapse --binary butter bare.pb | is "hot;churn 5"
    fails "check --binary" stackcollapse --binary nowhere bare.pb
}

@test "debuginfod is asked only with --debuginfod" {
    record_butter cc
    id=$(perf buildid-list -i butter)
    mkdir -p "server/buildid/$id"
    mv butter "server/buildid/$id/executable"
    export HOME=$PWD DEBUGINFOD_URLS=file://$PWD/server
    warns "missing" stackcollapse perf.data
    stackcollapse --debuginfod perf.data | has ";hot "
}

@test "a binary that is replaced during the recording is pointed out" {
    cc -O1 -o old "$PROGRAMS/butter.c"
    cc -O1 -Dhot=impostor -o new "$PROGRAMS/butter.c"
    turns=(sh -c 'cp old app && ./app 50 && mv app gone && cp new app && ./app 50')
    record -g "${turns[@]}"
    HOME=$PWD warns "app was replaced during the recording" stackcollapse perf.data
    rm app gone
    warns "app: rebuilt since" stackrecord -- "${turns[@]}"
}

@test "a recording's own limit on depth is reported" {
    cc -O0 -o butter "$PROGRAMS/butter.c"
    record --call-graph fp,2 -e cpu-clock:u ./butter 50
    warns "were cut at 2 frames" stackcollapse perf.data
}
