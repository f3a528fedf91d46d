// Drives the statistics of diffs.
//
//   noise tails T FREEDOM          prints the two tails of Student's t
//   noise critical CHANCE FREEDOM  prints the critical value
//   noise trials COUNT RUNS SAMPLES VARIATION GROWTH
//                                  prints the percentage of trials that trip --fail-above 1
//   noise power COUNT RUNS SAMPLES VARIATION
//                                  prints the percentage of trials that find the growth which an
//                                  earlier trial, without any, said that it could detect
//
// A trial compares simulated runs of 200 functions with shares of 1/rank. Each share varies from
// run to run by VARIATION, and that of the fifth, 3.4%, is multiplied by GROWTH on the second side.
// With GATE=plain in the environment the runs are not judged.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "compare/verdict.h"
#include "model/distribution.h"

enum { FUNCTIONS = 200, PLANTED = 4 };

struct scenario {
    size_t runs;
    double samples;
    double variation;
    double growth;
};

// POSIX fixes the sequence of erand48, so the trials are the same everywhere.
static unsigned short seed[3] = {1, 2, 3};

void memory_note_exhausted(void) {
    abort();
}

bool memory_was_exhausted(void) {
    return false;
}

static double uniform(void) {
    return 1 - erand48(seed);
}

static double normal(void) {
    double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * M_PI * uniform());
}

// Counts the arrivals of a Poisson process.
static int poisson(double mean) {
    int count = 0;
    double left = mean + log(uniform());
    while (left > 0) {
        count++;
        left += log(uniform());
    }
    return count;
}

static void require(bool ok) {
    if (!ok)
        abort();
}

static void simulate(struct profile *profile, const struct scenario *scenario) {
    double harmonic = 0;
    for (int rank = 1; rank <= FUNCTIONS; rank++)
        harmonic += 1.0 / rank;
    require(profile_set_columns(profile, (struct runs){scenario->runs, scenario->runs}));
    profile->header.period = (struct sides){WEIGHT_ONE, WEIGHT_ONE};
    for (int function = 0; function < FUNCTIONS; function++) {
        uint32_t id = intern_add(&profile->names, STR_OBJECT(function));
        require(id != NO_ID);
        struct stack stack = {.frames = &id, .depth = 1};
        for (size_t column = 0; column < 2 * scenario->runs; column++) {
            double mean = scenario->samples / harmonic / (function + 1);
            mean *= 1 + scenario->variation * normal();
            if (function == PLANTED && column >= scenario->runs)
                mean *= scenario->growth;
            require(profile_queue_column(profile, stack, column, poisson(mean) * WEIGHT_ONE));
        }
    }
    require(profile_flush(profile));
}

// Where growth was planted, only an alarm about that function counts.
static bool trips_gate(const struct scenario *scenario) {
    struct profile profile = {0};
    struct ranking ranking;
    struct diag diag = {0};
    simulate(&profile, scenario);
    require(ranking_build(&ranking, &profile, RANK_SELF, &diag));
    if (!getenv("GATE"))
        require(ranking_judge(&ranking));
    const struct function *worst = ranking_find_regression(&ranking, WEIGHT_ONE);
    bool trips = worst != NULL;
    if (trips && scenario->growth > 1)
        trips = worst->id == PLANTED;
    ranking_free(&ranking);
    profile_free(&profile);
    return trips;
}

// Returns the fifth function, as a judged ranking of one trial has it.
static const struct function *judge_trial(const struct scenario *scenario, struct profile *profile,
                                          struct ranking *ranking) {
    struct diag diag = {0};
    simulate(profile, scenario);
    require(ranking_build(ranking, profile, RANK_SELF, &diag));
    require(ranking_judge(ranking));
    vec_each (function, &ranking->functions)
        if (function->id == PLANTED)
            return function;
    abort();
}

// Where no growth is named as detectable, nothing counts as found.
static bool finds_detectable_growth(struct scenario scenario) {
    struct profile profile = {0};
    struct ranking ranking;
    const struct function *function = judge_trial(&scenario, &profile, &ranking);
    weight_t growth;
    bool is_named = function_detectable(&ranking, function, &growth);
    scenario.growth = 1 + (double)growth / (double)function->before[RANK_SELF];
    ranking_free(&ranking);
    profile_free(&profile);
    if (!is_named)
        return false;

    profile = (struct profile){0};
    bool is_found = judge_trial(&scenario, &profile, &ranking)->is_significant[RANK_SELF];
    ranking_free(&ranking);
    profile_free(&profile);
    return is_found;
}

static double number(const char *text) {
    return strtod(text, NULL);
}

int main(int argc, char **argv) {
    if (argc == 4 && !strcmp(argv[1], "tails")) {
        printf("%.10g\n", student_tails(number(argv[2]), number(argv[3])));
        return 0;
    }
    if (argc == 4 && !strcmp(argv[1], "critical")) {
        printf("%.3f\n", student_critical(number(argv[2]), number(argv[3])));
        return 0;
    }
    bool is_power = argc == 6 && !strcmp(argv[1], "power");
    bool is_gate = argc == 7 && !strcmp(argv[1], "trials");
    if (!is_power && !is_gate)
        return 2;
    int trials = (int)number(argv[2]);
    struct scenario scenario = {(size_t)number(argv[3]), number(argv[4]), number(argv[5]),
                                is_gate ? number(argv[6]) : 1};
    int tripped = 0;
    for (int i = 0; i < trials; i++)
        tripped += is_gate ? trips_gate(&scenario) : finds_detectable_growth(scenario);
    printf("%.1f\n", 100.0 * tripped / trials);
    return 0;
}
