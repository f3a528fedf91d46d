// Student's t distribution, as in model/distribution.c. With infinite freedom it is the normal one.

const NORMAL_FREEDOM = 1e7;
/** An iteration ends when a step changes the result by a smaller share. */
const PRECISION = 1e-11;
const MOST_STEPS = 1000;
/** From here on, Stirling's series is as exact as a double. */
const STIRLING_START = 15;

/** @param {number} x above 0 */
function logGamma(x) {
    let product = 1;
    for (; x < STIRLING_START; x++) product *= x;
    const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5) - 1 / (1680 * x ** 7);
    return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series - Math.log(product);
}

/**
 * @param {number} a
 * @param {number} b
 */
function logBeta(a, b) {
    return logGamma(a) + logGamma(b) - logGamma(a + b);
}

/**
 * 1 + a1 / (1 + a2 / (1 + ...)), by Lentz's method.
 * @param {(n: number) => number} numeratorAt
 */
function continuedFraction(numeratorAt) {
    const avoidZero = (/** @type {number} */ value) => value || 1e-300;
    let [fraction, upper, lower] = [1, 1, 0];
    for (let n = 1; n <= MOST_STEPS; n++) {
        const numerator = numeratorAt(n);
        upper = avoidZero(1 + numerator / upper);
        lower = 1 / avoidZero(1 + numerator * lower);
        fraction *= upper * lower;
        if (Math.abs(upper * lower - 1) < PRECISION / 1000) break;
    }
    return fraction;
}

/**
 * The regularised incomplete beta function (DLMF 8.17.22), for an x below about the mean.
 * @param {number} x
 * @param {number} a
 * @param {number} b
 */
function lowerBeta(x, a, b) {
    const fraction = continuedFraction((n) => {
        const m = Math.floor(n / 2);
        const dividend = n % 2 === 0 ? m * (b - m) : -(a + m) * (a + b + m);
        return (dividend * x) / ((a + n - 1) * (a + n));
    });
    return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta(a, b)) / (a * fraction);
}

/** @param {number} z */
function normalDensity(z) {
    return Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
}

/**
 * By a power series near 0, and by Laplace's continued fraction further out.
 * @param {number} z at least 0
 */
function normalTails(z) {
    if (z > 2) return (2 * normalDensity(z)) / (z * continuedFraction((n) => n / (z * z)));
    let sum = 0;
    for (let n = 3, term = z; sum + term > sum; n += 2) {
        sum += term;
        term *= (z * z) / n;
    }
    return 1 - 2 * normalDensity(z) * sum;
}

/**
 * The chance of a value at least as far from 0 as `t`, on either side.
 * @param {number} t
 * @param {number} freedom
 */
export function studentTails(t, freedom) {
    if (freedom > NORMAL_FREEDOM) return normalTails(Math.abs(t));
    const [a, b] = [freedom / 2, 0.5];
    const x = freedom / (freedom + t * t);
    if (x < (a + 1) / (a + b + 2)) return lowerBeta(x, a, b);
    return 1 - lowerBeta((t * t) / (freedom + t * t), b, a);
}

/**
 * @param {number} t
 * @param {number} freedom
 */
function studentDensity(t, freedom) {
    if (freedom > NORMAL_FREEDOM) return normalDensity(t);
    const logarithm = (-(freedom + 1) / 2) * Math.log1p((t * t) / freedom) - logBeta(freedom / 2, 0.5);
    return Math.exp(logarithm) / Math.sqrt(freedom);
}

/**
 * The distance from 0 beyond which the two tails hold a chance, by Newton's method.
 * @param {number} chance
 * @param {number} freedom
 */
export function studentCritical(chance, freedom) {
    let t = 0;
    for (let i = 0; i < MOST_STEPS; i++) {
        const step = (studentTails(t, freedom) - chance) / (2 * studentDensity(t, freedom));
        t += step;
        if (step <= t * PRECISION) break;
    }
    return t;
}
