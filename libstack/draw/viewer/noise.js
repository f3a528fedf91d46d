// Tells a change from noise, as model/noise.c does. stacktop(1) states the method.
import { studentCritical, studentTails } from "./distribution.js";

/** The accepted chance that anything at all is called significant when nothing has changed. */
export const NOISE_LEVEL = 0.05;

/**
 * What one quantity, such as a frame's weight, was in the runs of one side.
 * @typedef {object} NoiseSide
 * @property {number} runs
 * @property {number} mean
 * @property {number} squares the sum of the runs' squared distances from the mean
 * @property {number} period the weight of one sample, or 0 if that is not known
 */

/** @typedef {{before: NoiseSide, after: NoiseSide}} Quantity */
/** @typedef {{variance: number, freedom: number}} Uncertainty */

/**
 * Welford's method, which loses no precision to a large mean.
 * @param {Iterable<number>} values one for each run
 * @param {number} period
 * @returns {NoiseSide}
 */
export function noiseSide(values, period) {
    const side = { runs: 0, mean: 0, squares: 0, period };
    for (const value of values) {
        const distance = value - side.mean;
        side.runs++;
        side.mean += distance / side.runs;
        side.squares += distance * (value - side.mean);
    }
    return side;
}

/**
 * The error of a side's mean, which is at least that of sampling the expected weight.
 * @param {NoiseSide} side
 * @param {number} expected
 * @returns {Uncertainty}
 */
function errorOfMean({ runs, squares, period }, expected) {
    const sampling = Math.abs(expected) * period;
    const observed = runs > 1 ? squares / (runs - 1) : 0;
    if (observed > sampling) return { variance: observed / runs, freedom: runs - 1 };
    return { variance: sampling / runs, freedom: Infinity };
}

/**
 * The degrees of freedom are those of Welch and Satterthwaite.
 * @param {Quantity} quantity
 * @param {number} [expected] the mean of both sides, in place of their own
 * @returns {Uncertainty}
 */
function errorOfChange(quantity, expected) {
    const before = errorOfMean(quantity.before, expected ?? quantity.before.mean);
    const after = errorOfMean(quantity.after, expected ?? quantity.after.mean);
    const variance = before.variance + after.variance;
    const doubt = before.variance ** 2 / before.freedom + after.variance ** 2 / after.freedom;
    return { variance, freedom: doubt ? variance ** 2 / doubt : Infinity };
}

/**
 * The mean if nothing changed. The side that took more samples says more about it.
 * @param {Quantity} quantity
 */
function pooledMean({ before, after }) {
    const hasPeriods = before.period > 0 && after.period > 0;
    const [first, second] = [before, after].map(({ runs, period }) => (hasPeriods ? runs / period : runs));
    return (first * Math.abs(before.mean) + second * Math.abs(after.mean)) / (first + second);
}

/**
 * @param {number} distance
 * @param {Uncertainty} error
 */
function chanceOf(distance, { variance, freedom }) {
    if (distance <= 0) return 1;
    if (variance === 0) return 0;
    return studentTails(distance / Math.sqrt(variance), freedom);
}

/**
 * The chance of so large a change from noise alone. The pooled test and the plain one must agree.
 * @param {Quantity} quantity
 */
export function pValue(quantity) {
    const { before, after } = quantity;
    const distance = Math.abs(after.mean - before.mean);
    const halfSample = Math.max(before.period, after.period) / 2;
    const pooled = chanceOf(distance - halfSample, errorOfChange(quantity, pooledMean(quantity)));
    return Math.max(pooled, chanceOf(distance, errorOfChange(quantity)));
}

/**
 * The 95% interval of the change.
 * @param {Quantity} quantity
 */
export function intervalOf(quantity) {
    const change = quantity.after.mean - quantity.before.mean;
    const { variance, freedom } = errorOfChange(quantity);
    const margin = studentCritical(NOISE_LEVEL, freedom) * Math.sqrt(variance);
    return { low: change - margin, high: change + margin, margin };
}

/**
 * The p-value with all the weight on one side, and no variation between runs.
 * @param {Quantity} quantity
 */
export function leastPValue({ before, after }) {
    const weight = Math.abs(before.mean) + Math.abs(after.mean);
    const steady = (/** @type {NoiseSide} */ side, /** @type {number} */ mean) => ({ ...side, mean, squares: 0 });
    const ifNew = pValue({ before: steady(before, 0), after: steady(after, weight) });
    const ifGone = pValue({ before: steady(before, weight), after: steady(after, 0) });
    return Math.min(ifNew, ifGone);
}

/**
 * The largest significant p-value, by Bonferroni's method as Tarone refined it.
 * @param {number[]} leastPValues of all tests
 */
export function taroneLevel(leastPValues) {
    const sorted = Float64Array.from(leastPValues).sort();
    let tests = 1;
    while (tests < sorted.length && sorted[tests] <= NOISE_LEVEL / tests) tests++;
    return NOISE_LEVEL / tests;
}
