// When things ran: the samples' weights, added up in bins of time.
import { pathTo, rowsOnPath } from "./paths.js";
import { findMatches } from "./stacks.js";

/** @typedef {import("./decode.js").Samples} Samples */

/**
 * How time is cut up, from the first sample on.
 * @typedef {object} Grid
 * @property {number} count of bins in a series
 * @property {number} width of a bin, in ns
 * @property {number} blur the time around a sample without a duration over which it is spread, in ns
 * @property {boolean} byThread whether each thread has a series of its own
 */

/** So many samples are enough to find the usual interval between them. */
const INTERVALS_SEEN = 20000;

/**
 * The median time from a thread's sample to its next, or 0.
 * @param {Samples} samples
 */
export function usualInterval({ time, thread, threads }) {
    const latest = new Float64Array(threads.length).fill(Infinity);
    const gaps = [];
    for (let i = 0; i < Math.min(time.length, INTERVALS_SEEN); i++) {
        if (time[i] > latest[thread[i]]) gaps.push(time[i] - latest[thread[i]]);
        latest[thread[i]] = time[i];
    }
    return Float64Array.from(gaps).sort()[gaps.length >> 1] ?? 0;
}

/**
 * The weight in each bin. The series of threads lie one after another.
 * @param {Samples} samples
 * @param {Grid} grid
 * @param {Uint8Array} rows 1 for each that counts
 * @param {Uint8Array | null} threads the same; null for all of them
 */
export function binSamples(samples, { count, width, blur, byThread }, rows, threads) {
    const { time, duration, row, thread, weight } = samples;
    const bins = new Float64Array(byThread ? count * samples.threads.length : count);
    for (let i = 0; i < time.length; i++) {
        if (!rows[row[i]] || weight[i] <= 0 || (threads && !threads[thread[i]])) continue;
        const series = byThread ? thread[i] * count : 0;
        const isPoint = duration[i] < 0;
        const from = (isPoint ? time[i] - blur / 2 : time[i]) / width;
        const to = from + (isPoint ? blur : duration[i]) / width;
        const first = Math.min(Math.max(Math.floor(from), 0), count - 1);
        if (to <= first + 1 || to === from) {
            bins[series + first] += weight[i];
            continue;
        }
        const density = weight[i] / (to - from);
        for (let bin = first; bin < to && bin < count; bin++)
            bins[series + bin] += density * (Math.min(to, bin + 1) - Math.max(from, bin));
    }
    return bins;
}

/** @param {Float64Array} bins */
export function peakOf(bins) {
    let peak = 0;
    for (let i = 0; i < bins.length; i++) if (bins[i] > peak) peak = bins[i];
    return peak;
}

/**
 * Samples that are drawn in one colour.
 * @typedef {object} Layer
 * @property {"other" | "active" | "matched" | "picked"} kind
 * @property {Uint8Array} rows 1 for each that counts
 * @property {Uint8Array | null} threads the same; null for all of them
 */

/** What the timeline shows. That is always the whole recording, whatever range is selected. */
export class Activity {
    /**
     * @param {import("./view.js").View} view
     * @param {Samples} samples
     */
    constructor(view, samples) {
        this.view = view;
        this.samples = samples;
        /** The length of the axis, in ns. */
        this.length = Math.max(samples.end, 1);
        // Spreading samples keeps their rhythm from beating with the bins. The limit keeps gaps open.
        this.blur = Math.min(usualInterval(samples), this.length / 100);
    }

    /** 1 for each row that is not dropped. */
    get presentRows() {
        const stacks = this.view.editedStacks;
        return this.view.remember("present rows", [stacks], () => rowsOnPath(stacks, [], false));
    }

    /** 1 for each row that the search matches; null without one. */
    get matchedRows() {
        const { editedStacks, matchedNames } = this.view;
        if (!(matchedNames instanceof Uint8Array)) return null;
        return this.view.remember("matched rows", [editedStacks, matchedNames], () => {
            return findMatches(editedStacks, matchedNames).rows;
        });
    }

    /**
     * 1 for each row that leads through the selected frame or the picked function; null without either.
     * @param {import("./pane.js").Pane} pane
     */
    pickedRows(pane) {
        const path = pathTo(pane.selected);
        if (!path.length) return this.pickedFunctionRows;
        const { reversed } = pane.tree.shape;
        const stacks = this.view.wholeStacksOf(pane.tree);
        return this.view.remember("picked rows", [stacks, path.join(), reversed], () =>
            rowsOnPath(stacks, path, reversed),
        );
    }

    /** 1 for each row that holds the picked function; null without one. */
    get pickedFunctionRows() {
        const { editedStacks, pickedNames } = this.view;
        if (!pickedNames) return null;
        return this.view.remember("picked function rows", [editedStacks, pickedNames], () => {
            return findMatches(editedStacks, pickedNames).rows;
        });
    }

    /**
     * From back to front. The first holds all the others.
     * @param {import("./pane.js").Pane} pane
     * @param {Uint8Array | null} threads those to light up; null for all of them
     */
    layers(pane, threads) {
        const [present, matched, picked] = [this.presentRows, this.matchedRows, this.pickedRows(pane)];
        /** @type {Layer[]} */
        const layers = [];
        if (threads) layers.push({ kind: "other", rows: present, threads: null });
        layers.push({ kind: "active", rows: present, threads });
        if (matched) layers.push({ kind: "matched", rows: matched, threads });
        if (picked) layers.push({ kind: "picked", rows: picked, threads });
        return layers;
    }

    /**
     * @param {Layer} layer
     * @param {Grid} grid
     */
    bins({ kind, rows, threads }, grid) {
        const key = `bins of ${kind}${grid.byThread ? " by thread" : ""}`;
        return this.view.remember(key, [rows, threads, grid.count, grid.width, grid.blur], () =>
            binSamples(this.samples, grid, rows, threads),
        );
    }

    /**
     * Cuts the whole axis evenly.
     * @param {number} count
     * @param {boolean} byThread
     * @returns {Grid}
     */
    grid(count, byThread) {
        return { count, width: this.length / count, blur: this.blur, byThread };
    }
}
