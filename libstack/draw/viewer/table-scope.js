// Which stacks the table counts, and which of their functions it lists in what order.
import { isUnchanged } from "./format.js";
import { weighFunctions } from "./functions.js";

/** @typedef {import("./functions.js").FunctionRow} FunctionRow */
/** @typedef {keyof import("./functions.js").Sums} SortKey */

/**
 * @typedef {object} Scope
 * @property {FunctionRow[]} functions
 * @property {import("./decode.js").Stacks} stacks those that are counted
 * @property {{weight: number, before: number}} whole what shares are shares of
 * @property {import("./tree.js").TreeNode | null} zoom the frame whose stacks count; null for all stacks
 */

/**
 * The stacks of the graph's zoom, or else all. A sandwich has two zooms, and a chart's is a stretch
 * and no frame, so the table follows neither.
 * @param {import("./view.js").View} view
 * @param {import("./pane.js").Pane} pane the graph
 * @returns {Scope}
 */
export function scopeOf(view, { tree, zoom }) {
    if (tree.chart || view.state.sandwich || zoom.depth === 0) {
        const { functions, stacks, total } = view;
        return view.remember("wholeScope", [functions, total], () => ({ functions, stacks, whole: total, zoom: null }));
    }
    return view.remember("zoomScope", [zoom], () => {
        // The tree's own stacks may have lost frames to folding.
        const stacks = { ...view.mergedStacks, rows: tree.rows.slice(zoom.from, zoom.to) };
        return { functions: weighFunctions(stacks, view.profile.names, view.isDiff), stacks, whole: zoom, zoom };
    });
}

/**
 * Whether the graph shows less than the table counts.
 * @param {import("./view.js").View} view
 * @param {Scope} scope
 */
export function ignoresZoom(view, scope) {
    const { zoom, callerzoom, span } = view.state;
    if (scope.zoom) return false;
    if (view.state.sandwich && (zoom || callerzoom)) return true;
    return Boolean(span) && view.profile.isChart && !view.profile.samples;
}

/**
 * How many stacks neither the graph nor the table counts.
 * @param {import("./decode.js").Stacks} stacks
 */
export function countNegative({ rows, weight, before }) {
    return rows.reduce((count, row) => count + Number(weight[row] < 0 || before[row] < 0), 0);
}

/**
 * A function's weight, or in a diff its change.
 * @param {FunctionRow} row
 * @param {SortKey} key
 */
export function changeOf({ before, after }, key) {
    return isUnchanged(before[key], after[key]) ? 0 : after[key] - before[key];
}

/**
 * The heaviest first, or in a diff those that changed most in either direction.
 * @param {FunctionRow[]} functions
 * @param {SortKey} key
 */
export function rankFunctions(functions, key) {
    const score = (/** @type {FunctionRow} */ row) => Math.abs(changeOf(row, key));
    return [...functions].sort((a, b) => score(b) - score(a) || b.after.total - a.after.total);
}

/**
 * The functions for each value of the state's `changes`.
 * @param {FunctionRow[]} functions
 * @param {SortKey} key
 * @returns {Record<string, FunctionRow[]>}
 */
export function groupByDirection(functions, key) {
    return {
        "": functions,
        grew: functions.filter((row) => changeOf(row, key) > 0),
        shrank: functions.filter((row) => changeOf(row, key) < 0),
    };
}
