#include "compare/verdict.h"

#include <assert.h>
#include <math.h>

typedef VEC(double) double_vec;
typedef VEC(struct branch) branch_vec;

static weight_t weight_of(double number) {
    double limit = (double)WEIGHT_MAX;
    double billionths = round(number * (double)WEIGHT_ONE);
    if (billionths >= limit)
        return WEIGHT_MAX;
    if (billionths <= -limit)
        return -WEIGHT_MAX;
    return (weight_t)billionths;
}

static struct bounds interval_of(struct quantity quantity) {
    struct verdict verdict = noise_judge(&quantity);
    return (struct bounds){weight_of(verdict.low), weight_of(verdict.high)};
}

static weight_t *values_of(const struct ranking *r, enum rank_key key, uint32_t id) {
    assert(r->by_run[key].len);
    return &r->by_run[key].at[id * profile_columns(r->profile)];
}

static void add_columns(weight_t *values, const struct row *row, size_t start, size_t end) {
    for (size_t column = start; column < end; column++)
        weight_add(&values[column], row->weights[column]);
}

static void sum_self(struct ranking *r) {
    for (size_t i = 0; i < r->profile->rows.len; i++) {
        const struct row *row = profile_row(r->profile, i);
        uint32_t leaf = stored_leaf(row->stack);
        add_columns(values_of(r, RANK_SELF, leaf), row, 0, profile_columns(r->profile));
    }
}

static bool sum_total(struct ranking *r) {
    VEC(size_t) last_row = {0}; // by name, plus one; so that recursion counts once
    if (!vec_extend(&last_row, intern_count(&r->profile->names)))
        return false;
    for (size_t i = 0; i < r->profile->rows.len; i++) {
        const struct row *row = profile_row(r->profile, i);
        for (size_t depth = 0; depth < row->stack.depth; depth++) {
            uint32_t id = stored_frame(row->stack, depth);
            assert(last_row.at);
            if (last_row.at[id] == i + 1)
                continue;
            last_row.at[id] = i + 1;
            add_columns(values_of(r, RANK_TOTAL, id), row, 0, profile_columns(r->profile));
        }
    }
    vec_free(&last_row);
    return true;
}

static bool sum_spread(struct ranking *r) {
    id_vec places = {0}; // by name, in the ranking
    if (!vec_extend(&places, intern_count(&r->profile->names)))
        return false;
    assert(places.at || !r->functions.len);
    for (uint32_t place = 0; place < r->functions.len; place++)
        places.at[r->functions.at[place].id] = place;

    size_t runs_before = r->profile->columns.before;
    for (size_t i = 0; i < r->profile->rows.len; i++) {
        const struct row *row = profile_row(r->profile, i);
        size_t depth = row->stack.depth;
        uint32_t caller = depth > 1 ? stored_frame(row->stack, depth - 2) : NO_ID;
        const struct function *f = &r->functions.at[places.at[stored_leaf(row->stack)]];
        weight_t *values = values_of(r, RANK_SPREAD, f->id);
        if (caller != f->main_caller_before)
            add_columns(values, row, 0, runs_before);
        if (caller != f->main_caller)
            add_columns(values, row, runs_before, profile_columns(r->profile));
    }
    vec_free(&places);
    return true;
}

static bool sum_by_run(struct ranking *r, enum rank_key key) {
    size_t count = intern_count(&r->profile->names) * profile_columns(r->profile);
    if (!vec_extend(&r->by_run[key], count))
        return false;
    if (key == RANK_TOTAL)
        return sum_total(r);
    if (key == RANK_SPREAD)
        return sum_spread(r);
    sum_self(r);
    return true;
}

static struct quantity function_quantity(const struct ranking *r, const struct function *f,
                                         enum rank_key key) {
    return noise_quantity(r->profile, values_of(r, key, f->id));
}

static double function_p_value(const struct ranking *r, const struct function *f,
                               enum rank_key key) {
    struct quantity quantity = function_quantity(r, f, key);
    return noise_p_value(&quantity);
}

