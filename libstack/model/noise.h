// Tells a change from noise, by Welch's t-test with sampling noise as the least variance.
// stacktop(1) states the method and its assumptions. Plain doubles here are in the profile's unit.
#pragma once

#include "model/profile.h"

// The accepted chance that anything at all is called significant when nothing has changed.
#define NOISE_LEVEL 0.05

// What one quantity, such as a function's self weight, was in the runs of one side.
struct noise_side {
    size_t runs;    // how many values were added
    double mean;    // their mean
    double squares; // the sum of their squared distances from the mean
    double period;  // the weight of one sample, or 0 if that is not known
};

// One quantity on both sides of a diff.
struct quantity {
    struct noise_side before; // in the old runs
    struct noise_side after;  // in the new ones
};

// What the runs say about a quantity's change.
struct verdict {
    double change; // the mean after, less the mean before
    double low;    // the lower end of the change's 95% interval
    double high;   // the upper end
    double p;      // the chance of so large a change from noise alone, before any correction
};

// Returns whether the profile is a diff in which each side has a period, or several runs.
bool noise_is_known(const struct profile *profile);

// Returns whether each side has several runs, so that variation between runs is covered.
bool noise_covers_runs(const struct profile *profile);

// Adds the value of one more run.
void noise_add_run(struct noise_side *side, double value);

// Returns the quantity that has these values, one for each column of a diff whose noise is known.
struct quantity noise_quantity(const struct profile *profile, const weight_t *values);

// Returns the p-value of a quantity's change. It is much faster than noise_judge.
double noise_p_value(const struct quantity *quantity);

// Returns a quantity's change, with its interval and p-value.
struct verdict noise_judge(const struct quantity *quantity);

// Returns about the smallest growth whose p-value would be at most `level` four times in five,
// in new runs like these. Returns INFINITY if the runs are too few for any to be that sure.
double noise_detectable(const struct quantity *quantity, double level);

// Returns the p-value that a quantity would have with all its weight on one side, and no variation
// between runs.
double noise_least_p_value(const struct quantity *quantity);

// The two corrections for many tests return the level at or below which a p-value is significant.
// Both sort their array.

// Holm's method, from the p-values of all tests.
double noise_holm_level(double *p_values, size_t count);

// Bonferroni's method as Tarone refined it, from the noise_least_p_value of all tests: those that
// are too light ever to be significant do not count.
double noise_tarone_level(double *least_p_values, size_t count);
