// Says why JIT code has no names, and how to get them.
#include "perf/jit.h"

static void report_ir(const struct jit *jit, const char *input_name) {
    const struct ir_files *ir = &jit->ir;
    if (jit->options->jit_ir && !ir->texts.len)
        diag_warn(jit->diag,
                  "%s: --jit-ir found no IR; record SpiderMonkey with IONPERF=ir or ir-ops, and "
                  "leave out perf inject",
                  input_name);
    for (size_t id = 0; id < ir->texts.len; id++) {
        if (ir->texts.at[id].len)
            continue;
        diag_warn(jit->diag,
                  "%s: %s is missing or empty, so some code has no opcodes; keep the IR files "
                  "beside the dump",
                  input_name, intern_key(&ir->paths, id).ptr);
        return;
    }
}

// Returns the process with the lowest pid whose code is nameless for lack of any file, or NULL.
// `recorded_a_dump` chooses among those whose dump has gone and those that never had one.
static const struct jit_process *find_fileless(const struct jit *jit, bool recorded_a_dump) {
    const struct jit_process *found = NULL;
    const struct jit_process *process = map_next(&jit->processes, NULL);
    for (; process; process = map_next(&jit->processes, process)) {
        if (!process->has_nameless || process->dump_path || process->has_map)
            continue;
        if ((process->dump_name != NULL) != recorded_a_dump)
            continue;
        if (!found || process->pid < found->pid)
            found = process;
    }
    return found;
}

void jit_report(const struct jit *jit, const char *input_name, uint64_t nameless_percent) {
    const struct jit_process *lost_dump = find_fileless(jit, true);
    if (lost_dump)
        diag_warn(
            jit->diag,
            "%s: JIT code has no names, because %s is missing; name its directory with --jit-dir",
            input_name, lost_dump->dump_name);
    const struct jit_process *silent = find_fileless(jit, false);
    if (silent)
        diag_warn(jit->diag,
                  "%s: process %d runs anonymous code with neither a jitdump nor /tmp/perf-%d.map; "
                  "if either has moved, use --jit-dir, else run node with --perf-prof, "
                  "java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or "
                  "SpiderMonkey with IONPERF, which needs a build with --enable-perf",
                  input_name, (int)silent->pid, (int)silent->pid);
    if (jit->wrong_clock)
        diag_warn(jit->diag,
                  "%s: the jitdump's times do not compare with the recording's, so reused "
                  "addresses have no names; record with perf record -k 1",
                  input_name);
    bool is_explained = lost_dump || silent || jit->wrong_clock;
    if (nameless_percent && !is_explained)
        diag_warn(jit->diag,
                  "%s: %" PRIu64 "%% of the frames are JIT code that its jitdump or perf map does "
                  "not name; let the process end by itself, and prefer a jitdump, which keeps "
                  "discarded code",
                  input_name, nameless_percent);
    report_ir(jit, input_name);
}
