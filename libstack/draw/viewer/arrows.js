// Where an arrow leads from the selected frame.
import { COMFORTABLE_WIDTH } from "./pane.js";

/** @typedef {import("./pane.js").Pane} Pane */
/** @typedef {import("./tree.js").TreeNode} TreeNode */

/**
 * The nearest frame to one side that is wide enough to see: one that is drawn in the same row, or
 * else a sibling beyond the zoom.
 * @param {Pane} pane
 * @param {TreeNode} node
 * @param {1 | -1} direction
 */
function frameBeside(pane, node, direction) {
    const isWide = (/** @type {{size: number}} */ span) => span.size * pane.scale >= COMFORTABLE_WIDTH;
    const distance = (/** @type {TreeNode} */ other) => (other.left - node.left) * direction;
    const drawn = pane.boxesAt(pane.rowOf(node)).flatMap((box) => box.node ?? []);
    const seen = drawn.filter((other) => distance(other) > 0 && isWide(pane.visiblePart(other)));
    if (seen.length) return seen.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const siblings = node.parent?.children ?? [];
    const index = siblings.indexOf(node);
    const beyond = direction > 0 ? siblings.slice(index + 1) : siblings.slice(0, index).reverse();
    return beyond.find(isWide) ?? node;
}

/**
 * @param {Pane} pane
 * @param {TreeNode} node
 */
function widestChild(pane, node) {
    const shown = (/** @type {TreeNode} */ child) => (pane.tree.chart ? pane.visiblePart(child) : child).size;
    const children = pane.tree.childrenOf(node);
    if (!children.length) return node;
    return children.reduce((a, b) => (shown(b) > shown(a) ? b : a));
}

/**
 * @param {Pane} pane
 * @param {string} key an arrow
 */
export function frameAtArrow(pane, key) {
    const { selected, zoom, tree, upward, firstDepth } = pane;
    if (!selected) return tree.chart?.bands[0].node ?? zoom;
    if (key === "ArrowLeft") return frameBeside(pane, selected, -1);
    if (key === "ArrowRight") return frameBeside(pane, selected, 1);
    if ((key === "ArrowUp") === upward) return widestChild(pane, selected);
    return selected.parent && selected.parent.depth >= firstDepth ? selected.parent : selected;
}
