// What a state shows: the edited stacks, their trees, the matches and the functions. Each is
// computed again only when what it depends on has changed.
import { Chart } from "./chart.js";
import { Axis } from "./chart-axis.js";
import { Palette } from "./colors.js";
import { foldRecursion } from "./fold.js";
import { Amounts, percent } from "./format.js";
import { weighFunctions } from "./functions.js";
import { isNoiseKnown } from "./runs.js";
import { Search } from "./search.js";
import { compareWithRest, parseRange, parseThreads, scaleByTime, selectStacks } from "./selection.js";
import { drawableRows, dropStacks, findMatches, hideFrame, splitAt } from "./stacks.js";
import { ROOT_NAME, Tree } from "./tree.js";
import { Judge } from "./verdicts.js";

/** @typedef {import("./tree.js").TreeNode} TreeNode */

export class View {
    /**
     * @param {import("./decode.js").Profile} profile
     * @param {import("./decode.js").Settings} settings
     * @param {import("./state.js").State} state
     */
    constructor(profile, settings, state) {
        this.profile = profile;
        this.settings = settings;
        this.state = state;
        this.amounts = new Amounts(profile.step, settings);
        this.palette = new Palette(profile, settings);
        /** Null unless the profile is a diff whose noise is known. */
        this.judge = profile.runs && isNoiseKnown(profile.runs) ? new Judge(profile.runs, profile) : null;
        this.search = new Search(profile);
        this.attributes = new Map(settings.attributes.map((entry) => [entry.name, entry]));
        /** @type {Map<string, {inputs: unknown[], value: any}>} */
        this.remembered = new Map();
    }

    /**
     * @template T
     * @param {string} key
     * @param {unknown[]} inputs
     * @param {() => T} compute
     * @returns {T}
     */
    remember(key, inputs, compute) {
        const old = this.remembered.get(key);
        if (old?.inputs.every((input, i) => input === inputs[i])) return old.value;
        const value = compute();
        this.remembered.set(key, { inputs, value });
        return value;
    }

    /** The selected range, in ns from the first sample; null for all the time. */
    get range() {
        const [{ samples }, { time }] = [this.profile, this.state];
        return this.remember("range", [time], () => samples && parseRange(time, samples));
    }

    /** 1 for each selected thread; null for all of them. */
    get threads() {
        const [{ samples }, { threads }] = [this.profile, this.state];
        return this.remember("threads", [threads], () => samples && parseThreads(threads, samples));
    }

    get hasSelection() {
        return this.range !== null || this.threads !== null;
    }

    get isComparing() {
        return this.state.compare && this.hasSelection;
    }

    /** Whether the stacks have a weight before, from the file or from a comparison. */
    get isDiff() {
        return this.profile.isDiff || this.isComparing;
    }

    /** What the graph, the search and the table count. */
    get stacks() {
        return this.comparison?.stacks ?? this.selectedStacks;
    }

    /** A range against the same threads at other times, or threads against the others; null if not asked for. */
    get comparison() {
        const { samples } = this.profile;
        if (!samples || !this.isComparing) return null;
        const { editedStacks, selectedStacks, range, threads } = this;
        const { equaltotals } = this.state;
        return this.remember("comparison", [selectedStacks, equaltotals], () => {
            const whole = range && threads ? selectStacks(editedStacks, samples, null, threads) : editedStacks;
            return compareWithRest(whole, selectedStacks, range && !equaltotals ? scaleByTime(samples, range) : null);
        });
    }

    /** The edited stacks, as the selected time and threads weigh them. */
    get selectedStacks() {
        const { editedStacks, range, threads } = this;
        const { samples } = this.profile;
        if (!samples || !this.hasSelection) return editedStacks;
        return this.remember("selectedStacks", [editedStacks, range, threads], () =>
            selectStacks(editedStacks, samples, range, threads),
        );
    }

    /** The stacks of the whole recording, less what is hidden and dropped. */
    get editedStacks() {
        const { names, stacks } = this.profile;
        return this.remember("editedStacks", [JSON.stringify(this.state.edits)], () =>
            this.state.edits.reduce((edited, [kind, name]) => {
                const number = names.indexOf(name);
                return kind === "drop" ? dropStacks(edited, number) : hideFrame(edited, number, names.length - 1);
            }, stacks),
        );
    }

