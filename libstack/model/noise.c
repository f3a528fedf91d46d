#include "model/noise.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "model/distribution.h"

// The share of trials in which a detectable change is found.
#define POWER 0.8
// The search for that change ends at this multiple of the weight, or with a step of this share.
#define LARGEST_GROWTH 100
#define GROWTH_PRECISION 1e-3

// The uncertainty of a mean, or of a difference of means.
struct error {
    double variance;
    double freedom; // INFINITY if the variance is known, and not estimated
};

bool noise_is_known(const struct profile *profile) {
    if (!profile_is_diff(profile))
        return false;
    struct sides period = profile->header.period;
    bool knows_before = profile->columns.before > 1 || period.before > 0;
    bool knows_after = profile->columns.after > 1 || period.after > 0;
    return knows_before && knows_after;
}

bool noise_covers_runs(const struct profile *profile) {
    return profile->columns.before > 1 && profile->columns.after > 1;
}

// Welford's method, which loses no precision to a large mean.
void noise_add_run(struct noise_side *side, double value) {
    double distance = value - side->mean;
    side->runs++;
    side->mean += distance / (double)side->runs;
    side->squares += distance * (value - side->mean);
}

static struct noise_side side_of(const weight_t *values, size_t runs, weight_t period) {
    struct noise_side side = {.period = weight_to_double(period)};
    for (size_t run = 0; run < runs; run++)
        noise_add_run(&side, weight_to_double(values[run]));
    return side;
}

struct quantity noise_quantity(const struct profile *profile, const weight_t *values) {
    assert(noise_is_known(profile));
    struct runs runs = profile->columns;
    return (struct quantity){
        .before = side_of(values, runs.before, profile->header.period.before),
        .after = side_of(values + runs.before, runs.after, profile->header.period.after),
    };
}

// Returns the error of a side's mean, which is at least that of sampling a weight of `expected`.
static struct error error_of_mean(const struct noise_side *side, double expected) {
    assert(side->runs > 0);
    double runs = (double)side->runs;
    double sampling = fabs(expected) * side->period;
    double observed = side->runs > 1 ? side->squares / (runs - 1) : 0;
    if (observed > sampling)
        return (struct error){observed / runs, runs - 1};
    return (struct error){sampling / runs, INFINITY};
}

// The degrees of freedom are those of Welch and Satterthwaite.
static struct error error_of_difference(struct error before, struct error after) {
    double variance = before.variance + after.variance;
    double doubt = before.variance * before.variance / before.freedom +
                   after.variance * after.variance / after.freedom;
    if (doubt == 0)
        return (struct error){variance, INFINITY};
    return (struct error){variance, variance * variance / doubt};
}

static struct error error_of_change(const struct quantity *quantity, double expected_before,
                                    double expected_after) {
    struct error before = error_of_mean(&quantity->before, expected_before);
    struct error after = error_of_mean(&quantity->after, expected_after);
    return error_of_difference(before, after);
}

static struct error observed_error(const struct quantity *quantity) {
    return error_of_change(quantity, quantity->before.mean, quantity->after.mean);
}

// Returns the error if nothing changed, when both sides have one mean. The side that took more
// samples says more about that mean.
static struct error pooled_error(const struct quantity *quantity) {
    double before = (double)quantity->before.runs;
    double after = (double)quantity->after.runs;
    if (quantity->before.period > 0 && quantity->after.period > 0) {
        before /= quantity->before.period;
        after /= quantity->after.period;
    }
    double sum = before * fabs(quantity->before.mean) + after * fabs(quantity->after.mean);
    double mean = sum / (before + after);
    return error_of_change(quantity, mean, mean);
}

// Samples come whole, so half of one is no evidence.
static double continuity_correction(const struct quantity *quantity) {
    return MAX(quantity->before.period, quantity->after.period) / 2;
}

static double chance_of(double distance, struct error error) {
    if (distance <= 0)
        return 1;
    if (error.variance == 0)
        return 0;
    return student_tails(distance / sqrt(error.variance), error.freedom);
}

double noise_p_value(const struct quantity *quantity) {
    double distance = fabs(quantity->after.mean - quantity->before.mean);
    // Each test is too eager for some small counts, so both must agree. The second also keeps 0
    // out of a significant change's interval.
    double pooled = chance_of(distance - continuity_correction(quantity), pooled_error(quantity));
    double observed = chance_of(distance, observed_error(quantity));
    return MAX(pooled, observed);
}

