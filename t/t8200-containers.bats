#!/usr/bin/env bats
# Processes in their own pid and mount namespaces, whose files are named by an inner pid.
load helpers

RECORDED=$FIXTURES/recorded

teardown() {
    # unshare ignores SIGTERM. Its --kill-child then ends the whole container.
    if [ -n "${container:-}" ]; then kill -KILL "$container" || true; fi
}

needs_namespaces() {
    record -- true
    mkdir private
    UNSHARE=(unshare -mpf --mount-proc --kill-child)
    if [ "$(id -u)" != 0 ]; then UNSHARE+=(-r); fi
    "${UNSHARE[@]}" mount -t tmpfs none private 2>refusal ||
        skip "the kernel refuses namespaces: $(cat refusal)"
}

# start_node FLAG: runs node as pid 1 with a /tmp of its own, until the test ends. Sets $pid.
start_node() {
    needs_namespaces
    mkfifo ready
    # shellcheck disable=SC2016 # the inner shell expands these
    "${UNSHARE[@]}" sh -c 'mount -t tmpfs none /tmp && cd /tmp && exec node "$1" --no-turbo-inlining -e "$2"' sh "$1" '
        function spin(n) { let x = 0; for (let i = 0; i < n; i++) x = (x * 31 + i) | 0; return x; }
        for (let i = 0; i < 300; i++) spin(1e5);
        // node buffers its jitdump, so more code has to follow.
        for (let i = 0; i < 20000; i++) new Function("return " + i)();
        console.log("ready");
        for (;;) spin(1e5);' >ready 3>&- &
    container=$!
    read -r <ready
    pid=$(pgrep -P "$container")
}

stop_container() {
    kill -KILL "$pid"
    wait "$container" || true
    container=
}

names_spin() {
    weight 'JS:.*spin' <"$1" | at_least "$(($(weight <"$1") / 2))"
}

# stored NAME [OPTION]...: reads a stored recording, with a copy of its files in ./root.
stored() {
    HOME=$PWD stackcollapse --symfs root "${@:2}" "$RECORDED/$1.data.gz"
}

copy_root() {
    cp -r "$RECORDED/root" .
    chmod -R u+w root
}

# build PERL: writes a recording in pipe form, from calls of `mapping` and `sample`.
# Its samples have an address, a pid and a call chain.
build() {
    perl -e '
        sub record { print pack("LSS", $_[0], 2, 8 + length $_[1]), $_[1] }
        sub mapping { my ($pid, $start, $offset, $major, $minor, $inode, $generation, $name) = @_;
            record(10, pack("LLQ3LLQQLL Z*x!8", $pid, $pid, $start, 1 << 20, $offset, $major, $minor,
                $inode, $generation, 5, 2, $name)) }
        sub sample { record(9, pack("QLLQqQ", $_[1], $_[0], $_[0], 2, -512, $_[1])) }
        print "PERFILE2", pack("Q", 16);
        record(64, pack("LLQ5 x80 Q", 1, 128, 0, 1, 35, 0, 0, 1));
        eval $ARGV[0]; die $@ if $@' "$1"
}

# A recording of one sample in the function `work` of a new library: PATH MAJOR MINOR INODE GENERATION.
sample_library() {
    build "mapping(5000001, 1 << 32, 0, $2, $3, $4, $5, '$1');
        sample(5000001, (1 << 32) + 0x$(nm "$1" | awk '$3 == "work" { print $1 }'))" >built.data
}

make_library() {
    echo 'void work(void) {}' | cc -shared -fPIC -x c -o "$1" -
}

@test "node's perf map is found through its root, and afterwards under its inner pid" {
    start_node --perf-basic-prof
    # The recipe's ten seconds are cut short.
    mkdir quick
    lines '#!/bin/sh' "exec $(command -v sleep) 0.3" >quick/sleep
    chmod +x quick/sleep
    PATH=$PWD/quick:$PATH pid=$pid recipe "A process in a container"
    has spin <container.svg
    stackcollapse perf.data >live
    names_spin live
    has 'spin [eval]' <live

    # A process that started after the recording merely has the same pid.
    cp perf.data old.data
    touch -d '1 hour ago' old.data
    stackcollapse -q old.data | lacks 'spin [eval]'

    stop_container
    warns "neither a jitdump nor" stackcollapse perf.data
    warns "process $pid takes its names from saved/perf-1.map" stackcollapse --jit-dir saved perf.data
    names_spin out
}