    /**
     * What a tree would be made of if the whole recording were selected.
     * @param {Tree} tree
     */
    wholeStacksOf(tree) {
        const { editedStacks } = this;
        const { sandwich } = this.state;
        if (!sandwich) return this.folded("whole", editedStacks);
        const halves = this.remember("halves", [editedStacks, sandwich], () =>
            splitAt(editedStacks, this.profile.names.indexOf(sandwich)),
        );
        const half = tree.shape.reversed ? "callers" : "callees";
        return this.folded(half, halves[half]);
    }

    /**
     * Stacks as they are drawn: with recursion folded, if that is asked for.
     * @param {string} use what to remember them as
     * @param {import("./decode.js").Stacks} stacks
     */
    folded(use, stacks) {
        if (!this.state.foldrecursion || this.showsChart) return stacks;
        const key = stacks === this.editedStacks ? "folded" : `folded ${use}`;
        return this.remember(key, [stacks], () => foldRecursion(stacks, this.profile.names.length));
    }

    /** What shares are shares of. */
    get total() {
        const stacks = this.stacks;
        return this.remember("total", [stacks], () => {
            const total = { weight: 0, before: 0 };
            for (const row of drawableRows(stacks)) {
                total.weight += stacks.weight[row];
                total.before += stacks.before[row];
            }
            if (!this.isDiff && !this.hasSelection)
                total.weight = Math.max(total.weight, this.settings.total / Number(this.profile.step));
            return total;
        });
    }

    /** A flame chart's other views merge its stacks. */
    get showsChart() {
        const { sandwich, reverse } = this.state;
        return this.profile.isChart && !sandwich && !reverse && !this.isComparing;
    }

    /** Which view this is. Each has a zoom and a scroll of its own. */
    get name() {
        const { sandwich, reverse } = this.state;
        if (sandwich) return `sandwich of ${sandwich}`;
        if (this.showsChart) return "chart";
        return reverse ? "reverse" : "plain";
    }

    /** The number of the picked function, or -1. */
    get picked() {
        const { pick } = this.state;
        return this.remember("picked", [pick], () => (pick ? this.profile.names.indexOf(pick) : -1));
    }

    /** 1 for the picked function's name alone; null without one. */
    get pickedNames() {
        const { picked } = this;
        if (picked < 0) return null;
        return this.remember("pickedNames", [picked], () =>
            new Uint8Array(this.profile.names.length).fill(1, picked, picked + 1),
        );
    }

    /** Of a flame chart. */
    get axis() {
        return this.remember("axis", [], () => new Axis(this));
    }

    get isZoomed() {
        const { zoom, callerzoom, span, time } = this.state;
        return Boolean(zoom || callerzoom || span || (this.showsChart && time));
    }

    /** The whole chart, of which a pane shows a span. */
    get chartTree() {
        const { editedStacks: stacks, threads, profile } = this;
        return this.remember("chartTree", [stacks, threads], () => {
            const chart = new Chart(this.axis.pieces, stacks, profile.samples !== null, threads);
            return new Tree(stacks, profile.names.length, { reversed: false, heaviest: false, total: 0 }, chart);
        });
    }

    /** The stacks that a merged graph shows: of a chart without times, those in its span. */
    get mergedStacks() {
        const { stacks, state, profile } = this;
        if (!state.span || !profile.isChart || profile.samples) return stacks;
        return this.remember("merged", [stacks, state.span], () => this.axis.clip(stacks, this.axis.spanOf(state)));
    }

    /** The graph, or in a sandwich the callees and the callers. */
    get trees() {
        if (this.showsChart) return [this.chartTree];
        const { sandwich, reverse, heaviest, foldrecursion } = this.state;
        const { names } = this.profile;
        const stacks = this.mergedStacks;
        return this.remember("trees", [stacks, sandwich, reverse, heaviest, foldrecursion], () => {
            const shape = { reversed: reverse, heaviest, total: stacks === this.stacks ? this.total.weight : 0 };
            if (!sandwich) return [new Tree(this.folded("tree", stacks), names.length, shape)];
            const { callees, callers } = splitAt(stacks, names.indexOf(sandwich));
            const half = { heaviest, total: 0 };
            return [callees, callers].map(
                (side) => new Tree(this.folded("tree", side), names.length, { ...half, reversed: side === callers }),
            );
        });
    }

