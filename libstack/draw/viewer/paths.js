// A frame as the names that lead to it, which mean the same whatever time is selected.
import { ROOT_NAME } from "./tree.js";

/** @typedef {import("./tree.js").TreeNode} TreeNode */

/**
 * From the root's child to the node; empty for the root or for none.
 * @param {TreeNode | null} node
 */
export function pathTo(node) {
    const path = [];
    for (; node && node.name !== ROOT_NAME; node = node.parent) path.push(node.name);
    return path.reverse();
}

/**
 * A row's first frames, or its last from the leaf on if reversed.
 * @param {import("./decode.js").Stacks} stacks
 * @param {number} row
 * @param {number} depth
 * @param {boolean} reversed
 */
export function pathOfRow({ frames, start, end }, row, depth, reversed) {
    if (!(row in start)) return [];
    const path = [...frames.subarray(start[row], end[row])];
    if (reversed) path.reverse();
    return path.slice(0, depth);
}

/**
 * The node at the end of a path, or the last that the tree has on the way there.
 * @param {import("./tree.js").Tree} tree
 * @param {number[]} path
 */
export function followPath(tree, path) {
    let node = tree.root;
    for (const name of path) {
        const next = tree.childrenOf(node).find((child) => child.name === name);
        if (!next) break;
        node = next;
    }
    return node;
}

/**
 * 1 for each row that starts with these frames, or ends with them if reversed.
 * @param {import("./decode.js").Stacks} stacks
 * @param {number[]} path
 * @param {boolean} reversed
 */
export function rowsOnPath({ frames, start, end, rows }, path, reversed) {
    const found = new Uint8Array(start.length);
    const stride = reversed ? -1 : 1;
    for (let i = 0; i < rows.length; i++) {
        const row = rows[i];
        if (end[row] - start[row] < path.length) continue;
        const root = reversed ? end[row] - 1 : start[row];
        // Rows differ soonest at the far end.
        let depth = path.length - 1;
        while (depth >= 0 && frames[root + stride * depth] === path[depth]) depth--;
        if (depth < 0) found[row] = 1;
    }
    return found;
}

/**
 * Whether a match lies beyond a node of a merged graph. One on the way to it does not count.
 * @param {import("./tree.js").Tree} tree
 * @param {TreeNode} node
 * @param {import("./stacks.js").Matches} matches
 */
export function leadsToMatch(tree, node, matches) {
    for (let i = node.from; i < node.to; i++) {
        const row = tree.rows[i];
        if (!matches.rows[row]) continue;
        let depth = node.depth;
        for (let key = tree.keyAt(row, depth); key; key = tree.keyAt(row, ++depth)) {
            if (matches.names[key - 1]) return true;
        }
    }
    return false;
}
