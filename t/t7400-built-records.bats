#!/usr/bin/env bats
# perf.data that is built record by record, for what is hard to record for real. No binary exists,
# so a frame is named after the file that is mapped at its address.
load helpers
load limited

# Builds ./data from the commands on standard input.
build() {
    "$PROGRAMS/build-records" >data
}

# collapse [OPTION]...: the stacks of ./data, without comments or warnings.
collapse() {
    stackcollapse -q "$@" data | grep -v '^# '
}

@test "an inherited group has running totals for each thread" {
    lines "event cpu-clock inherited-group" "event page-faults inherited-group" "comm 1 a" "comm 1/2 b" \
        "totals 1 100 1" "totals 1/2 100 5" "totals 1/2 200 5" "totals 1 250 3" | build
    collapse --metric cpu-clock | is "a 250" "b 200"
    collapse --metric page-faults | is "a 3" "b 5"
}

@test "a group that is not inherited has one total for all threads" {
    lines "event cpu-clock group" "comm 1 a" "comm 2 b" "totals 1 100" "totals 2 130" "totals 1 200" | build
    collapse | is "a 170" "b 30"
}

@test "a reused tid counts from zero, even if its fork was lost" {
    lines "event cpu-clock inherited-group" "comm 2 first" "totals 2 100" "exit 2" \
        "fork 2 1" "comm 2 second" "totals 2 150" "comm 2 third" "totals 2 40" | build
    collapse | is "first 100" "second 150" "third 40"
}

@test "a thread that execs keeps its totals under the leader's tid" {
    lines "event cpu-clock inherited-group" "comm 1 old" "fork 1/2 1" "totals 1 10" "totals 1/2 100" \
        "exit 1" "exec 1 new" "totals 1 130" | build
    collapse | is "new 30" "old 110"
}

# sleeps KIND: a recording by --off-cpu with two sleeps and a summary.
sleeps() {
    lines "event offcpu-time $1" "comm 7/8 app" "map 7 0x1000 0x1000 /no/app" "map 7 0x2000 0x1000 /no/libc" \
        "sleep 7/8 7000000 0x2010 0x1010" "sleep 7/8 7000000 0x2010 0x1010" "exit 7/8" \
        "summary 7/8 7000000 0x2010 0x1010" | build
}

@test "--off-cpu in both forms gives the sleeper's thread, stack and time" {
    for kind in off-cpu old-off-cpu; do
        sleeps "$kind"
        collapse | is "app;[app];[libc] 21000000"
        stackcollapse -q --header data | has "# unit: ns"
        collapse --events | grep -c 'tid=8' | is 3
    done
}

@test "the summaries of --off-cpu have no time" {
    for kind in off-cpu old-off-cpu; do
        sleeps "$kind"
        collapse --events | grep -c '\btime=' | is 2
        warns "--time" stackcollapse --time 0,100 data
        weight <out | is 14000000
    done
}

@test "a summary has its names however many processes have exited since its own" {
    {
        lines "event cpu-clock" "event offcpu-time off-cpu" "comm 7 early" "map 7 0x1000 0x1000 /no/app" \
            "sample 7 0x1010" "exit 7"
        seq 100 5100 | sed 's/.*/fork & 1\nexit &/'
        lines "summary 7 500 0x1010"
    } | build
    collapse --metric offcpu-time | is "early;[app] 500"
    collapse | is "early;[app] 1"
}

# in_kernel COMMAND...: a recording of a kernel with three modules, and ./kallsyms from that time.
in_kernel() {
    printf '%b\n' "ffffffff81000000 T _text" "ffffffff81000100 T schedule" "ffffffff81004000 T _etext" \
        "ffffffffc0010000 t pcm_open\t[snd_pcm]" "ffffffffc0011000 t pcm_write\t[snd_pcm]" \
        "ffffffffc0020000 t snd_open\t[snd]" "ffffffffc0030000 t own_work\t[own_mod]" \
        "ffffffffc0050000 t late_work\t[late]" >kallsyms
    lines "event cpu-clock" "comm 1 app" "kernel-map 0xffffffff81000000 0x4000 [kernel.kallsyms]_text" \
        "kernel-map 0xffffffffc0010000 0x3000 /lib/modules/6/snd-pcm.ko.xz" \
        "kernel-map 0xffffffffc0020000 0x1000 /lib/modules/6/snd.ko.zst" \
        "kernel-map 0xffffffffc0030000 0x1000 [own_mod]" "$@" | build
}

@test "modules are found under any spelling of their names" {
    in_kernel "kernel-sample 1 0xffffffffc0011010 0xffffffffc0020010 0xffffffffc0030010 0xffffffff81003000"
    quietly stackcollapse --kallsyms kallsyms data | is "app;schedule;own_work;snd_open;pcm_write 1"
}