static bool judge_key(struct ranking *r, enum rank_key key) {
    double_vec p_values = {0};
    if (!sum_by_run(r, key) || !vec_reserve(&p_values, r->functions.len))
        return false;
    // A function without weight is no test, and must not make the others harder to pass.
    vec_each (f, &r->functions)
        if (f->before[key] || f->after[key])
            p_values.at[p_values.len++] = function_p_value(r, f, key);
    r->level[key] = noise_holm_level(p_values.at, p_values.len);
    vec_free(&p_values);

    vec_each (f, &r->functions)
        if (f->before[key] != f->after[key])
            f->is_significant[key] = function_p_value(r, f, key) <= r->level[key];
    return true;
}

bool ranking_judge(struct ranking *r) {
    r->is_judged = noise_is_known(r->profile);
    if (!r->is_judged || !r->functions.len)
        return true;
    if (!judge_key(r, RANK_SELF))
        return false;
    if (r->key == RANK_SELF)
        return true;
    return judge_key(r, r->key);
}

struct bounds function_interval(const struct ranking *r, const struct function *f,
                                enum rank_key key) {
    return interval_of(function_quantity(r, f, key));
}

bool function_detectable(const struct ranking *r, const struct function *f, weight_t *growth) {
    struct quantity quantity = function_quantity(r, f, r->key);
    double detectable = noise_detectable(&quantity, r->level[r->key]);
    *growth = weight_of(detectable);
    return isfinite(detectable);
}

// Returns a quantity with a profile's periods, and no runs yet.
static struct quantity start_quantity(const struct profile *profile) {
    return (struct quantity){
        .before.period = weight_to_double(profile->header.period.before),
        .after.period = weight_to_double(profile->header.period.after),
    };
}

static void add_run(struct quantity *quantity, const struct profile *profile, size_t column,
                    weight_t value) {
    bool is_before = column < profile->columns.before;
    noise_add_run(is_before ? &quantity->before : &quantity->after, weight_to_double(value));
}

bool total_is_significant(const struct profile *profile, struct bounds *interval) {
    struct quantity quantity = start_quantity(profile);
    for (size_t column = 0; column < profile_columns(profile); column++)
        add_run(&quantity, profile, column, profile_column_total(profile, column));
    *interval = interval_of(quantity);
    return noise_p_value(&quantity) <= NOISE_LEVEL;
}

static struct quantity branch_quantity(const struct tree *tree, struct branch branch) {
    struct quantity quantity = start_quantity(tree->profile);
    for (size_t column = 0; column < profile_columns(tree->profile); column++)
        add_run(&quantity, tree->profile, column, tree_column(tree, branch, column));
    return quantity;
}

// Lists the least p-value of each frame that could be significant. What a frame calls is lighter
// than the frame, so the walk ends at those that could not.
static bool list_least_p_values(const struct tree *tree, branch_vec *waiting, double_vec *list) {
    if (!vec_push(waiting, tree_root(tree)))
        return false;
    while (waiting->len) {
        struct branch parent = waiting->at[--waiting->len];
        for (struct branch part = {0}; tree_next(tree, parent, &part);) {
            if (tree_is_self(tree, part))
                continue;
            struct quantity quantity = branch_quantity(tree, part);
            double least = noise_least_p_value(&quantity);
            if (least > NOISE_LEVEL)
                continue;
            if (!vec_push(list, least) || !vec_push(waiting, part))
                return false;
        }
    }
    return true;
}

bool tree_find_level(const struct tree *tree, double *level) {
    *level = NOISE_LEVEL;
    if (!noise_is_known(tree->profile))
        return true;
    branch_vec waiting = {0};
    double_vec list = {0};
    bool ok = list_least_p_values(tree, &waiting, &list);
    *level = noise_tarone_level(list.at, list.len);
    vec_free(&waiting);
    vec_free(&list);
    return ok;
}

bool branch_is_noise(const struct tree *tree, struct branch branch, double level) {
    if (!noise_is_known(tree->profile))
        return false;
    struct quantity quantity = branch_quantity(tree, branch);
    return noise_p_value(&quantity) > level;
}

struct bounds branch_interval(const struct tree *tree, struct branch branch) {
    return interval_of(branch_quantity(tree, branch));
}
