// Places what a flame chart draws along its axis: samples by their times, or else rows by weight.
import { drawableRows } from "./stacks.js";

/** @typedef {import("./decode.js").Stacks} Stacks */
/** @typedef {import("./decode.js").Samples} Samples */

/**
 * Samples or rows, as columns.
 * @typedef {object} Pieces
 * @property {Uint32Array} row of its stack
 * @property {Float64Array} weight
 * @property {Float64Array} before
 * @property {Float64Array} start
 * @property {Float64Array} end
 * @property {Float64Array} reach the latest start of a piece that still joins it
 * @property {{label: string, members: number[]}[]} lanes each with its pieces, in the order of their starts
 * @property {number} extent the length of the axis
 */

/** The length in ns of a sample when nothing at all suggests one. */
const LONE_SAMPLE_LENGTH = 1e6;

/**
 * Rows follow each other, each as long as its weight.
 * @param {Stacks} stacks
 * @param {number} total the least length of the axis
 * @returns {Pieces}
 */
export function placeRows(stacks, total) {
    const { weight, before } = stacks;
    const [start, end] = [0, 0].map(() => new Float64Array(weight.length));
    const members = Array.from(drawableRows(stacks));
    let extent = 0;
    for (const row of members) {
        start[row] = extent;
        extent += Math.max(weight[row], before[row]);
        end[row] = extent;
    }
    const lanes = [{ label: "all", members }];
    return { row: stacks.rows, weight, before, start, end, reach: end, lanes, extent: Math.max(extent, total) };
}

/**
 * The median distance between some samples that differ in time, or 0.
 * @param {Float64Array} time
 * @param {number[]} members
 */
function medianInterval(time, members) {
    const intervals = new Float64Array(members.length);
    for (let i = 1; i < members.length; i++) intervals[i] = time[members[i]] - time[members[i - 1]];
    const sorted = intervals.filter((interval) => interval > 0).sort();
    return sorted.length ? sorted[(sorted.length - 1) >> 1] : 0;
}

/**
 * A sample covers its duration. One without lasts for its weight, or for its thread's usual
 * interval, but no further than the thread's next sample.
 * @param {Samples} samples
 * @param {number} stepLength the ns that a step of weight stands for; 0 if weights are not times
 * @returns {Pieces}
 */
export function placeSamples(samples, stepLength) {
    const { time, duration, weight, row } = samples;
    const lanes = samples.threads.map(({ label }) => ({ label, members: /** @type {number[]} */ ([]) }));
    for (let i = 0; i < time.length; i++) lanes[samples.thread[i]].members.push(i);
    const intervals = lanes.map(({ members }) => (stepLength ? 0 : medianInterval(time, members)));
    const borrowed = intervals.find((interval) => interval > 0) ?? LONE_SAMPLE_LENGTH;
    const [end, reach, before] = [0, 0, 0].map(() => new Float64Array(time.length));
    let extent = 0;
    lanes.forEach(({ members }, thread) => {
        members.forEach((sample, i) => {
            if (duration[sample] >= 0) {
                end[sample] = reach[sample] = time[sample] + duration[sample];
            } else {
                const length = stepLength ? Math.max(weight[sample], 0) * stepLength : intervals[thread] || borrowed;
                const next = i + 1 < members.length ? time[members[i + 1]] : Infinity;
                end[sample] = Math.min(time[sample] + Math.round(length), next);
                reach[sample] = next - end[sample] < length / 2 ? next : end[sample];
            }
            extent = Math.max(extent, end[sample]);
        });
    });
    return { row, weight, before, start: time, end, reach, lanes, extent };
}