@test "after another boot the kernel is shifted by its anchor, and modules lose their names" {
    in_kernel "kernel-sample 1 0xffffffffc0020010 0xffffffff81000110"
    sed -i 's/^ffffffff81/ffffffff9a/' kallsyms
    warns "such as /lib/modules/6/snd.ko.zst" stackcollapse --kallsyms kallsyms data
    is "app;schedule;[snd.ko.zst] 1" <out
}

@test "a module that has moved gets no wrong names, even where it overlaps its old place" {
    in_kernel "kernel-sample 1 0xffffffffc0011010 0xffffffffc0020010"
    sed 's/c0011000/c0012000/; s/c0010000/c0011000/' kallsyms >up
    sed 's/c0010000/c000f000/; s/c0011000/c0010000/' kallsyms >down
    sed 's/snd_pcm/other/' kallsyms >replaced
    for table in up down replaced; do
        warns "no longer where they were recorded" stackcollapse --kallsyms "$table" data
        is "app;snd_open;[snd-pcm.ko.xz] 1" <out
    done
}

@test "code between modules is not named after the symbol before it" {
    in_kernel "kernel-sample 1 0xffffffffc0040000 0xffffffffc0000000 0xffffffff81000110"
    collapse --kallsyms kallsyms | is "app;schedule;[unknown];[unknown] 1"
}

@test "a BPF program has its name for as long as it is registered" {
    local at=0xffffffffc0050000 sample="kernel-sample 1 0xffffffffc0050010"
    in_kernel "register $at 0x100 bpf_prog_a" "$sample" "unregister $at 0x100 bpf_prog_a" \
        "register $at 0x80 bpf_prog_b" "$sample" "$sample" "unregister $at 0x80 bpf_prog_b" "$sample"
    collapse --kallsyms kallsyms | is "app;bpf_prog_a 1" "app;bpf_prog_b 2" "app;late_work 1"
}

@test "a mapping replaces what it overlaps, and the rest keeps its offsets" {
    lines "event cpu-clock" "comm 1 app" "map 1 0x10000 0x3000 /no/a" "sample 1 0x11010" \
        "map 1 0x11000 0x1000 /no/b" "sample 1 0x12010 0x11010 0x10010" \
        "map 1 0xf000 0x3800 /no/c" "sample 1 0x12810 0x11010" | build
    collapse --addrs | is "app;[a <1010>] 1" "app;[a <10>];[b <10>];[a <2010>] 1" "app;[c <2010>];[a <2810>] 1"
}

@test "a fork copies mappings, a thread shares them, and an exec drops them" {
    lines "event cpu-clock" "comm 1 app" "map 1 0x1000 0x1000 /no/a" "fork 2 1" "fork 1/3 1" "fork 4 1" \
        "map 1 0x1000 0x1000 /no/b" "exec 4 new" "sample 2 0x1010" "sample 1/3 0x1010" "sample 4 0x1010" | build
    collapse --tid | is "app-1/3;[b] 1" "app-2/2;[a] 1" "new-4/4;[unknown] 1"
}

@test "a sample may follow its thread's exit, and a reused pid starts afresh" {
    lines "event cpu-clock" "comm 1 shell" "map 1 0x1000 0x1000 /no/sh" "fork 2 1" "exec 2 job" \
        "map 2 0x1000 0x2000 /no/job" "exit 2" "sample 2 0x1010" "fork 2 1" "sample 2 0x2010 0x1010" | build
    collapse | is "job;[job] 1" "shell;[sh];[unknown] 1"
}

# Folds ./data on one thread, with 128 MiB of address space for it and the libraries.
collapse_in_little_memory() {
    (ulimit -v 131072 && collapse -j 1)
}

@test "processes that have exited take no memory" {
    needs_memory_limit
    "$PROGRAMS/build-records" forks 50000 >data
    collapse_in_little_memory | is "app;[app];[lib1.so] 25000" "app;[app];[lib2.so] 25000"
}

@test "many mappings at falling addresses take little memory" {
    needs_memory_limit
    "$PROGRAMS/build-records" maps-down 60000 >data
    collapse_in_little_memory | is "app;[app];[lib1.so] 30000" "app;[app];[lib2.so] 30000"
}

@test "reused JIT addresses are named by the time of the sample" {
    "$PROGRAMS/build-records" jit-reuse 1000 >data
    collapse | is "app;[app];js"{0..4}" 200"
}

@test "the output is the same for any number of threads" {
    for shape in forks maps-down jit-reuse; do
        "$PROGRAMS/build-records" "$shape" 10000 >data
        stackcollapse -j 1 --events data >one 2>&1
        grep -c 'app;' one | is 10000
        for threads in 2 7; do
            stackcollapse -j "$threads" --events data 2>&1 | cmp one
        done
    done
}
