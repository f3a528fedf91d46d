// A profile: stacks of interned names, each with one or more columns of weight. A plain profile
// has one column, a diff has two, and a diff of runs has one for each run, those before first.
//
// Unless it is said otherwise, a function here that returns false has run out of memory.
#pragma once

#include "model/header.h"
#include "model/rows.h"

// Additions that wait to be merged into a profile.
struct row_queue {
    struct rows rows;  // their stacks point at their frames only while they are added
    struct buf frames; // those of all the stacks, stored in order
};

// While stacks come in the order of their text, only the last row can equal a new one. If they then
// start again from the top, as a diff's second side does, one more row can. Both are usual, and
// need no index.
enum arrival {
    ARRIVED_SORTED,   // the rows are in order
    ARRIVED_TWO_RUNS, // so are those before `second_run`, and those from there on
    ARRIVED_UNSORTED,
};

// The zero value is an empty plain profile that merges equal stacks.
struct profile {
    struct row_queue queue; // what profile_flush has yet to add

    struct intern names;          // none holds ';' or a newline
    struct rows rows;             // one for each distinct stack, or for each addition if unmerged
    struct runs columns;          // of each side of a diff, and else zeros; see profile_set_columns
    bool unmerged;                // keeps the order of additions, for flame charts
    struct profile_header header; // what is known about the weights

    struct arena frames;    // holds the stacks of the rows
    enum arrival arrival;   // what is known of the order of the rows
    size_t second_run;      // for ARRIVED_TWO_RUNS: the number of that run's first row
    size_t passed;          // and how many rows of the first run the additions have gone past
    struct row_index index; // brought up to date when it is needed
};

// Frees what a profile holds, and leaves it empty.
void profile_free(struct profile *profile);

// Returns whether the profile has weights before as well as after.
static inline bool profile_is_diff(const struct profile *profile) {
    return profile->columns.before > 0;
}

// Returns how many weights each row has.
static inline size_t profile_columns(const struct profile *profile) {
    return MAX(profile->columns.before + profile->columns.after, 1);
}

// Returns how many bytes each row takes.
static inline size_t profile_row_size(const struct profile *profile) {
    return sizeof(struct row) + profile_columns(profile) * sizeof(weight_t);
}

// Returns one of the profile's `rows.len` rows. Adding to the profile may move it.
static inline struct row *profile_row(const struct profile *profile, size_t index) {
    return rows_at(&profile->rows, profile_row_size(profile), index);
}

// Returns the name that has this id.
static inline struct str profile_name(const struct profile *profile, size_t id) {
    return intern_key(&profile->names, id);
}

// Returns the sums of a row's columns before and after. To add up many rows exactly, add these,
// and give the result to profile_means.
static inline struct sides row_sums(const struct profile *profile, const struct row *row) {
    struct sides sums = {0};
    size_t column = 0;
    for (; column < profile->columns.before; column++)
        sums.before += row->weights[column];
    for (; column < profile_columns(profile); column++)
        sums.after += row->weights[column];
    return sums;
}

// Divides sums over all runs by the number of runs on their side.
static inline struct sides profile_means(const struct profile *profile, struct sides sums) {
    if (profile->columns.before > 1)
        sums.before = weight_mean(sums.before, profile->columns.before);
    if (profile->columns.after > 1)
        sums.after = weight_mean(sums.after, profile->columns.after);
    return sums;
}

// Returns a row's weight before and after, which for runs are the means. In a plain profile the
// weight is `after`, and `before` is 0.
static inline struct sides row_sides(const struct profile *profile, const struct row *row) {
    if (!profile_is_diff(profile))
        return (struct sides){.after = row->weights[0]};
    return profile_means(profile, row_sums(profile, row));
}

// The columns of a plain profile, and those of a diff with one weight a side.
#define COLUMNS_OF_PLAIN ((struct runs){0, 0})
#define COLUMNS_OF_DIFF ((struct runs){1, 1})

// Changes the columns to one of those, or to the numbers of runs.
// Rows that exist keep their last weight in the last column, and have 0 in the others.
bool profile_set_columns(struct profile *profile, struct runs columns);

// Adds weight to one column of a stack, which is copied. Additions wait in a queue, which makes
// them twice as fast, and `rows` lacks them until profile_flush.
bool profile_queue_column(struct profile *profile, struct stack stack, size_t column,
                          weight_t weight);

// Does the same for the last column, which is a plain profile's only one.
bool profile_queue(struct profile *profile, struct stack stack, weight_t weight);

// Does the same for all columns. `weights` has one for each.
bool profile_queue_row(struct profile *profile, struct stack stack, const weight_t *weights);

// Adds what waits in the profile's queue.
bool profile_flush(struct profile *profile);

// Adds a row at once to a plain profile with an empty queue. No row may have that stack yet.
bool profile_add_distinct(struct profile *profile, struct stack stack, weight_t weight);

// Frees the memory that only adding to the profile needs. Adding remains possible.
void profile_drop_index(struct profile *profile);

// Changes `frames`, which is a copy of the row's stack. Clearing `keep` removes the row. Returning
// false stops with a failure.
typedef bool restack_fn(void *context, const struct row *row, id_vec *frames, bool *keep);

// Passes every row through `restack`, in order, and merges those that become equal.
bool profile_restack(struct profile *profile, restack_fn *restack, void *context);

// Fails, with a description, if any weight of a row is out of range.
bool profile_check_rows(const struct profile *profile, struct diag *diag);

// Returns the sum of one column, which may be out of range.
weight_t profile_column_total(const struct profile *profile, size_t column);

// Sums all rows; for runs, `total` has the means. Fails, with a description, if the sum of a
// column is out of range.
bool profile_total(const struct profile *profile, struct sides *total, struct diag *diag);
