// Makes tall graphs short. Both kinds of folding change only what is drawn, not what is counted.

/** @typedef {import("./decode.js").Stacks} Stacks */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./tree.js").TreeNode} TreeNode */

/**
 * A function that recurs, directly or not, stands once: what lay between its calls goes.
 * @param {Stacks} stacks
 * @param {number} nameCount
 * @returns {Stacks}
 */
export function foldRecursion(stacks, nameCount) {
    const [frames, end] = [stacks.frames.slice(), stacks.end.slice()];
    /** Where each name was put last, which may have been in another row, or been overwritten since. */
    const places = new Uint32Array(nameCount);
    for (const row of stacks.rows) {
        const first = stacks.start[row];
        let kept = first;
        for (let at = first; at < stacks.end[row]; at++) {
            const name = frames[at];
            const place = places[name];
            const recurs = first <= place && place < kept && frames[place] === name;
            if (recurs) kept = place;
            places[name] = kept;
            frames[kept++] = name;
        }
        end[row] = kept;
    }
    return { ...stacks, frames, end, shared: null };
}

/**
 * Whether all the stacks of a frame's parent go on to it, so that the two weigh the same.
 * @param {TreeNode} node
 * @param {number} firstDepth that of the first row, which stands alone
 */
export function continuesChain({ parent, from, to }, firstDepth) {
    return parent !== null && parent.depth > firstDepth && parent.from === from && parent.to === to;
}

/**
 * The chain of single calls that a frame is part of, from the root's side. It may be the frame alone.
 * @param {Tree} tree
 * @param {TreeNode} node
 * @param {number} firstDepth
 */
export function chainAround(tree, node, firstDepth) {
    while (node.parent && continuesChain(node, firstDepth)) node = node.parent;
    const chain = [node];
    for (;;) {
        const [next] = tree.childrenOf(chain[chain.length - 1]);
        if (!next || !continuesChain(next, firstDepth)) return chain;
        chain.push(next);
    }
}
