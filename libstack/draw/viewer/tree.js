// A call tree that grows only where someone looks. A node is a range of `rows`; finding its
// children sorts that range by the next frame.
import { indexRows } from "./row-index.js";
import { drawableRows, sharedDepths } from "./stacks.js";

export const ROOT_NAME = -1;

export class TreeNode {
    /**
     * @param {TreeNode | null} parent
     * @param {number} name
     * @param {number} from
     */
    constructor(parent, name, from) {
        this.parent = parent;
        this.name = name;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        /** @type {number} the depth that its stacks start from, which in a chart is that of its band */
        this.base = parent ? parent.base : 0;
        this.from = from;
        this.to = from;
        this.weight = 0;
        this.before = 0;
        /** The sum over its stacks of the larger weight: its width. In a chart, its length. */
        this.size = 0;
        /** The size of all that lies to its left. In a chart, its start. */
        this.left = 0;
        this.self = 0;
        this.selfBefore = 0;
        /** @type {TreeNode[] | null} */
        this.children = null;
    }

    /**
     * Whether it is the other node, or leads to it.
     * @param {TreeNode} other
     */
    holds(other) {
        return this.depth <= other.depth && this.from <= other.from && other.to <= this.to;
    }
}

export class Tree {
    /**
     * @param {import("./decode.js").Stacks} stacks
     * @param {number} nameCount
     * @param {{reversed: boolean, heaviest: boolean, total: number}} shape
     * @param {import("./chart.js").Chart | null} chart makes the nodes instead, in a flame chart
     */
    constructor(stacks, nameCount, shape, chart = null) {
        this.stacks = stacks;
        this.shape = shape;
        this.chart = chart;
        this.rows = chart?.rows ?? drawableRows(stacks);
        /** Where it is known, `rows` are in order already, and a child ends where less is shared. */
        this.shared = shape.reversed || chart ? null : sharedDepths(stacks, this.rows);
        /** Where `rows` are in order, it finds and weighs a child without visiting its rows. */
        this.index = this.shared && indexRows(stacks, this.rows, this.shared);
        /** For each of `rows`: its next frame plus one, or 0 where it ends. */
        this.keys = new Uint32Array(this.rows.length);
        this.sorted = new Uint32Array(this.rows.length);
        this.counts = new Uint32Array(nameCount + 1);
        this.root = chart?.root ?? this.sum(new TreeNode(null, ROOT_NAME, 0), this.rows.length);
        if (!chart && shape.total > this.root.size) this.root.weight = this.root.size = shape.total;
    }

    /**
     * @param {TreeNode} node
     * @param {number} to
     */
    sum(node, to) {
        node.to = to;
        if (this.index) {
            this.index.weigh(node);
            return node;
        }
        const { weight, before } = this.stacks;
        const { rows } = this;
        let after = 0;
        let earlier = 0;
        let size = 0;
        for (let i = node.from; i < to; i++) {
            const row = rows[i];
            after += weight[row];
            earlier += before[row];
            size += weight[row] > before[row] ? weight[row] : before[row];
        }
        node.weight = after;
        node.before = earlier;
        node.size = size;
        return node;
    }

    /**
     * @param {number} row
     * @param {number} depth
     */
    keyAt(row, depth) {
        const { frames, start, end } = this.stacks;
        if (depth >= end[row] - start[row]) return 0;
        return frames[this.shape.reversed ? end[row] - 1 - depth : start[row] + depth] + 1;
    }

    /**
     * A stable counting sort, by `keys`.
     * @param {TreeNode} node
     */
    sortRange({ from, to }) {
        const { rows, keys, counts, sorted } = this;
        const distinct = [];
        for (let i = from; i < to; i++) if (counts[keys[i]]++ === 0) distinct.push(keys[i]);
        distinct.sort((a, b) => a - b);
        let next = from;
        for (const key of distinct) [counts[key], next] = [next, next + counts[key]];
        for (let i = from; i < to; i++) sorted[counts[keys[i]]++] = rows[i];
        rows.set(sorted.subarray(from, to), from);
        next = from;
        for (const key of distinct) {
            keys.fill(key, next, counts[key]);
            [next, counts[key]] = [counts[key], 0];
        }
    }

    /** @param {TreeNode} node */
    orderRange(node) {
        const { keys, rows } = this;
        let inOrder = true;
        for (let i = node.from; i < node.to; i++) {
            keys[i] = this.keyAt(rows[i], node.depth);
            if (i > node.from && keys[i] < keys[i - 1]) inOrder = false;
        }
        if (!inOrder) this.sortRange(node);
    }

    /**
     * The end of the run of rows that go on from a node as this one does.
     * @param {TreeNode} node
     * @param {number} from
     */
    runEnd({ to, depth }, from) {
        const { keys, shared, index } = this;
        if (index) return index.runEnd(from, to, depth);
        let end = from + 1;
        if (shared) while (end < to && shared[end] > depth) end++;
        else while (end < to && keys[end] === keys[from]) end++;
        return end;
    }

    /** @param {TreeNode} node */
    childrenOf(node) {
        if (node.children) return node.children;
        if (this.chart) {
            node.children = this.chart.split(node);
            return node.children;
        }
        if (!this.shared) this.orderRange(node);
        node.children = this.splitRange(node);
        if (this.shape.heaviest) {
            let left = node.left;
            for (const child of node.children.sort((a, b) => b.size - a.size))
                [child.left, left] = [left, left + child.size];
        }
        return node.children;
    }

    /**
     * Makes a child of each run, and adds up the node's own weight.
     * @param {TreeNode} node
     */
    splitRange(node) {
        const children = [];
        for (let from = node.from, to, left = node.left; from < node.to; from = to) {
            to = this.runEnd(node, from);
            const key = this.keyAt(this.rows[from], node.depth);
            const part = new TreeNode(node, key - 1, from);
            if (node.parent && to - from === node.to - node.from)
                [part.to, part.weight, part.before, part.size] = [to, node.weight, node.before, node.size];
            else this.sum(part, to);
            part.left = left;
            left += part.size;
            if (key) {
                children.push(part);
            } else {
                node.self += part.weight;
                node.selfBefore += part.before;
            }
        }
        return children;
    }

    /**
     * The node at this depth on a row's path, or the last before it.
     * @param {number} row
     * @param {number} depth
     */
    descend(row, depth) {
        let node = this.root;
        const isPresent = this.rows.includes(row);
        while (isPresent && node.depth < depth) {
            const name = this.keyAt(row, node.depth) - 1;
            const next = this.childrenOf(node).find((child) => child.name === name);
            if (!next) break;
            node = next;
        }
        return node;
    }

    /**
     * @param {{from: number, to: number}} range
     * @param {import("./stacks.js").Matches} matches
     */
    holdsMatch({ from, to }, matches) {
        for (let i = from; i < to; i++) if (matches.rows[this.rows[i]]) return true;
        return false;
    }
}
