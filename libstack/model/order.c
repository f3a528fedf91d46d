// Most input is sorted already, or nearly so. This finds out how little is left to do.
#include "model/order.h"

#include "model/key_sort.h"
#include "model/regroup.h"

// The most runs of sorted rows for which merging beats sorting.
enum { MOST_RUNS = 4 };

// Rows that are in order already.
struct sorted_run {
    size_t next; // the first that has not been merged
    size_t end;
};

// Divides the rows into sorted runs. Returns their number, or 0 if there are over MOST_RUNS.
static size_t find_runs(const struct ranks *ranks, size_t count, struct sorted_run *runs) {
    size_t found = 0;
    size_t start = 0;
    while (start < count) {
        if (found == MOST_RUNS)
            return 0;
        size_t end = start + 1;
        while (end < count && ranks_precede(ranks, end - 1, end))
            end++;
        runs[found++] = (struct sorted_run){start, end};
        start = end;
    }
    return found;
}

static void merge_runs(const struct ranks *ranks, struct sorted_run *runs, size_t count,
                       uint32_t *order) {
    while (count > 0) {
        struct sorted_run *least = &runs[0];
        for (size_t i = 1; i < count; i++)
            if (ranks_precede(ranks, runs[i].next, least->next))
                least = &runs[i];
        *order++ = (uint32_t)least->next;
        least->next++;
        if (least->next == least->end) {
            count--;
            *least = runs[count];
        }
    }
}

static void merge_known_runs(const struct ranks *ranks, uint32_t *order) {
    const struct profile *profile = ranks->profile;
    struct sorted_run runs[] = {{0, profile->second_run}, {profile->second_run, profile->rows.len}};
    bool has_second = profile->second_run < profile->rows.len;
    merge_runs(ranks, runs, has_second ? 2 : 1, order);
}

static bool sort_rows(const struct ranks *ranks, int threads, uint32_t *order) {
    // Rows from a sorted file or two only need merging.
    struct sorted_run runs[MOST_RUNS];
    size_t count = find_runs(ranks, ranks->profile->rows.len, runs);
    if (!count)
        return key_sort(ranks, threads, order);
    merge_runs(ranks, runs, count, order);
    return true;
}

bool profile_order(const struct profile *profile, enum row_order kind, int threads, id_vec *order) {
    size_t count = profile->rows.len;
    if (!vec_extend(order, count))
        return false;
    for (size_t i = 0; i < count; i++)
        order->at[i] = (uint32_t)i;
    bool is_in_order = kind == ORDER_BYTEWISE && profile->arrival == ARRIVED_SORTED;
    if (profile->unmerged || count < 2 || is_in_order)
        return true;

    struct ranks ranks;
    bool ok = ranks_build(&ranks, profile, kind);
    if (ok && kind == ORDER_BYTEWISE && profile->arrival == ARRIVED_TWO_RUNS)
        merge_known_runs(&ranks, order->at);
    else if (ok && kind == ORDER_BY_FRAME && profile->arrival == ARRIVED_SORTED)
        ok = regroup_rows(&ranks, order->at);
    else if (ok)
        ok = sort_rows(&ranks, threads, order->at);
    ranks_free(&ranks);
    return ok;
}
