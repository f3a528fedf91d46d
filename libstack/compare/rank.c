#include "compare/rank.h"

#include <assert.h>

// The self weight that comes through one caller.
struct edge {
    uint32_t caller;
    uint32_t callee;
    weight_t after;
    weight_t before;
};

struct tally {
    weight_t total;
    weight_t total_before;
    size_t last_row;      // plus one; so that recursion counts once
    uint32_t last_caller; // plus one; most functions keep meeting the same caller
};

struct counter {
    struct function *functions; // by name
    VEC(struct tally) tallies;
    struct intern edge_ids;
    VEC(struct edge) edges;
};

static struct edge *find_edge(struct counter *c, uint32_t caller, uint32_t callee) {
    uint32_t key[2] = {caller, callee};
    uint32_t id = intern_add(&c->edge_ids, STR_OBJECT(key));
    if (id == NO_ID)
        return NULL;
    if (id == c->edges.len) {
        if (!vec_push(&c->edges, (struct edge){.caller = caller, .callee = callee}))
            return NULL;
        if (caller != NO_ID)
            c->functions[callee].callers++;
    }
    return &c->edges.at[id];
}

static bool count_row(struct counter *c, const struct row *row, struct sides sums, size_t number) {
    assert(row->stack.depth > 0);
    uint32_t caller = NO_ID;
    uint32_t callee = NO_ID;
    for (size_t i = 0; i < row->stack.depth; i++) {
        caller = callee;
        callee = stored_frame(row->stack, i);
        struct tally *tally = &c->tallies.at[callee];
        if (tally->last_row != number) {
            tally->last_row = number;
            tally->total += sums.after;
            tally->total_before += sums.before;
        }
        if (caller == NO_ID || tally->last_caller == caller + 1)
            continue;
        tally->last_caller = caller + 1;
        if (!find_edge(c, caller, callee))
            return false;
    }
    struct edge *edge = find_edge(c, caller, callee);
    if (!edge)
        return false;
    edge->after += sums.after;
    edge->before += sums.before;
    return true;
}

// Returns whether the edge is the largest so far.
static bool add_edge(weight_t sums[RANK_KEYS], weight_t weight) {
    weight_t largest = sums[RANK_SELF] - sums[RANK_SPREAD];
    bool is_largest = weight_abs(weight) > weight_abs(largest);
    if (is_largest)
        largest = weight;
    sums[RANK_SELF] += weight;
    sums[RANK_SPREAD] = sums[RANK_SELF] - largest;
    return is_largest;
}

static int compare_functions(const void *left, const void *right) {
    const struct function *a = left;
    const struct function *b = right;
    if (a->score != b->score)
        return COMPARE(b->score, a->score);
    if (a->after[RANK_TOTAL] != b->after[RANK_TOTAL])
        return COMPARE(b->after[RANK_TOTAL], a->after[RANK_TOTAL]);
    return str_compare(a->name, b->name);
}

static bool is_in_range(const struct function *f) {
    for (size_t key = 0; key < RANK_KEYS; key++) {
        if (!weight_fits(f->after[key]) || !weight_fits(f->before[key]))
            return false;
        if (!weight_fits(f->after[key] - f->before[key]))
            return false;
    }
    return true;
}

static struct function complete_function(const struct ranking *r, const struct counter *c,
                                         size_t id) {
    struct function f = c->functions[id];
    f.id = (uint32_t)id;
    f.name = profile_name(r->profile, id);
    f.after[RANK_TOTAL] = c->tallies.at[id].total;
    f.before[RANK_TOTAL] = c->tallies.at[id].total_before;
    for (size_t key = 0; key < RANK_KEYS; key++) {
        struct sides means = profile_means(r->profile, (struct sides){f.before[key], f.after[key]});
        f.before[key] = means.before;
        f.after[key] = means.after;
    }
    f.score = f.after[r->key] - f.before[r->key];
    return f;
}

// Turns the counts into the ranking, with only the names that some stack has.
static bool collect(struct ranking *r, const struct counter *c, struct diag *diag) {
    vec_each (edge, &c->edges) {
        struct function *callee = &c->functions[edge->callee];
        if (add_edge(callee->after, edge->after))
            callee->main_caller = edge->caller;
        if (add_edge(callee->before, edge->before))
            callee->main_caller_before = edge->caller;
    }
    r->functions.len = 0;
    for (size_t id = 0; id < c->tallies.len; id++) {
        if (!c->tallies.at[id].last_row)
            continue;
        struct function f = complete_function(r, c, id);
        if (!is_in_range(&f))
            return diag_fail(diag,
                             "a function's sum overflows " WEIGHT_LIMIT_TEXT "; use a larger unit");
        r->functions.at[r->functions.len++] = f;
    }
    vec_sort(&r->functions, compare_functions);
    return true;
}

static bool count_rows(struct ranking *r, struct counter *c) {
    size_t names = intern_count(&r->profile->names);
    if (!names)
        return true;
    if (!vec_extend(&r->functions, names) || !vec_extend(&c->tallies, names))
        return false;
    c->functions = r->functions.at;
    for (size_t i = 0; i < r->profile->rows.len; i++) {
        const struct row *row = profile_row(r->profile, i);
        if (!count_row(c, row, row_sums(r->profile, row), i + 1))
            return false;
    }
    return true;
}

bool ranking_build(struct ranking *r, const struct profile *profile, enum rank_key key,
                   struct diag *diag) {
    *r = (struct ranking){.profile = profile, .key = key};
    struct counter c = {0};
    bool ok = profile_total(profile, &r->total, diag) && count_rows(r, &c) && collect(r, &c, diag);
    vec_free(&c.tallies);
    intern_free(&c.edge_ids);
    vec_free(&c.edges);
    return ok;
}

const struct function *ranking_find_regression(const struct ranking *r, weight_t percent) {
    const struct function *worst = NULL;
    weight_t allowed;
    if (!weight_scale(weight_abs(r->total.before), percent, 100 * WEIGHT_ONE, &allowed))
        return NULL;
    vec_each (f, &r->functions) {
        weight_t growth = f->after[RANK_SELF] - f->before[RANK_SELF];
        if (growth <= allowed)
            continue;
        if (r->is_judged && !f->is_significant[RANK_SELF])
            continue;
        allowed = growth;
        worst = f;
    }
    return worst;
}

void ranking_free(struct ranking *r) {
    vec_free(&r->functions);
    for (size_t key = 0; key < RANK_KEYS; key++)
        vec_free(&r->by_run[key]);
}
