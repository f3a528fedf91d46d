// The figures of the status line, each under a heading that says what it counts.
import { html } from "./dom.js";
import { percent } from "./format.js";
import { weighOneFunction } from "./picks.js";
import { selectStacks } from "./selection.js";
import { drawableRows } from "./stacks.js";
import { ROOT_NAME } from "./tree.js";

/** @typedef {import("./pane.js").Pane} Pane */
/** @typedef {import("./picks.js").Amount & {verdict?: import("./verdicts.js").Verdict | null}} Amount */
/** @typedef {import("./tree.js").TreeNode} TreeNode */
/** @typedef {import("./view.js").View} View */

const TRUE_DIGITS = 8;

/**
 * @param {View} view
 * @param {string} heading
 * @param {Amount} amount
 * @param {string[]} notes
 */
function figure({ amounts, isDiff }, heading, { weight, before, verdict }, notes) {
    const change = isDiff ? [`before ${amounts.brief(before)}`, amounts.change(before, weight)] : [];
    if (verdict && (weight || before)) change.push(verdict.describe(amounts));
    const rest = [...change, ...notes].join(" \u00b7 ");
    return html("span", {}, `${heading} `, html("b", {}, amounts.withUnit(weight)), ` ${rest}`);
}

/**
 * A function's weights in the whole graph.
 * @param {View} view
 * @param {number} name
 */
function sumsOfFunction(view, name) {
    const stacks = view.mergedStacks;
    return view.remember("one function", [stacks, name], () => {
        const { total, self } = weighOneFunction(stacks, drawableRows(stacks), name);
        const verdicts = view.judge?.ofFunctions(stacks);
        return {
            total: { ...total, verdict: verdicts?.total(name) },
            self: { ...self, verdict: verdicts?.self(name) },
        };
    });
}

/**
 * The picked function's weights in the stacks of the zoom; null without a zoom.
 * @param {Pane} pane
 */
function sumsInZoom({ view, tree, zoom, firstDepth }) {
    if (tree.chart || zoom.depth <= firstDepth) return null;
    const { mergedStacks, picked } = view;
    return view.remember("one function in zoom", [zoom, picked], () =>
        weighOneFunction(mergedStacks, tree.rows.subarray(zoom.from, zoom.to), picked),
    );
}

/**
 * Those of the picked function, over all its frames.
 * @param {Pane} pane
 */
export function functionFigures(pane) {
    const { view } = pane;
    const sums = sumsOfFunction(view, view.picked);
    const zoomed = sumsInZoom(pane);
    const whole = view.hasSelection ? "the selection" : "all";
    const figureOf = (/** @type {string} */ heading, /** @type {"total" | "self"} */ key) => {
        const notes = [`${percent(sums[key].weight, view.total.weight)} of ${whole}`];
        if (zoomed) notes.push(`${view.amounts.brief(zoomed[key].weight)} in zoom`);
        return figure(view, heading, sums[key], notes);
    };
    return [figureOf("Total", "total"), figureOf("Self", "self")];
}

/**
 * @param {Pane} pane
 * @param {TreeNode} node
 */
export function frameFigures({ view, tree, zoom }, node) {
    const whole = tree.chart?.isTimed ? "the whole chart" : "all";
    const figureOf = (/** @type {string} */ heading, /** @type {Amount} */ amount, isInZoom = true) => {
        const notes = [`${percent(amount.weight, view.wholeOf(tree))} of ${whole}`];
        const hasShare = isInZoom && zoom.depth > 0 && zoom.holds(node);
        if (hasShare) notes.push(`${percent(amount.weight, zoom.weight)} of zoom`);
        return figure(view, heading, amount, notes);
    };
    const total = { weight: node.weight, before: node.before, verdict: view.verdictOf(tree, node, "total") };
    const isSandwich = view.state.sandwich !== "";
    // This frame stands for the whole function, so its recursive calls count as well.
    if (isSandwich && node.depth === 1)
        return [figureOf("Total", total), figureOf("Self", sumsOfFunction(view, node.name).self)];
    if (tree.shape.reversed && node.depth === 1)
        return [figureOf("Self", total), figureOf("Total", sumsOfFunction(view, node.name).total, false)];
    if (tree.shape.reversed && node.depth > 1)
        return [figureOf(isSandwich ? "Through this caller" : "Leaf's self through this caller", total)];
    const self = { ...view.selfOf(tree, node), verdict: view.verdictOf(tree, node, "self") };
    const figures = [figureOf("Total", total), figureOf("Self", self)];
    if (tree.chart && node.name !== ROOT_NAME)
        figures.unshift(html("span", {}, "From ", html("b", {}, view.axis.describe(node))));
    return figures;
}

/**
 * What the selected time and threads would weigh if nothing were dropped.
 * @param {View} view
 */
function totalWithoutDrops(view) {
    const { profile, range, threads, hasSelection } = view;
    return view.remember("total without drops", [range, threads], () => {
        let { stacks } = profile;
        if (profile.samples && hasSelection) stacks = selectStacks(stacks, profile.samples, range, threads);
        const total = { weight: 0, before: 0 };
        for (const row of drawableRows(stacks)) {
            total.weight += stacks.weight[row];
            total.before += stacks.before[row];
        }
        return total;
    });
}

/**
 * A weight before as it was measured.
 * @param {number} weight
 * @param {number} scale of "# scaled:", or 0
 */
function trueWeight(weight, scale) {
    // The scale was rounded, which leaves the last digits in doubt.
    return scale ? Number((weight / scale).toPrecision(TRUE_DIGITS)) : weight;
}

/**
 * The weight of all that is counted, and after a drop what it was.
 * @param {View} view
 */
export function describeTotal(view) {
    const { amounts, total, state, profile, hasSelection } = view;
    const hasDrops = state.edits.some(([kind]) => kind === "drop");
    const original = hasDrops ? totalWithoutDrops(view) : null;
    const scale = profile.runs?.scale ?? 0;
    const arrow = (/** @type {Amount} */ { before, weight }) =>
        `${amounts.brief(trueWeight(before, scale))} \u2192 ${amounts.withUnit(weight)}`;
    if (view.isDiff) {
        const comparison = amounts.change(trueWeight(total.before, scale), total.weight);
        const change = `${arrow(total)} (${comparison}${scale ? "; the graph compares shares" : ""})`;
        if (!original) return change;
        return `${change} left of ${profile.isDiff ? arrow(original) : amounts.withUnit(original.weight)}`;
    }
    const weight = amounts.withUnit(total.weight);
    // --total fixes the whole, whatever is dropped.
    if (!original || original.weight <= total.weight) return `${weight} ${hasSelection ? "selected" : "in all"}`;
    return `${weight} left of ${amounts.withUnit(original.weight)}${hasSelection ? " selected" : ""}`;
}
