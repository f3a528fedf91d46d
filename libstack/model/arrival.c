#include "model/arrival.h"

static int compare_to_row(const struct profile *profile, struct stored_stack stack, size_t number) {
    return stored_compare(stack, profile_row(profile, number)->stack, &profile->names);
}

// Looks for a stack at the end of the sorted rows from `first` on. Sets `number` to its row, or to
// `rows.len` if it belongs after them. Returns false if it belongs earlier.
static bool find_at_end(const struct profile *profile, struct stored_stack stack, size_t first,
                        size_t *number) {
    *number = profile->rows.len;
    if (first == profile->rows.len)
        return true;
    int order = compare_to_row(profile, stack, profile->rows.len - 1);
    if (order == 0)
        (*number)--;
    return order >= 0;
}

// Does the same for two runs, and goes past the first run's rows up to the stack.
static bool find_in_runs(struct profile *profile, struct stored_stack stack, size_t *number) {
    while (profile->passed < profile->second_run) {
        int order = compare_to_row(profile, stack, profile->passed);
        if (order < 0)
            break;
        *number = profile->passed++;
        if (order == 0)
            return true;
    }
    if (profile->passed) {
        *number = profile->passed - 1;
        int order = compare_to_row(profile, stack, *number);
        if (order <= 0)
            return order == 0;
    }
    return find_at_end(profile, stack, profile->second_run, number);
}

bool arrival_find(struct profile *profile, struct stored_stack stack, size_t *number) {
    if (profile->arrival == ARRIVED_SORTED) {
        if (find_at_end(profile, stack, 0, number))
            return true;
        // An unmerged profile repeats stacks, and so its second run would not be sorted.
        profile->arrival = profile->unmerged ? ARRIVED_UNSORTED : ARRIVED_TWO_RUNS;
        profile->second_run = profile->rows.len;
        profile->passed = 0;
    }
    if (profile->arrival == ARRIVED_TWO_RUNS && find_in_runs(profile, stack, number))
        return true;
    profile->arrival = ARRIVED_UNSORTED;
    return false;
}
