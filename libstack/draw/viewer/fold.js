// Makes tall graphs short. Both kinds of folding change only what is drawn, not what is counted.
import { fitName } from "./names.js";

/** @typedef {import("./decode.js").Stacks} Stacks */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./tree.js").TreeNode} TreeNode */

const BRIEF_NAME_LENGTH = 32;
const LISTED_NAME_LENGTH = 80;
const LONGEST_CHAIN_LIST = 50;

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

/**
 * The number of frames in a chain, and as many of their names as fit: all, both ends, the last, or none.
 * @param {string[]} names
 * @param {number} room
 * @param {(text: string) => number} measure
 */
export function labelChain(names, room, measure) {
    const count = `[${names.length}] `;
    const brief = names.map((name) => fitName(name, BRIEF_NAME_LENGTH));
    const ends = [brief[0], "\u2026", brief[brief.length - 1]];
    const labels = [brief, ends].map((parts) => count + parts.join(" \u203a "));
    const fitting = labels.find((label) => label.length <= room && measure(label) <= room);
    if (fitting) return fitting;
    const rest = room - measure(count);
    if (rest < measure("\u2026")) return count.trim();
    return count + fitName(names[names.length - 1], rest, measure);
}

/**
 * What a chain's tooltip adds to that of its last frame.
 * @param {string[]} names
 */
export function listChain(names) {
    const lines = names.slice(0, LONGEST_CHAIN_LIST).map((name) => fitName(name, LISTED_NAME_LENGTH));
    if (names.length > lines.length) lines.push(`and ${names.length - lines.length} more`);
    return [`A chain of ${names.length} frames; the arrow keys step through them:`, ...lines].join("\n");
}
