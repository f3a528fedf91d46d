// Where the user was in each view: the zoom, the selected frame and the scroll.
import { followPath, pathOfRow, pathTo } from "./paths.js";
import { ROOT_NAME } from "./tree.js";

/** @typedef {import("./pane.js").Pane} Pane */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./tree.js").TreeNode} TreeNode */

/**
 * A frame, in terms that outlast its tree.
 * @typedef {object} Bookmark
 * @property {number[]} path the names that lead to it
 * @property {number} row of one of its stacks, which tells what lay between them while hidden
 * @property {number} left its start, which tells a chart's frames apart
 */

/** @typedef {{zoom: Bookmark, selected: Bookmark | null, distance: number}} Place */

/**
 * A zoom, as the address has it.
 * @param {Tree} tree
 * @param {TreeNode | null} node
 * @param {number} firstDepth
 */
export function formatZoom(tree, node, firstDepth) {
    if (!node || tree.chart || node.depth <= firstDepth) return "";
    return `${tree.rows[node.from]}.${node.depth}`;
}

/**
 * @param {Tree} tree
 * @param {TreeNode} node
 * @returns {Bookmark}
 */
function bookmarkOf(tree, node) {
    return { path: pathTo(node), row: tree.rows[node.from], left: node.left };
}

/**
 * The start of a stack, up to the last name of a path that it still has.
 * @param {number[]} stack
 * @param {number[]} path
 */
function alignPath(stack, path) {
    let length = 0;
    for (const name of path) {
        const at = stack.indexOf(name, length);
        if (at >= 0) length = at + 1;
    }
    return stack.slice(0, length);
}

/**
 * The frame of a chart that has a bookmark's path and start, if there is one.
 * @param {Tree} tree
 * @param {Bookmark} bookmark
 */
function findInChart(tree, { path, left }) {
    let nodes = tree.chart?.bands.map(({ node }) => node) ?? [];
    for (const name of path) {
        const children = nodes.flatMap((node) => tree.childrenOf(node));
        nodes = children.filter((node) => node.name === name && node.left <= left && left <= node.left + node.size);
    }
    return nodes.find((node) => node.left === left);
}

export class Places {
    /**
     * @param {import("./view.js").View} view
     * @param {Pane[]} panes the graph or the callees, and the callers
     */
    constructor(view, panes) {
        this.view = view;
        this.panes = panes;
        /** @type {Map<string, Place[]>} by the name of the view, one for each of its panes */
        this.saved = new Map();
        /** The name of the view that the panes show, and how many of them it uses. */
        this.shown = { name: "", paneCount: 0 };
    }

    /** Notes where the panes are. */
    save() {
        const places = this.panes.slice(0, this.shown.paneCount).map(({ tree, zoom, selected, distance }) => ({
            zoom: bookmarkOf(tree, zoom),
            selected: selected && bookmarkOf(tree, selected),
            distance,
        }));
        this.saved.set(this.shown.name, places);
    }

    /** For a new address, which brings a selection of its own. */
    forgetSelections() {
        for (const place of [...this.saved.values()].flat()) place.selected = null;
    }

    /** A sandwich does not draw the root. */
    get firstDepth() {
        return this.view.state.sandwich ? 1 : 0;
    }

    /**
     * A bookmark's frame, or the last that is left on the way there.
     * @param {Tree} tree
     * @param {Bookmark} bookmark
     */
    find(tree, bookmark) {
        if (tree.chart) return findInChart(tree, bookmark) ?? tree.root;
        const { view } = this;
        const hidden = view.state.edits.filter(([kind]) => kind === "hide").map(([, name]) => name);
        const stack = pathOfRow(view.wholeStacksOf(tree), bookmark.row, Infinity, tree.shape.reversed);
        // A dropped stack still has the frames that were hidden later.
        const visible = stack.filter((name) => !hidden.includes(view.profile.names[name]));
        return followPath(tree, alignPath(visible, bookmark.path));
    }

    /**
     * Completes a state that has another view or other edits. It gets the zoom that its view had,
     * and a frame that cannot come along is picked as a function.
     * @param {State} state
     * @param {number} selectedName
     * @returns {State}
     */
    carryTo(state, selectedName) {
        const { view } = this;
        const { state: current, editedStacks } = view;
        view.state = state;
        const changesView = view.name !== this.shown.name;
        const carried = { ...state };
        const changesStacks = view.editedStacks !== editedStacks || state.foldrecursion !== current.foldrecursion;
        if (changesView || changesStacks) {
            this.save();
            const places = this.saved.get(view.name) ?? [];
            const zooms = view.trees.map((tree, i) =>
                formatZoom(tree, places[i] ? this.find(tree, places[i].zoom) : null, this.firstDepth),
            );
            [carried.zoom, carried.callerzoom = ""] = zooms;
            const name = view.profile.names[selectedName];
            const hasFrame = name === state.sandwich || places.some((at) => at.selected?.path.at(-1) === selectedName);
            if (changesView && selectedName !== ROOT_NAME && !hasFrame) carried.pick = name;
        }
        view.state = current;
        return carried;
    }

    /** Shows the view's trees at the zooms of the address, and otherwise as they were left. */
    show() {
        const { name, trees, state } = this.view;
        this.save();
        const places = this.saved.get(name) ?? [];
        const opensSandwich = state.sandwich !== "" && name !== this.shown.name;
        this.shown = { name, paneCount: trees.length };
        this.showTree(this.panes[0], trees[0], state.zoom, places[0]);
        if (state.sandwich) this.showTree(this.panes[1], trees[1], state.callerzoom, places[1]);
        else this.panes[1].selected = null;
        if (!opensSandwich) return;
        this.panes[1].selected = null;
        this.panes[0].selected = this.unlessOtherIsPicked(trees[0].root.children?.[0]);
    }

    /**
     * @param {Pane} pane
     * @param {Tree} tree
     * @param {string} address "ROW.DEPTH", or empty
     * @param {Place | undefined} place
     */
    showTree(pane, tree, address, place) {
        const { view, firstDepth } = this;
        const [row, depth] = address.split(".").map(Number);
        let zoom = tree.descend(tree.rows[0], firstDepth);
        // The row that names the zoom may have no samples in the selection.
        if (depth && !tree.chart)
            zoom = followPath(tree, pathOfRow(view.wholeStacksOf(tree), row, depth, tree.shape.reversed));
        const isSameTree = tree === pane.tree;
        const oldZoom = isSameTree ? pane.zoom : place && this.find(tree, place.zoom);
        let selected = isSameTree ? pane.selected : null;
        if (!isSameTree && place?.selected) {
            const node = this.find(tree, place.selected);
            if (node.name === (place.selected.path.at(-1) ?? ROOT_NAME)) selected = node;
        }
        pane.selected = this.unlessOtherIsPicked(selected);
        pane.distance = place?.distance ?? 0;
        const upward = view.state.sandwich ? pane === this.panes[1] : !view.state.icicle;
        pane.show(tree, zoom, upward, firstDepth, !tree.chart && zoom !== oldZoom);
    }

    /**
     * A frame stays selected beside a picked function only if it is one of that function's.
     * @param {TreeNode | null | undefined} node
     */
    unlessOtherIsPicked(node) {
        const { picked } = this.view;
        return node && (picked < 0 || node.name === picked) ? node : null;
    }
}