@test "node's jitdump is found through its root, and afterwards under its inner pid" {
    start_node --perf-prof
    record -k 1 -g -F 999 -p "$pid" -- sleep 0.3
    stackcollapse perf.data >live
    names_spin live
    mkdir -p root/tmp
    cp "/proc/$pid/root/tmp/jit-1.dump" root/tmp
    stop_container
    warns "/tmp/jit-1.dump is missing" stackcollapse perf.data
    stackcollapse --jit-dir root/tmp perf.data >out
    names_spin out
    stackcollapse --symfs root perf.data >out
    names_spin out
}

@test "a running container's binary is used, and not the host's at the same path" {
    needs_namespaces
    program='int puts(const char *), fflush(void *); void NAME(void) { for (;;); }
        int main(void) { puts(""); fflush(0); NAME(); }'
    cc -DNAME=inside -x c -o theirs - <<<"$program"
    cc -DNAME=outside -x c -o private/app - <<<"$program"
    mkfifo ready
    "${UNSHARE[@]}" sh -c 'mount -t tmpfs none private && cp theirs private/app && exec private/app' >ready 3>&- &
    container=$!
    read -r <ready
    pid=$(pgrep -P "$container")
    for ids in --no-buildid --buildid-mmap; do
        record "$ids" --no-buildid-cache -p "$pid" -- sleep 0.1
        mv perf.data "./$ids.data"
        HOME=$PWD stackcollapse "./$ids.data" | has "inside"
    done
    stop_container
    warns "no certain names for $PWD/private/app" stackcollapse ./--no-buildid.data
    HOME=$PWD warns "private/app: rebuilt" stackcollapse ./--buildid-mmap.data
    lacks outside <out
}

@test "a map under another pid is used only if it alone fits, and never in silence" {
    copy_root
    mv root/tmp/perf-27351.map root/tmp/perf-7.map
    echo "1000 10 elsewhere" >root/tmp/perf-8.map
    warns "process 27351 takes its names from root/tmp/perf-7.map" stored perf-map --jit-dir root/tmp
    has ";enter;mapped first 8" <out

    sed 's/mapped/rival/' root/tmp/perf-7.map >root/tmp/perf-9.map
    warns "ambiguous: both root/tmp/perf-7.map and root/tmp/perf-9.map fit" stored perf-map
    lacks first <out

    mv root/tmp/perf-7.map root/tmp/perf-27351.map
    quietly stored perf-map | has ";enter;mapped first 8"
}

@test "two containers with one inner pid are reported, and renaming tells them apart" {
    # shellcheck disable=SC2016 # this is Perl
    build 'for my $pid (5000001, 5000002) {
        mapping($pid, 1 << 33, 0, 0, 0, 0, 0, "/gone/jit-1.dump");
        mapping($pid, 1 << 32, 0, 0, 0, 0, 0, "//anon");
        sample($pid, 1 << 32) }' >built.data
    echo "100000000 10 one" >perf-1.map
    warns "perf-1.map is ambiguous: processes 5000001 and 5000002" stackcollapse --jit-dir . built.data
    mv perf-1.map perf-5000001.map
    echo "100000000 10 two" >perf-5000002.map
    quietly stackcollapse --jit-dir . built.data | is ":5000001;one 1" ":5000002;two 1"
}

@test "the host's namesake of a container's binary is reported" {
    make_library lib.so
    sample_library "$PWD/lib.so" 0 99999 "$(($(stat -c %i lib.so) + 1))" 0
    warns "no certain names for $PWD/lib.so" stackcollapse built.data
    quietly stackcollapse --symfs / built.data | has ";work 1"
}

@test "the inode generation that perf inject makes up is no sign of a rebuild" {
    make_library jitted-1-1.so
    read -r major minor inode < <(stat -c '%Hd %Ld %i' jitted-1-1.so)
    sample_library "$PWD/jitted-1-1.so" "$major" "$minor" "$inode" 1
    quietly stackcollapse built.data | has ";work 1"
    sample_library "$PWD/jitted-1-1.so" "$major" "$minor" "$((inode + 1))" 1
    warns "rebuilt since the recording" stackcollapse built.data
}
