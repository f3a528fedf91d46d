// What each function weighs. compare/rank.c computes the same for stacktop.
import { drawableRows } from "./stacks.js";

/** @typedef {{self: number, total: number, spread: number}} Sums */
/** @typedef {{name: number, after: Sums, before: Sums}} FunctionRow */

/**
 * @param {import("./decode.js").Stacks} stacks
 * @param {Float64Array} weights
 * @param {number} nameCount
 */
function sumByName({ frames, start, end, rows }, weights, nameCount) {
    const [self, total, largest] = [0, 0, 0].map(() => new Float64Array(nameCount));
    const lastRow = new Int32Array(nameCount).fill(-1);
    /** @type {Map<number, number>} self weight by function and caller */
    const edges = new Map();
    for (let i = 0; i < rows.length; i++) {
        const [row, leaf] = [rows[i], end[rows[i]] - 1];
        for (let at = start[row]; at <= leaf; at++) {
            if (lastRow[frames[at]] !== row) total[frames[at]] += weights[row];
            lastRow[frames[at]] = row;
        }
        const edge = (leaf > start[row] ? frames[leaf - 1] + 1 : 0) * nameCount + frames[leaf];
        edges.set(edge, (edges.get(edge) ?? 0) + weights[row]);
        self[frames[leaf]] += weights[row];
    }
    for (const [edge, weight] of edges) {
        if (Math.abs(weight) > Math.abs(largest[edge % nameCount])) largest[edge % nameCount] = weight;
    }
    return {
        isUsed: (/** @type {number} */ name) => lastRow[name] >= 0,
        of: (/** @type {number} */ name) => ({
            self: self[name],
            total: total[name],
            spread: self[name] - largest[name],
        }),
    };
}

/**
 * Counts only the stacks that the graph draws, so that the two agree.
 * @param {import("./decode.js").Stacks} stacks
 * @param {string[]} names
 * @param {boolean} isDiff
 * @returns {FunctionRow[]}
 */
export function weighFunctions(stacks, names, isDiff) {
    const drawn = { ...stacks, rows: drawableRows(stacks) };
    const after = sumByName(drawn, stacks.weight, names.length);
    const before = isDiff ? sumByName(drawn, stacks.before, names.length) : null;
    const none = { self: 0, total: 0, spread: 0 };
    return [...names.keys()]
        .filter(after.isUsed)
        .map((name) => ({ name, after: after.of(name), before: before?.of(name) ?? none }));
}
