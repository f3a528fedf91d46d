#include "collect/health.h"

enum {
    DEFAULT_MAX_STACK = 127,
    // Most stacks end in a stray frame or two; this much is more than that.
    UNKNOWN_PERCENT = 30,
    UNKNOWN_KERNEL_PERCENT = 5,
    UNKNOWN_JIT_PERCENT = 1,
};

void health_count(struct health *health, const uint32_t frames[FRAME_CLASSES], bool has_chain) {
    uint64_t depth = 0;
    for (int kind = 0; kind < FRAME_CLASSES; kind++) {
        health->frames[kind] += frames[kind];
        depth += frames[kind];
    }
    health->samples++;
    health->without_chain += !has_chain;
    health->cut += depth == DEFAULT_MAX_STACK || depth - frames[FRAME_INLINED] == DEFAULT_MAX_STACK;
}

static void report_unknown(const struct health *health, struct diag *diag, const char *name) {
    static const struct {
        enum frame_class kind;
        unsigned threshold;
        const char *advice;
    } rules[] = {
        {FRAME_UNKNOWN_USER, UNKNOWN_PERCENT,
         "are unknown; keep the symbols, and build with frame pointers (-fno-omit-frame-pointer) "
         "or record with --call-graph dwarf"},
        {FRAME_UNKNOWN_KERNEL, UNKNOWN_KERNEL_PERCENT,
         "are unknown kernel code; kernel.kptr_restrict hides its symbols, so record and read as "
         "root, or set that to 0"},
        {FRAME_UNKNOWN_JIT, UNKNOWN_JIT_PERCENT,
         "are JIT code without names; give stackcollapse the perf.data itself, recorded with -k 1 "
         "and a jitdump or perf map, or run `perf inject -j` before perf script"},
    };
    uint64_t all = 0;
    for (int kind = 0; kind < FRAME_CLASSES; kind++)
        all += health->frames[kind];
    for (size_t i = 0; all && i < COUNT_OF(rules); i++) {
        uint64_t percent = 100 * health->frames[rules[i].kind] / all;
        if (percent >= rules[i].threshold)
            diag_warn(diag, "%s: %" PRIu64 "%% of the frames %s", name, percent, rules[i].advice);
    }
}

void health_report(const struct health *health, struct collector *collector) {
    struct diag *diag = collector->diag;
    const char *name = collector->input_name;
    if (health->lost)
        diag_warn(diag,
                  "%s: perf lost %" PRIu64 " event%s, so weights are too low; record with a larger "
                  "buffer (-m 64M) or a lower rate",
                  name, health->lost, plural(health->lost));
    if (health->cut)
        diag_warn(diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " stacks were cut at 127 frames and lack their roots; raise "
                  "kernel.perf_event_max_stack, and give perf script --max-stack",
                  name, health->cut, health->samples);
    if (health->cut_by_copy)
        diag_warn(diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " stacks were cut by the size of the stack copy and lack their roots; record "
                  "with --call-graph dwarf,65528",
                  name, health->cut_by_copy, health->samples);
    if (health->samples && health->without_chain == health->samples)
        diag_warn(diag, "%s: the samples have no call chains; record with -g or --call-graph dwarf",
                  name);
    report_unknown(health, diag, name);
    if (!health->samples && health->switches)
        collector->why_empty = "there are switch records but no samples; record with `perf record "
                               "-e context-switches -c 1 -g --switch-events`, "
                               "as root or with kernel.perf_event_paranoid at 1 or less, since "
                               "context-switches:u never fires";
}
