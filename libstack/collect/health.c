#include "collect/health.h"

enum {
    // This is the default of kernel.perf_event_max_stack.
    DEFAULT_MAX_STACK = 127,
    // Most stacks end in a stray frame or two; this much is more than that.
    UNKNOWN_PERCENT = 30,
    UNKNOWN_KERNEL_PERCENT = 5,
    UNKNOWN_JIT_PERCENT = 1,
    // Every program has a few stacks that cannot be unwound, as in a stub or during an exec.
    ROOTLESS_PERCENT = 10,
    FEWEST_ROOTLESS = 10,
};

// A frame in which stacks ended early.
struct last_frame {
    struct str name;
    uint64_t stacks;
};

static uint64_t depth_limit(const struct health *health) {
    return health->max_stack ? health->max_stack : DEFAULT_MAX_STACK;
}

void health_count(struct health *health, const uint32_t frames[FRAME_CLASSES], bool has_chain) {
    uint64_t depth = 0;
    for (int kind = 0; kind < FRAME_CLASSES; kind++) {
        health->frames[kind] += frames[kind];
        depth += frames[kind];
    }
    health->samples++;
    if (!has_chain)
        health->without_chain++;
    // The kernel's limit counts only real frames, but that of perf script counts inlined ones too.
    uint64_t limit = depth_limit(health);
    if (depth == limit || depth - frames[FRAME_INLINED] == limit)
        health->cut++;
}

bool health_count_rootless(struct health *health, struct str last_frame) {
    struct last_frame *frame = map_ensure(&health->last_frames, last_frame, sizeof *frame);
    if (!frame)
        return false;
    frame->name = last_frame;
    frame->stacks++;
    health->rootless++;
    return true;
}

void health_free(struct health *health) {
    map_free(&health->last_frames);
}

uint64_t health_percent(const struct health *health, enum frame_class kind) {
    uint64_t all = 0;
    for (int each = 0; each < FRAME_CLASSES; each++)
        all += health->frames[each];
    if (!all)
        return 0;
    return 100 * health->frames[kind] / all;
}

static void report_unknown(const struct health *health, struct diag *diag, const char *name) {
    static const struct {
        enum frame_class kind;
        unsigned threshold;
        const char *advice;
    } rules[] = {
        {FRAME_UNKNOWN_USER, UNKNOWN_PERCENT,
         "are unknown; keep the symbols or install them (libc6-dbg), and build with frame pointers "
         "(-fno-omit-frame-pointer) or record with --call-graph dwarf"},
        {FRAME_UNKNOWN_KERNEL, UNKNOWN_KERNEL_PERCENT,
         "are unknown kernel code; kernel.kptr_restrict hides its symbols, so record and read as "
         "root, or set that to 0"},
        {FRAME_UNKNOWN_JIT, UNKNOWN_JIT_PERCENT,
         "are JIT code without names; give stackcollapse the perf.data itself, recorded with -k 1 "
         "and a jitdump or perf map, or run `perf inject -j` before perf script"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        uint64_t percent = health_percent(health, rules[i].kind);
        if (percent >= rules[i].threshold)
            diag_warn(diag, "%s: %" PRIu64 "%% of the frames %s", name, percent, rules[i].advice);
    }
}

static const char *cure_for_cuts(const struct health *health) {
    if (depth_limit(health) < DEFAULT_MAX_STACK)
        return "record with a larger depth in --call-graph";
    return "raise kernel.perf_event_max_stack, and --max-stack if you use perf script";
}

static void report_cuts(const struct health *health, struct diag *diag, const char *name) {
    if (health->cut)
        diag_warn(diag,
                  "%s: %" PRIu64 " of %" PRIu64 " stacks were cut at %" PRIu64
                  " frames and lack their roots; %s",
                  name, health->cut, health->samples, depth_limit(health), cure_for_cuts(health));
    if (health->cut_by_copy)
        diag_warn(diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " stacks were cut by the size of the stack copy and lack their roots; record "
                  "with --call-graph dwarf,65528, or with -g for Go, which switches stacks",
                  name, health->cut_by_copy, health->samples);
    if (health->not_unwound)
        diag_warn(diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " stacks are of 32-bit code, which is not unwound by DWARF; record it with -g",
                  name, health->not_unwound, health->samples);
}

static struct str usual_last_frame(const struct health *health) {
    struct last_frame usual = {0};
    const struct last_frame *frame = map_next(&health->last_frames, NULL);
    while (frame) {
        if (frame->stacks > usual.stacks)
            usual = *frame;
        frame = map_next(&health->last_frames, frame);
    }
    return usual.name;
}

static void report_rootless(const struct health *health, struct diag *diag, const char *name) {
    if (health->rootless < FEWEST_ROOTLESS)
        return;
    uint64_t percent = 100 * health->rootless / health->samples;
    if (percent < ROOTLESS_PERCENT)
        return;
    struct str usual = usual_last_frame(health);
    diag_warn(diag,
              "%s: %" PRIu64 "%% of the stacks end before their thread's root, most often at %.*s, "
              "whose caller cannot be found; keep that code's binary or perf map, and build it "
              "with unwind tables (-fasynchronous-unwind-tables) or frame pointers "
              "(-fno-omit-frame-pointer, or -XX:+PreserveFramePointer for Java); record Go with -g",
              name, percent, (int)usual.len, usual.ptr);
}

void health_report(const struct health *health, struct collector *collector) {
    struct diag *diag = collector_diag(collector);
    const char *name = collector_input_name(collector);
    if (health->lost)
        diag_warn(diag,
                  "%s: perf lost %" PRIu64 " event%s, so weights are too low; record with a larger "
                  "buffer (perf record -m 64M) or a lower rate",
                  name, health->lost, plural(health->lost));
    report_cuts(health, diag, name);
    report_rootless(health, diag, name);
    if (health->samples && health->without_chain == health->samples)
        diag_warn(diag, "%s: the samples have no call chains; record with -g or --call-graph dwarf",
                  name);
    report_unknown(health, diag, name);
    if (!health->samples && health->switches)
        collector_explain_empty(collector,
                                "there are switch records but no samples; record with `perf record "
                                "-e context-switches -c 1 -g --switch-events`, "
                                "as root or with kernel.perf_event_paranoid at 1 or less, since "
                                "context-switches:u never fires");
}
