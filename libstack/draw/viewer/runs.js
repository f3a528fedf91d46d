// The section of the profile that holds a diff's header, and the weights of its runs.

/**
 * @typedef {object} Runs
 * @property {{before: number, after: number}} counts at least one a side
 * @property {{before: number, after: number}} periods in the profile's steps; 0 where not known
 * @property {number} scale by which the weights before were multiplied, or 0
 * @property {Float64Array | null} weights row after row, one for each run; null without "# runs:"
 * @property {number} step of those weights, in the profile's steps
 */

/**
 * @param {{number: () => number, weight: () => number}} reader
 * @param {number} rowCount
 * @param {number} profileStep in billionths
 * @returns {Runs}
 */
export function readRuns(reader, rowCount, profileStep) {
    const periods = { before: reader.number() / profileStep, after: reader.number() / profileStep };
    const scale = reader.number() / 1e9;
    const counts = { before: reader.number(), after: reader.number() };
    if (!counts.before) return { counts: { before: 1, after: 1 }, periods, scale, weights: null, step: 1 };
    const step = reader.number() / profileStep;
    const weights = new Float64Array(rowCount * (counts.before + counts.after));
    for (let i = 0; i < weights.length; i++) weights[i] = reader.weight();
    return { counts, periods, scale, weights, step };
}

/**
 * Whether each side has a period, or several runs.
 * @param {Runs} runs
 */
export function isNoiseKnown({ counts, periods }) {
    return (counts.before > 1 || periods.before > 0) && (counts.after > 1 || periods.after > 0);
}