struct verdict noise_judge(const struct quantity *quantity) {
    double change = quantity->after.mean - quantity->before.mean;
    struct error error = observed_error(quantity);
    double margin = student_critical(NOISE_LEVEL, error.freedom) * sqrt(error.variance);
    return (struct verdict){change, change - margin, change + margin, noise_p_value(quantity)};
}

// Returns the variance between runs that sampling does not explain, for a weight of 1. A busy or
// throttled machine stretches time, so this part grows with the square of the weight.
static double relative_variance(const struct quantity *quantity) {
    const struct noise_side sides[] = {quantity->before, quantity->after};
    double sum = 0;
    double freedom = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        double mean = fabs(sides[i].mean);
        if (mean == 0)
            continue;
        double own_freedom = (double)sides[i].runs - 1;
        double unexplained = sides[i].squares - own_freedom * mean * sides[i].period;
        sum += unexplained / (mean * mean);
        freedom += own_freedom;
    }
    return sum > 0 ? sum / freedom : 0;
}

// Returns the error that new runs would have around a mean. Even where sampling is all the noise,
// they often vary more by chance, and the test then has only their few degrees of freedom.
static struct error foreseen_error(const struct noise_side *side, double mean, double relative) {
    double runs = (double)side->runs;
    double sampling = mean * side->period;
    if (side->runs == 1)
        return (struct error){sampling, INFINITY};
    return (struct error){(sampling + relative * mean * mean) / runs, runs - 1};
}

// Returns by how many errors a change must exceed zero, to pass the test as often as POWER says.
static double errors_needed(double level, double freedom) {
    double critical = student_critical(level, freedom);
    // Three things scatter: the change itself, the error that the test will estimate, and our own
    // estimate of it. Each of the last two adds critical^2 / (2 freedom).
    double scatter = sqrt(1 + critical * critical / freedom);
    return critical + student_critical(2 * (1 - POWER), freedom) * scatter;
}

double noise_detectable(const struct quantity *quantity, double level) {
    double mean = fabs(quantity->before.mean);
    double relative = relative_variance(quantity);
    double half_sample = continuity_correction(quantity);
    struct error before = foreseen_error(&quantity->before, mean, relative);
    // Growth brings noise of its own, so the answer is approached in rounds. With few runs that
    // vary much, the noise outruns the growth.
    double growth = 0;
    while (growth <= LARGEST_GROWTH * (mean + half_sample)) {
        struct error after = foreseen_error(&quantity->after, mean + growth, relative);
        struct error error = error_of_difference(before, after);
        double needed = errors_needed(level, error.freedom) * sqrt(error.variance) + half_sample;
        if (needed <= growth * (1 + GROWTH_PRECISION))
            return needed;
        growth = needed;
    }
    return INFINITY;
}

double noise_least_p_value(const struct quantity *quantity) {
    double weight = fabs(quantity->before.mean) + fabs(quantity->after.mean);
    struct quantity extreme = *quantity;
    extreme.before.squares = 0;
    extreme.after.squares = 0;
    extreme.before.mean = 0;
    extreme.after.mean = weight;
    double if_new = noise_p_value(&extreme);
    extreme.before.mean = weight;
    extreme.after.mean = 0;
    double if_gone = noise_p_value(&extreme);
    return MIN(if_new, if_gone);
}

static int compare_doubles(const void *left, const void *right) {
    const double *a = left;
    const double *b = right;
    return COMPARE(*a, *b);
}

static void sort_doubles(double *values, size_t count) {
    if (count)
        qsort(values, count, sizeof *values, compare_doubles);
}

double noise_holm_level(double *p_values, size_t count) {
    sort_doubles(p_values, count);
    for (size_t passed = 0; passed < count; passed++) {
        double level = NOISE_LEVEL / (double)(count - passed);
        if (p_values[passed] > level)
            return level;
    }
    return NOISE_LEVEL;
}

double noise_tarone_level(double *least_p_values, size_t count) {
    sort_doubles(least_p_values, count);
    // Find the smallest number of tests at whose level no more than so many could pass.
    size_t tests = 1;
    while (tests < count && least_p_values[tests] <= NOISE_LEVEL / (double)tests)
        tests++;
    return NOISE_LEVEL / (double)tests;
}
