// A profile: weighted stacks of interned names.
#pragma once

#include "base/diag.h"
#include "base/intern.h"
#include "model/weight.h"

enum { MAX_DEPTH = 1000000 };
#define TOO_DEEP_TEXT                                                                              \
    "a stack is deeper than the limit of a million frames; cut it, or check the input's format"

// Stands in where a sample has no frames at all, so that its weight is kept.
#define NO_STACK_NAME "[unknown]"

// The leaves under which time off the CPU stands; flamesvg gives them colours of their own.
#define OFF_CPU_NAME "[off-cpu]"
#define PREEMPTED_NAME "[preempted]"

// Name ids, root first. Borrowed.
struct stack {
    const uint32_t *frames;
    size_t depth;
};

struct row {
    struct stack stack; // never empty; owned by the profile
    weight_t weight;    // in a diff, the weight after
    weight_t before;    // 0 unless the profile is a diff
};

// Additions that wait.
struct row_queue {
    VEC(struct row) rows; // with only the depth of each stack
    id_vec frames;
};

// The zero value is an empty profile that merges.
struct profile {
    struct row_queue queue;
    bool keeps_queue; // for a caller that takes it away, to add it on another thread

    struct intern names;  // none holds ';' or a newline
    struct intern stacks; // the keys are arrays of name ids
    VEC(struct row) rows; // one for each distinct stack, or for each addition if unmerged
    bool unmerged;        // keeps the order of additions, for flame charts
    bool is_diff;
    char *unit; // or NULL
};

static inline struct stack stack_of(const id_vec *frames) {
    return (struct stack){frames->at, frames->len};
}
static inline struct str stack_key(struct stack stack) {
    return (struct str){(const char *)stack.frames, stack.depth * sizeof *stack.frames};
}
static inline struct stack stack_from_key(struct str key) {
    return (struct stack){(const void *)key.ptr, key.len / sizeof(uint32_t)};
}
static inline uint32_t stack_leaf(struct stack stack) {
    return stack.frames[stack.depth - 1];
}
size_t stack_common_depth(struct stack a, struct stack b);

static inline struct str profile_name(const struct profile *profile, size_t id) {
    return intern_key(&profile->names, id);
}

// Interns a frame name, turning ';' into ':', and a tab or newline into a space.
uint32_t name_intern(struct intern *names, struct str name);
bool name_push(struct intern *names, id_vec *frames, struct str name);

// A name without its _[k], _[j], _[i] or _[w], which only choose a colour.
struct str name_without_mark(struct str name);

// Adds weight to a stack, which is copied. Additions wait in a queue, which makes them twice as
// fast, and `rows` lacks them until profile_flush.
bool profile_queue(struct profile *profile, struct stack stack, weight_t weight, weight_t before);
bool profile_flush(struct profile *profile);
// Adds a queue's rows, and empties it. It touches only `stacks` and `rows`.
bool profile_add_queue(struct profile *profile, struct row_queue *queue);
void row_queue_free(struct row_queue *queue);

// Fails if the profile has another unit. `place` is for the message.
bool profile_set_unit(struct profile *profile, struct str unit, const char *place,
                      struct diag *diag);

// Changes a copy of a row's stack. Clearing `keep` removes the row; false stops with a failure.
typedef bool restack_fn(void *context, const struct row *row, id_vec *frames, bool *keep);
// Passes every row through `restack`, and merges those that become equal.
bool profile_restack(struct profile *profile, restack_fn *restack, void *context);

// Fails if a stack's sum is out of range.
bool profile_check_rows(const struct profile *profile, struct diag *diag);
// Sums all rows into one without a stack. Fails if the sum is out of range.
bool profile_total(const struct profile *profile, struct row *total, struct diag *diag);

// Appends "root;caller;leaf".
void stack_format(struct buf *out, const struct intern *names, struct stack stack);

void profile_free(struct profile *profile);
