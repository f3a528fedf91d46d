// Which changes of frames and functions are more than noise. draw/verdicts.c does the same for the
// static picture.
import { intervalOf, leastPValue, NOISE_LEVEL, noiseSide, pValue, taroneLevel } from "./noise.js";
import { drawableRows } from "./stacks.js";

/** @typedef {import("./decode.js").Stacks} Stacks */
/** @typedef {import("./noise.js").Quantity} Quantity */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./tree.js").TreeNode} TreeNode */

/** With more frames that could be significant, they are not counted one by one. */
const MOST_VISITS = 20000;

/** What the runs say about one change. */
export class Verdict {
    /**
     * @param {Quantity} quantity
     * @param {number} level the largest p-value that is significant
     */
    constructor(quantity, level) {
        this.quantity = quantity;
        this.isSignificant = pValue(quantity) <= level;
    }

    get interval() {
        return intervalOf(this.quantity);
    }

    /** @param {import("./format.js").Amounts} amounts */
    describe(amounts) {
        const { low, high } = this.interval;
        const word = this.isSignificant ? "significant" : "within noise";
        return `95% interval ${amounts.signed(low)} to ${amounts.signed(high)}, ${word}`;
    }
}

/**
 * @template {object} K
 * @template V
 * @param {WeakMap<K, V>} cache
 * @param {K} key
 * @param {() => V} compute
 * @returns {V}
 */
function cached(cache, key, compute) {
    const value = cache.get(key) ?? compute();
    cache.set(key, value);
    return value;
}

/**
 * Whether a frame has all of its caller's stacks, and so is the same test again.
 * @param {TreeNode} node
 */
function repeatsParent({ parent, from, to }) {
    return parent !== null && parent.from === from && parent.to === to;
}

export class Judge {
    /**
     * @param {import("./runs.js").Runs} runs whose noise is known
     * @param {import("./decode.js").Profile} profile
     */
    constructor(runs, profile) {
        this.runs = runs;
        this.profile = profile;
        this.width = runs.counts.before + runs.counts.after;
        /** @type {WeakMap<Tree, number>} */
        this.levels = new WeakMap();
        /** @type {WeakMap<TreeNode, Quantity>} */
        this.totals = new WeakMap();
        /** @type {WeakMap<TreeNode, Quantity>} */
        this.selves = new WeakMap();
        /** @type {WeakMap<Stacks, Record<"self" | "total", (name: number) => Verdict>>} */
        this.functions = new WeakMap();
    }

    /**
     * Adds a row's weight in each run to the sums that start at an index.
     * @param {Float64Array} sums
     * @param {number} at
     * @param {Stacks} stacks
     * @param {number} row
     */
    addRow(sums, at, { weight, before }, row) {
        const { runs, width } = this;
        if (!runs.weights) {
            sums[at] += before[row];
            sums[at + 1] += weight[row];
            return;
        }
        // A chart's span may hold only a part of a row.
        const whole = this.profile.stacks;
        const share = (weight[row] + before[row]) / (whole.weight[row] + whole.before[row]);
        for (let run = 0; run < width; run++) sums[at + run] += share * runs.weights[row * width + run];
    }

    /**
     * @param {Float64Array} sums one for each run
     * @returns {Quantity}
     */
    quantityOf(sums) {
        const { counts, periods, step } = this.runs;
        const values = sums.map((sum) => sum * step);
        return {
            before: noiseSide(values.subarray(0, counts.before), periods.before),
            after: noiseSide(values.subarray(counts.before), periods.after),
        };
    }

    /**
     * @param {Stacks} stacks
     * @param {Iterable<number>} rows
     */
    weigh(stacks, rows) {
        const sums = new Float64Array(this.width);
        for (const row of rows) this.addRow(sums, 0, stacks, row);
        return this.quantityOf(sums);
    }

    /**
     * A frame's least p-value, which needs only its means.
     * @param {TreeNode} node
     */
    leastOf(node) {
        const { counts, periods } = this.runs;
        return leastPValue({
            before: { runs: counts.before, mean: node.before, squares: 0, period: periods.before },
            after: { runs: counts.after, mean: node.weight, squares: 0, period: periods.after },
        });
    }

    /**
     * All frames count that are heavy enough to be significant, so that no zoom changes a verdict.
     * @param {Tree} tree
     */
    findLevel(tree) {
        const tests = [];
        const waiting = [tree.root];
        let visits = 0;
        for (let node = waiting.pop(); node; node = waiting.pop()) {
            if (!repeatsParent(node)) {
                const least = this.leastOf(node);
                if (least > NOISE_LEVEL) continue;
                tests.push(least);
            }
            // No tree has more tests than twice its stacks.
            if (visits++ === MOST_VISITS) return NOISE_LEVEL / (2 * tree.rows.length);
            for (const child of tree.childrenOf(node)) waiting.push(child);
        }
        return taroneLevel(tests);
    }

    /** @param {Tree} tree */
    levelOf(tree) {
        return cached(this.levels, tree, () => this.findLevel(tree));
    }

    /**
     * The verdict on a frame's weight with all that it calls.
     * @param {Tree} tree
     * @param {TreeNode} node
     */
    ofFrame(tree, node) {
        const known = node.parent && repeatsParent(node) ? this.totals.get(node.parent) : null;
        const rows = tree.rows.subarray(node.from, node.to);
        const quantity = cached(this.totals, node, () => known ?? this.weigh(tree.stacks, rows));
        return new Verdict(quantity, this.levelOf(tree));
    }

    /**
     * The verdict on a frame's own weight. The stacks that a function ends come first when reversed.
     * @param {Tree} tree
     * @param {TreeNode} node
     */
    ofSelf(tree, node) {
        const isOwn = (/** @type {number} */ row) =>
            tree.shape.reversed ? node.depth === 1 : tree.keyAt(row, node.depth - node.base) === 0;
        const rows = tree.rows.subarray(node.from, node.to);
        const quantity = cached(this.selves, node, () => this.weigh(tree.stacks, rows.filter(isOwn)));
        return new Verdict(quantity, this.levelOf(tree));
    }

    /**
     * The verdicts on all functions, by measure and then by name.
     * @param {Stacks} stacks
     */
    ofFunctions(stacks) {
        return cached(this.functions, stacks, () => {
            const { width } = this;
            const { frames, start, end } = stacks;
            const nameCount = this.profile.names.length;
            const [self, total] = [0, 0].map(() => new Float64Array(nameCount * width));
            const lastRow = new Int32Array(nameCount).fill(-1);
            for (const row of drawableRows(stacks)) {
                for (let at = start[row]; at < end[row]; at++) {
                    if (lastRow[frames[at]] !== row) this.addRow(total, frames[at] * width, stacks, row);
                    lastRow[frames[at]] = row;
                }
                this.addRow(self, frames[end[row] - 1] * width, stacks, row);
            }
            return { self: this.judgeByName(self), total: this.judgeByName(total) };
        });
    }

    /** @param {Float64Array} sums name after name, one for each run */
    judgeByName(sums) {
        const { width } = this;
        const quantities = this.profile.names.map((_, name) =>
            this.quantityOf(sums.subarray(name * width, (name + 1) * width)),
        );
        const level = taroneLevel(quantities.map(leastPValue));
        return (/** @type {number} */ name) => new Verdict(quantities[name], level);
    }
}
