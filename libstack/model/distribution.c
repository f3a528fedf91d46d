#include "model/distribution.h"

#include <assert.h>
#include <math.h>

// With more degrees of freedom, the normal distribution is closer than lgamma's rounding allows.
#define NORMAL_FREEDOM 1e7
// An iteration ends when a step changes the result by a smaller share.
#define PRECISION 1e-11

enum { MOST_STEPS = 1000 };

static double log_beta(double a, double b) {
    int sign; // lgamma would write this to a global
    return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

// Returns the nth numerator of the incomplete beta function's continued fraction (DLMF 8.17.23).
static double beta_numerator(int n, double x, double a, double b) {
    double m = floor(n / 2.0);
    double divisor = (a + n - 1) * (a + n);
    if (n % 2 == 0)
        return m * (b - m) * x / divisor;
    return -(a + m) * (a + b + m) * x / divisor;
}

static double avoid_zero(double value) {
    const double tiny = 1e-300;
    return fabs(value) < tiny ? tiny : value;
}

// Returns the regularised incomplete beta function, by Lentz's method. It converges quickly only
// for an x below about the distribution's mean.
static double lower_beta(double x, double a, double b) {
    double fraction = 1;
    double upper = 1;
    double lower = 0;
    for (int n = 1; n <= MOST_STEPS; n++) {
        double numerator = beta_numerator(n, x, a, b);
        upper = avoid_zero(1 + numerator / upper);
        lower = 1 / avoid_zero(1 + numerator * lower);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < PRECISION / 1000)
            break;
    }
    return exp(a * log(x) + b * log1p(-x) - log_beta(a, b)) / (a * fraction);
}

double student_tails(double t, double freedom) {
    assert(freedom > 0);
    if (freedom > NORMAL_FREEDOM)
        return erfc(fabs(t) / M_SQRT2);
    double a = freedom / 2;
    double b = 0.5;
    double x = freedom / (freedom + t * t);
    if (x < (a + 1) / (a + b + 2))
        return lower_beta(x, a, b);
    return 1 - lower_beta(t * t / (freedom + t * t), b, a);
}

static double student_density(double t, double freedom) {
    if (freedom > NORMAL_FREEDOM)
        return exp(-t * t / 2) / sqrt(2 * M_PI);
    double logarithm = -(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom / 2, 0.5);
    return exp(logarithm) / sqrt(freedom);
}

double student_critical(double chance, double freedom) {
    assert(chance > 0);
    // The tails are convex in t, so Newton's method climbs to the answer and never overshoots.
    double t = 0;
    for (int i = 0; i < MOST_STEPS; i++) {
        double step = (student_tails(t, freedom) - chance) / (2 * student_density(t, freedom));
        t += step;
        if (step <= t * PRECISION)
            break;
    }
    return t;
}
