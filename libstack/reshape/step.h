// One of stackfilter's steps, as an option gives it.
#pragma once

#include "base/pattern.h"
#include "base/vec.h"

// What a step does. Each is named after its option.
enum step_kind {
    STEP_KEEP,
    STEP_DROP,
    STEP_FOCUS,
    STEP_HIDE,
    STEP_PRUNE,
    STEP_RENAME,
    STEP_NO_RECURSION,
    STEP_NO_CYCLES,
    STEP_SHORTEN,
    STEP_MAX_DEPTH,
    STEP_MIN_PERCENT,
};

// A step starts as zeros, with its kind set. Members that its kind does not use stay zero.
struct step {
    enum step_kind kind;     // What it does.
    struct pattern *pattern; // What names are matched against. The step owns it.
    struct buf replacement;  // For --rename, what a match becomes, in PCRE2's syntax.
    bool replace_all;        // For --rename, whether every match is replaced, or only the first.
    size_t depth;            // The argument of --max-depth.
    double percent;          // The argument of --min-percent.
    // The filter's memory, by name id, so that each name is matched once: whether it matches, or
    // the id of its new name. For --no-cycles, the index at which it was last kept in a stack.
    id_vec answers;
};

// Compiles a step's argument: s/PATTERN/REPLACEMENT/FLAGS for --rename, and else a pattern.
bool step_compile(struct step *step, const char *text, struct diag *diag);
// Frees what a step holds.
void step_free(struct step *step);
