// The frames of a flame chart. As in any tree, a node is a range of `rows`, but its `left` and
// `size` are its place on the axis, and its children are stretches of neighbours with one frame.
import { ROOT_NAME, TreeNode } from "./tree.js";

/** @typedef {import("./chart-axis.js").Span} Span */
/** @typedef {import("./pane.js").Box} Box */

/** The rows that a band takes besides its frames: its label, and a gap. */
const BAND_EXTRA_ROWS = 2;

export class Chart {
    /**
     * @param {import("./chart-pieces.js").Pieces} pieces
     * @param {import("./decode.js").Stacks} stacks pieces of rows that are not among them leave gaps
     * @param {boolean} isTimed whether the lanes are threads
     * @param {Uint8Array | null} chosen 1 for each lane to show; null for all of them
     */
    constructor(pieces, stacks, isTimed, chosen) {
        this.pieces = pieces;
        this.stacks = stacks;
        this.isTimed = isTimed;
        const isPresent = new Uint8Array(stacks.start.length);
        for (const row of stacks.rows) isPresent[row] = 1;
        const isDrawn = (/** @type {number} */ piece) => isPresent[pieces.row[piece]] && pieces.weight[piece] >= 0;
        const lanes = pieces.lanes
            .map(({ label, members }, i) => ({ label, members: !chosen || chosen[i] ? members.filter(isDrawn) : [] }))
            .filter(({ members }) => members.length)
            .sort((a, b) => a.members[0] - b.members[0]);
        /** The pieces, by band. Finding a node's children may reorder its range. */
        this.order = new Uint32Array(lanes.reduce((count, { members }) => count + members.length, 0));
        /** The row of each in `order`. */
        this.rows = new Uint32Array(this.order.length);
        this.root = new TreeNode(null, ROOT_NAME, 0);
        this.root.size = pieces.extent;
        /** @type {{node: TreeNode, label: string}[]} in the order of their depths */
        this.bands = [];
        /** The depth of the first row, and the one after the last. */
        this.firstDepth = this.endDepth = Number(isTimed); // the root of several threads is not drawn
        for (const { label, members } of lanes) this.addBand(label, members);
        if (isTimed) this.root.children = this.bands.map(({ node }) => node);
    }

    /**
     * @param {string} label
     * @param {number[]} members
     */
    addBand(label, members) {
        const { root, pieces, stacks } = this;
        const band = new TreeNode(root, ROOT_NAME, root.to);
        let deepest = 0;
        for (const piece of members) {
            const row = pieces.row[piece];
            this.order[band.to] = piece;
            this.rows[band.to++] = row;
            band.weight += pieces.weight[piece];
            band.before += pieces.before[piece];
            deepest = Math.max(deepest, stacks.end[row] - stacks.start[row]);
        }
        band.size = root.size;
        band.depth = band.base = this.endDepth;
        root.to = band.to;
        root.weight += band.weight;
        root.before += band.before;
        this.bands.push({ node: this.isTimed ? band : root, label });
        this.endDepth += deepest + BAND_EXTRA_ROWS;
    }

    /**
     * The band that a row belongs to.
     * @param {number} depth
     */
    bandAt(depth) {
        return this.bands.filter(({ node }) => node.depth <= depth).at(-1);
    }

    /**
     * Makes a node's children, in the order of their starts, and adds up its own weight.
     * @param {TreeNode} node
     */
    split(node) {
        const { row, weight, before, start, end, reach } = this.pieces;
        const { stacks } = this;
        /** @type {TreeNode[]} */
        const children = [];
        /** @type {Map<number, {child: TreeNode, reach: number}>} each name's latest stretch */
        const latest = new Map();
        const members = this.order.slice(node.from, node.to);
        /** @type {(TreeNode | null)[]} for each member */
        const owners = new Array(members.length).fill(null);
        /** @type {{child: TreeNode, reach: number} | undefined} */
        let stretch;
        for (let i = 0; i < members.length; i++) {
            const piece = members[i];
            const at = stacks.start[row[piece]] + node.depth - node.base;
            if (at >= stacks.end[row[piece]]) {
                node.self += weight[piece];
                node.selfBefore += before[piece];
                continue;
            }
            if (stretch?.child.name !== stacks.frames[at]) stretch = latest.get(stacks.frames[at]);
            if (!stretch || start[piece] > stretch.reach) {
                stretch = { child: new TreeNode(node, stacks.frames[at], 0), reach: 0 };
                stretch.child.left = start[piece];
                latest.set(stacks.frames[at], stretch);
                children.push(stretch.child);
            }
            const { child } = stretch;
            stretch.reach = Math.max(stretch.reach, reach[piece]);
            child.size = Math.max(child.size, end[piece] - child.left);
            child.weight += weight[piece];
            child.before += before[piece];
            child.to++;
            owners[i] = child;
        }
        const isOnlyChild = children.length === 1 && children[0].to === members.length;
        if (isOnlyChild) [children[0].from, children[0].to] = [node.from, node.to];
        else this.gather(node.from, children, members, owners);
        return children;
    }

    /**
     * Gives each child a range of its own, since stretches may overlap. Pieces that go no
     * further come last.
     * @param {number} from
     * @param {TreeNode[]} children each with the number of its pieces in `to`
     * @param {Uint32Array} members
     * @param {(TreeNode | null)[]} owners
     */
    gather(from, children, members, owners) {
        let next = from;
        for (const child of children) {
            const count = child.to;
            child.from = child.to = next;
            next += count;
        }
        for (let i = 0; i < members.length; i++) {
            const owner = owners[i];
            const place = owner ? owner.to++ : next++;
            this.order[place] = members[i];
            this.rows[place] = this.pieces.row[members[i]];
        }
    }
}

/**
 * The visible children of a row's frames. Of those that are narrower than a pixel, each pixel
 * shows one: a match or the picked function if there is any, and the widest.
 * @param {import("./pane.js").Pane} pane
 * @param {Box[]} parents
 * @returns {Box[]}
 */
export function chartBoxes({ tree, span, scale, view }, parents) {
    const found = view.validMatches;
    /** @type {Box[]} */
    const boxes = [];
    /** @type {Map<number, Box & {matches: boolean}>} by pixel */
    const slivers = new Map();
    for (const { node: parent } of parents) {
        for (const node of parent ? tree.childrenOf(parent) : []) {
            const { left, size } = node;
            if (left > span.left + span.size) break;
            if (!overlaps(node, span)) continue;
            if (size * scale >= 1) {
                boxes.push({ node, left, size });
                continue;
            }
            const pixel = Math.floor(left * scale);
            const matches = node.name === view.picked || (found !== null && tree.holdsMatch(node, found));
            const rival = slivers.get(pixel);
            const wins = !rival || (matches === rival.matches ? size > rival.size : matches);
            if (wins) slivers.set(pixel, { node, left, size, matches });
        }
    }
    return [...boxes, ...slivers.values()];
}

/**
 * Whether a frame shows in a span. To touch it is enough only for a frame without length.
 * @param {Span} frame
 * @param {Span} span
 */
export function overlaps(frame, span) {
    const shared = commonSpan(frame, span).size;
    return shared > 0 || (shared === 0 && frame.size === 0);
}

/**
 * The part that two spans have in common. Its size is negative if they lie apart.
 * @param {Span} a
 * @param {Span} b
 * @returns {Span}
 */
export function commonSpan(a, b) {
    const left = Math.max(a.left, b.left);
    return { left, size: Math.min(a.left + a.size, b.left + b.size) - left };
}
