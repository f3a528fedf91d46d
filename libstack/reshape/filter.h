// stackfilter's steps.
#pragma once

#include "base/pattern.h"
#include "model/profile.h"

enum step_kind {
    STEP_KEEP,
    STEP_DROP,
    STEP_FOCUS,
    STEP_HIDE,
    STEP_PRUNE,
    STEP_RENAME,
    STEP_NO_RECURSION,
    STEP_SHORTEN,
    STEP_MAX_DEPTH,
    STEP_MIN_PERCENT,
};

struct step {
    enum step_kind kind;
    struct pattern *pattern;
    struct buf replacement;
    bool replace_all;
    size_t depth;
    double percent;
    id_vec answers; // by name, so that each is matched once: 1 or 0, or its new name
};

// Compiles a pattern, or s/PATTERN/REPLACEMENT/FLAGS, for a step whose kind is set.
bool step_compile(struct step *step, const char *text, struct diag *diag);
void step_free(struct step *step);

// Applies the steps in order. Fails if no stack is left.
bool filter_apply(struct profile *profile, struct step *steps, size_t count, int threads,
                  struct diag *diag);
