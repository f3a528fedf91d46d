// Running totals and short cuts over rows that are in order. With them, a tree's cost follows the
// number of frames that it draws, not the number of stacks beneath those.

/**
 * Returns an array in which element i is the sum for the first i rows.
 * @param {Uint32Array} rows
 * @param {Float64Array} first by row
 * @param {Float64Array} second by row; the larger of the two is counted
 */
function runningTotals(rows, first, second) {
    const totals = new Float64Array(rows.length + 1);
    for (let i = 0; i < rows.length; i++) totals[i + 1] = totals[i] + Math.max(first[rows[i]], second[rows[i]]);
    return totals;
}

/**
 * For each element, returns the place of the next one that is smaller, or the length.
 * @param {Uint32Array} values
 */
function findNextSmaller(values) {
    const { length } = values;
    const places = new Uint32Array(length);
    for (let i = length - 1; i >= 0; i--) {
        let next = i + 1;
        while (next < length && values[next] >= values[i]) next = places[next];
        places[i] = next;
    }
    return places;
}

class RowIndex {
    /**
     * @param {import("./decode.js").Stacks} stacks
     * @param {Uint32Array} rows
     * @param {Uint32Array} shared for each of `rows`: its first frames that the one before has too
     */
    constructor({ weight, before }, rows, shared) {
        this.shared = shared;
        this.nextShallower = findNextSmaller(shared);
        this.weights = runningTotals(rows, weight, weight);
        this.befores = runningTotals(rows, before, before);
        this.sizes = this.befores[rows.length] ? runningTotals(rows, weight, before) : this.weights;
    }

    /**
     * Sets a node's weights from its range.
     * @param {import("./tree.js").TreeNode} node
     */
    weigh(node) {
        const { from, to } = node;
        node.weight = this.weights[to] - this.weights[from];
        node.before = this.befores[to] - this.befores[from];
        node.size = this.sizes[to] - this.sizes[from];
    }

    /**
     * The end of the run of rows that share more than `depth` frames with the one at `from`.
     * @param {number} from
     * @param {number} to the end of their parent's range
     * @param {number} depth
     */
    runEnd(from, to, depth) {
        let end = from + 1;
        while (end < to && this.shared[end] > depth) end = this.nextShallower[end];
        return Math.min(end, to);
    }
}

/**
 * Returns null if the totals are too large to be exact: their differences would lose light rows.
 * @param {import("./decode.js").Stacks} stacks
 * @param {Uint32Array} rows none with a negative weight
 * @param {Uint32Array} shared for each of `rows`
 */
export function indexRows(stacks, rows, shared) {
    const index = new RowIndex(stacks, rows, shared);
    return Number.isSafeInteger(index.sizes[rows.length]) ? index : null;
}