    /** 1 for each name that the search matches. Null without a search, and the error for a bad pattern. */
    get matchedNames() {
        return this.search.namesFor(this.state);
    }

    /** Null without a search, and the error for a bad pattern. */
    get matches() {
        const { stacks, matchedNames } = this;
        if (!(matchedNames instanceof Uint8Array)) return matchedNames;
        return this.remember("matches", [stacks, matchedNames], () => findMatches(stacks, matchedNames));
    }

    get validMatches() {
        const matches = this.matches;
        return matches instanceof Error ? null : matches;
    }

    get functions() {
        const stacks = this.stacks;
        return this.remember("functions", [stacks], () => weighFunctions(stacks, this.profile.names, this.isDiff));
    }

    /** @param {number} name */
    label(name) {
        return name === ROOT_NAME ? "all" : this.profile.labels[name];
    }

    /**
     * A frame's label, which for a band of a chart names its thread.
     * @param {Tree} tree
     * @param {TreeNode} node
     */
    labelOf(tree, node) {
        const band = node.name === ROOT_NAME ? tree.chart?.bandAt(node.depth) : null;
        return band?.label ?? this.label(node.name);
    }

    /**
     * What a frame's share is a share of. A chart's frames are whole even where the range cuts them.
     * @param {Tree} tree
     */
    wholeOf(tree) {
        return tree.chart?.isTimed ? tree.root.weight : this.total.weight;
    }

    /** @param {number} name */
    attributesOf(name) {
        return this.attributes.get(this.profile.names[name]) ?? this.attributes.get(this.label(name));
    }

    /**
     * A function's own weight is that of the stacks that it ends, which come first when reversed.
     * @param {Tree} tree
     * @param {TreeNode} node
     */
    selfOf(tree, node) {
        const owner =
            tree.shape.reversed && this.state.sandwich && node.depth === 1 ? this.trees[0].root.children?.[0] : null;
        if (tree.shape.reversed && !owner) return node.depth === 1 ? node : { weight: 0, before: 0 };
        (owner ? this.trees[0] : tree).childrenOf(owner ?? node);
        return { weight: (owner ?? node).self, before: (owner ?? node).selfBefore };
    }

    /**
     * What the runs say of the change in a frame's total or self weight; null unless noise is known.
     * @param {Tree} tree
     * @param {TreeNode} node
     * @param {"total" | "self"} key
     */
    verdictOf(tree, node, key) {
        const { judge } = this;
        if (!judge) return null;
        // Both halves of a sandwich start with one frame, which must have one verdict.
        const callees = this.trees[0];
        const isMiddle = this.state.sandwich && tree.shape.reversed && node.depth === 1;
        const middle = isMiddle ? callees.childrenOf(callees.root)[0] : null;
        const [owner, frame] = middle ? [callees, middle] : [tree, node];
        return key === "self" ? judge.ofSelf(owner, frame) : judge.ofFrame(owner, frame);
    }

    /**
     * @param {Tree} tree
     * @param {TreeNode} node
     * @param {TreeNode} zoom a change is noise if it is small beside this frame
     */
    colorOf(tree, node, zoom) {
        const { palette, validMatches: matches } = this;
        if (matches?.names[node.name]) return palette.theme.match;
        if (!this.isDiff) return matches ? palette.theme.faded : palette.ofName(node.name);
        const { before, weight } = this.state.selfcolor ? this.selfOf(tree, node) : node;
        const whole = tree.chart || zoom.depth === 0 ? this.total : zoom;
        const verdict = this.verdictOf(tree, node, this.state.selfcolor ? "self" : "total");
        return palette.ofChange(before, weight, Math.max(whole.weight, whole.before), verdict);
    }

    /**
     * As in the static frames.
     * @param {Tree} tree
     * @param {TreeNode} node
     */
    titleOf(tree, node) {
        const { amounts } = this;
        const share = percent(node.weight, this.wholeOf(tree));
        const figures = this.isDiff
            ? amounts.diffTitle(node.before, node.weight, share)
            : `${amounts.exact(node.weight)} ${amounts.titleUnit}, ${share}`;
        const verdict = this.verdictOf(tree, node, "total");
        const interval = verdict ? `; ${verdict.describe(amounts)}` : "";
        const usual = `${this.labelOf(tree, node)} (${figures}${interval})`;
        return this.attributesOf(node.name)?.title || usual;
    }
}
