// A call tree that grows only where someone looks. A node is a range of `rows`; finding its
// children sorts that range by the next frame.
import { drawableRows } from "./stacks.js";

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
        this.from = from;
        this.to = from;
        this.weight = 0;
        this.before = 0;
        /** The sum over its stacks of the larger weight: its width. */
        this.size = 0;
        /** The size of all that lies to its left. */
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
     * @param {{reversed: boolean, ordered: boolean, heaviest: boolean, total: number}} shape
     */
    constructor(stacks, nameCount, shape) {
        this.stacks = stacks;
        this.shape = shape;
        this.rows = drawableRows(stacks);
        /** For each of `rows`: its next frame plus one, or 0 where it ends. */
        this.keys = new Uint32Array(this.rows.length);
        this.sorted = new Uint32Array(this.rows.length);
        this.counts = new Uint32Array(nameCount + 1);
        this.root = this.sum(new TreeNode(null, ROOT_NAME, 0), this.rows.length);
        if (shape.total > this.root.size) this.root.weight = this.root.size = shape.total;
    }

    /**
     * @param {TreeNode} node
     * @param {number} to
     */
    sum(node, to) {
        const { weight, before } = this.stacks;
        let [after, earlier, size] = [0, 0, 0];
        for (let i = node.from; i < to; i++) {
            const row = this.rows[i];
            after += weight[row];
            earlier += before[row];
            size += Math.max(weight[row], before[row]);
        }
        return Object.assign(node, { to, weight: after, before: earlier, size });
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
    childrenOf(node) {
        if (node.children) return node.children;
        const { keys, rows } = this;
        const { shared } = this.stacks;
        const skips = shared && !this.shape.reversed;
        let inOrder = true;
        for (let i = node.from; i < node.to; i++) {
            // Most rows are known to go on as their neighbour does, which saves a cache miss.
            const repeats = skips && i > node.from && rows[i] === rows[i - 1] + 1 && shared[rows[i]] > node.depth;
            keys[i] = repeats ? keys[i - 1] : this.keyAt(rows[i], node.depth);
            if (i > node.from && keys[i] < keys[i - 1]) inOrder = false;
        }
        if (!inOrder && !this.shape.ordered) this.sortRange(node);
        node.children = this.splitRange(node);
        if (this.shape.heaviest && !this.shape.ordered) {
            let left = node.left;
            for (const child of node.children.sort((a, b) => b.size - a.size))
                [child.left, left] = [left, left + child.size];
        }
        return node.children;
    }

    /**
     * Makes a child of each run of equal keys, and adds up the node's own weight.
     * @param {TreeNode} node
     */
    splitRange(node) {
        const children = [];
        for (let from = node.from, to = from, left = node.left; from < node.to; from = to) {
            while (to < node.to && this.keys[to] === this.keys[from]) to++;
            const part = new TreeNode(node, this.keys[from] - 1, from);
            if (node.parent && to - from === node.to - node.from)
                [part.to, part.weight, part.before, part.size] = [to, node.weight, node.before, node.size];
            else this.sum(part, to);
            part.left = left;
            left += part.size;
            if (this.keys[from]) {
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
        const place = this.rows.indexOf(row); // which only sorting changes
        while (place >= 0 && node.depth < depth) {
            const name = this.keyAt(row, node.depth) - 1;
            const next = this.childrenOf(node).find((child) =>
                this.shape.ordered ? child.from <= place && place < child.to : child.name === name,
            );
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

    /**
     * The outermost matching node after another, or before it, drawn or not. It wraps around.
     * @param {TreeNode | null} current
     * @param {import("./stacks.js").Matches} matches
     * @param {1 | -1} direction
     */
    nextMatch(current, matches, direction) {
        const inOrder = (/** @type {TreeNode} */ node) =>
            direction > 0 ? this.childrenOf(node) : [...this.childrenOf(node)].reverse();
        const leadsOn = (/** @type {TreeNode} */ node) => this.holdsMatch(node, matches);
        for (let above = current; above; above = above.parent) if (matches.names[above.name]) current = above;
        let next = current && !matches.names[current.name] && leadsOn(current) ? current : undefined;
        for (; !next && current?.parent; current = current.parent) {
            const siblings = inOrder(current.parent);
            next = siblings.slice(siblings.indexOf(current) + 1).find(leadsOn);
        }
        next ??= this.root;
        while (next && !matches.names[next.name]) next = inOrder(next).find(leadsOn);
        return next;
    }
}
