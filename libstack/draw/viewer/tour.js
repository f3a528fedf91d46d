// Steps through the frames of a search's matches or of the picked function, the widest first.
// Only outermost frames count, so that recursion is one stop.
import { COMFORTABLE_WIDTH } from "./pane.js";
import { findMatches } from "./stacks.js";

/** @typedef {import("./pane.js").Pane} Pane */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./tree.js").TreeNode} TreeNode */

/**
 * A frame to visit. Those of a merged graph get their nodes only when visited, as they may be many.
 * @typedef {object} Stop
 * @property {Pane} pane
 * @property {TreeNode | null} node
 * @property {number} row of one of its stacks
 * @property {number} depth
 * @property {number} size
 * @property {boolean} isWide whether it was easy to see when the tour began
 */

/**
 * Orders two stops by the names that lead to them; 0 if they are one frame.
 * @param {Tree} tree
 * @param {Stop} a
 * @param {Stop} b
 */
function compareStops(tree, a, b) {
    for (let depth = 0; depth < Math.min(a.depth, b.depth); depth++) {
        const difference = tree.keyAt(a.row, depth) - tree.keyAt(b.row, depth);
        if (difference) return difference;
    }
    return a.depth - b.depth;
}

/**
 * The matching frames beyond a node of a merged graph.
 * @param {Pane} pane
 * @param {TreeNode} scope
 * @param {Uint8Array} names 1 for each that matches
 */
function stopsInGraph(pane, scope, names) {
    const { tree } = pane;
    const { weight, before } = tree.stacks;
    /** @type {Stop[]} one for each stack */
    const parts = [];
    for (const row of tree.rows.subarray(scope.from, scope.to)) {
        let depth = scope.depth;
        let key = tree.keyAt(row, depth);
        while (key && !names[key - 1]) key = tree.keyAt(row, ++depth);
        const size = Math.max(weight[row], before[row]);
        if (key) parts.push({ pane, node: null, row, depth: depth + 1, size, isWide: false });
    }
    /** @type {Stop[]} */
    const stops = [];
    for (const part of parts.sort((a, b) => compareStops(tree, a, b))) {
        const last = stops.at(-1);
        if (last && compareStops(tree, last, part) === 0) last.size += part.size;
        else stops.push(part);
    }
    for (const stop of stops) stop.isWide = scope === pane.zoom && stop.size * pane.scale >= COMFORTABLE_WIDTH;
    return stops;
}

/**
 * A chart's matching frames: those in sight if there are any. They keep their order in time, but
 * the narrow ones come last.
 * @param {Pane} pane
 * @param {Uint8Array} names
 */
function stopsInChart(pane, names) {
    const { tree } = pane;
    const matches = findMatches(tree.stacks, names);
    /** @type {Stop[]} */
    const stops = [];
    const seen = [];
    const waiting = [tree.root];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
        if (!names[node.name]) {
            for (const child of tree.childrenOf(node)) if (tree.holdsMatch(child, matches)) waiting.push(child);
            continue;
        }
        const isWide = pane.visiblePart(node).size * pane.scale >= COMFORTABLE_WIDTH;
        const stop = { pane, node, row: tree.rows[node.from], depth: node.depth, size: node.size, isWide };
        stops.push(stop);
        if (pane.isInZoom(node)) seen.push(stop);
    }
    return (seen.length ? seen : stops).reverse().sort((a, b) => Number(b.isWide) - Number(a.isWide));
}

/**
 * The stops within the zoom, or else in the whole graph.
 * @param {Pane[]} panes those that are shown
 * @param {Uint8Array} names
 */
function findStops(panes, names) {
    if (panes[0].tree.chart) return stopsInChart(panes[0], names);
    const zoomed = panes.filter((pane) => pane.zoom.depth > pane.firstDepth);
    let stops = zoomed.flatMap((pane) => stopsInGraph(pane, pane.zoom, names));
    // The halves of a sandwich start with the same function, which is a stop only if nothing else is.
    if (!stops.length)
        stops = panes.flatMap((pane) =>
            stopsInGraph(pane, pane.tree.descend(pane.tree.rows[0], pane.firstDepth), names),
        );
    if (!stops.length) stops = stopsInGraph(panes[0], panes[0].tree.root, names);
    return stops.sort((a, b) => b.size - a.size);
}

/**
 * The parts of a state that decide what is in sight.
 * @param {import("./state.js").State} state
 */
function sightOf({ zoom, callerzoom, span, time }) {
    return { zoom, callerzoom, span, time };
}

export class Tour {
    /**
     * @param {import("./actions.js").Actions} actions
     * @param {Uint8Array} names 1 for each that matches
     */
    constructor(actions, names) {
        const { view, pane, panes } = actions;
        this.actions = actions;
        this.names = names;
        this.stops = findStops(panes.slice(0, view.trees.length), names);
        /** What was in sight at the start. The tour returns there from narrow frames. */
        this.home = sightOf(view.state);
        /** What was in sight after the last step. */
        this.sight = this.home;
        /** The index of the stop that it is at, or -1. */
        this.index = this.indexOf(pane, pane.selected);
    }

    /**
     * @param {Pane} pane
     * @param {TreeNode | null} node
     */
    indexOf(pane, node) {
        if (!node) return -1;
        if (pane.tree.chart) return this.stops.findIndex((stop) => stop.node === node);
        const rows = new Set(pane.tree.rows.subarray(node.from, node.to));
        return this.stops.findIndex((stop) => stop.pane === pane && stop.depth === node.depth && rows.has(stop.row));
    }

    /**
     * Whether the user is still where the last step led, and looks for the same names.
     * @param {Uint8Array | null} names
     */
    isCurrent(names) {
        const { pane, view } = this.actions;
        const isAtStop = pane.selected !== null && pane.selected === this.stops[this.index]?.node;
        return isAtStop && names === this.names && JSON.stringify(sightOf(view.state)) === JSON.stringify(this.sight);
    }

    /**
     * Goes to the next stop or the one before, and wraps around.
     * @param {1 | -1} direction
     */
    step(direction) {
        const { actions, stops } = this;
        if (!stops.length) return;
        if (this.index < 0) this.index = direction > 0 ? 0 : stops.length - 1;
        else this.index = (this.index + direction + stops.length) % stops.length;
        const stop = stops[this.index];
        stop.node ??= stop.pane.tree.descend(stop.row, stop.depth);
        if (stop.isWide) actions.change(this.home, "reveal");
        actions.reveal(stop.pane, stop.node);
        this.sight = sightOf(actions.view.state);
    }

    /** As in "3 of 17". */
    get position() {
        return `${(this.index + 1).toLocaleString("en-US")} of ${this.stops.length.toLocaleString("en-US")}`;
    }
}
