// The part of a recording that is selected: a range of time and some threads. Reads and writes
// them as the address has them, and weighs the stacks by the samples in them.

/** @typedef {import("./decode.js").Samples} Samples */

/**
 * In ns from the first sample. Both ends are included.
 * @typedef {{from: number, to: number}} TimeRange
 */

export const NS_PER_SECOND = 1e9;

/**
 * Reads "FROM,TO", in seconds, where either may be left out. Null if it is no range.
 * @param {string} text
 * @param {Samples} samples
 * @returns {TimeRange | null}
 */
export function parseRange(text, samples) {
    const ends = /^\+?(\d+\.?\d*|\.\d+)?,\+?(\d+\.?\d*|\.\d+)?$/.exec(text);
    if (!ends) return null;
    const from = Math.round(Number(ends[1] ?? 0) * NS_PER_SECOND);
    const to = ends[2] ? Math.round(Number(ends[2]) * NS_PER_SECOND) : Math.max(samples.end, from);
    return from <= to ? { from, to } : null;
}

/**
 * As seconds, with no more digits than it takes.
 * @param {number} time in ns
 */
export function formatSeconds(time) {
    return (time / NS_PER_SECOND).toFixed(9).replace(/\.?0+$/, "");
}

/** @param {TimeRange | null} range */
export function formatRange(range) {
    return range ? `${formatSeconds(range.from)},${formatSeconds(range.to)}` : "";
}

/**
 * Reads a list such as "0,4-7" of indexes in `samples.threads`. Null if it names none of them.
 * @param {string} text
 * @param {Samples} samples
 * @returns {Uint8Array | null} 1 for each thread that is named
 */
export function parseThreads(text, samples) {
    const chosen = new Uint8Array(samples.threads.length);
    for (const item of text.split(",")) {
        const ends = /^(\d+)(?:-(\d+))?$/.exec(item);
        if (ends) chosen.fill(1, Number(ends[1]), Number(ends[2] ?? ends[1]) + 1);
    }
    return chosen.includes(1) ? chosen : null;
}

/** @param {Uint8Array | null} chosen 1 for each thread to name */
export function formatThreads(chosen) {
    if (!chosen) return "";
    const items = [];
    for (let first = chosen.indexOf(1), last; first >= 0; first = chosen.indexOf(1, last + 1)) {
        last = first;
        while (chosen[last + 1]) last++;
        items.push(last > first ? `${first}-${last}` : `${first}`);
    }
    return items.join(",");
}

/**
 * The index of the first sample that starts at a time or later.
 * @param {Samples} samples
 * @param {number} time
 */
export function firstSampleFrom(samples, time) {
    let [low, high] = [0, samples.time.length];
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (samples.time[middle] < time) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * The stacks as the selected samples weigh them. One with a duration is clipped to the range.
 * @param {import("./decode.js").Stacks} stacks
 * @param {Samples} samples
 * @param {TimeRange | null} range null for all the time
 * @param {Uint8Array | null} threads null for all of them
 * @returns {import("./decode.js").Stacks}
 */
export function selectStacks(stacks, samples, range, threads) {
    const { from, to } = range ?? { from: 0, to: samples.end };
    const { time, duration, row, thread, weight } = samples;
    const sums = new Float64Array(stacks.weight.length);
    const isPresent = new Uint8Array(sums.length);
    for (let i = firstSampleFrom(samples, from - samples.longest); i < time.length && time[i] <= to; i++) {
        if (threads && !threads[thread[i]]) continue;
        let part = weight[i];
        if (duration[i] > 0) {
            const overlap = Math.min(time[i] + duration[i], to) - Math.max(time[i], from);
            if (overlap <= 0) continue;
            if (overlap < duration[i]) part = (part * overlap) / duration[i];
        } else if (time[i] < from) {
            continue;
        }
        sums[row[i]] += part;
        isPresent[row[i]] = 1;
    }
    return { ...stacks, weight: sums, rows: stacks.rows.filter((each) => isPresent[each]) };
}

/** @param {import("./decode.js").Stacks} stacks */
function sumOfRows({ rows, weight }) {
    let sum = 0;
    for (let i = 0; i < rows.length; i++) sum += weight[rows[i]];
    return sum;
}

/**
 * What scales the time outside a range to the time inside it; 0 if either is empty.
 * @param {Samples} samples
 * @param {TimeRange} range
 */
export function scaleByTime({ end }, { from, to }) {
    const inside = Math.max(Math.min(to, end) - from, 0);
    return inside < end ? inside / (end - inside) : 0;
}

/**
 * A diff from the rest of some stacks to a part of them.
 * @param {import("./decode.js").Stacks} whole
 * @param {import("./decode.js").Stacks} part
 * @param {number | null} scale of the rest; null to make the totals equal
 */
export function compareWithRest(whole, part, scale) {
    const rest = { ...whole, weight: whole.weight.map((weight, row) => weight - part.weight[row]) };
    const restSum = sumOfRows(rest);
    const factor = restSum > 0 ? (scale ?? Math.max(sumOfRows(part), 0) / restSum) : 0;
    const before = rest.weight.map((weight) => weight * factor);
    return { stacks: { ...whole, weight: part.weight, before }, scale: factor };
}
