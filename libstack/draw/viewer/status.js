// The details under the graph, and what can be done with the selected frame.
import { cssColor } from "./colors.js";
import { button, fill, html } from "./dom.js";
import { frameFigures, functionFigures } from "./figures.js";
import { ROOT_NAME } from "./tree.js";

const HINT = "Click a frame to zoom. Right-click selects it without zooming. Press ? for the keys.";
const NONE_LEFT = "No stacks are left. Undo brings them back.";
const NONE_SELECTED = "The selected time and threads have no samples to show.";
const NONE_IN_SANDWICH = "This function is in none of the stacks that are counted. Esc shows the other stacks.";
/** @type {[string, number][]} */
const LEGEND = [
    ["gone", -1],
    ["-50%", -0.5],
    ["same", 0],
    ["+100%", 0.5],
    ["new", 1],
];

/**
 * What a reader must know about the colours and figures of a diff.
 * @param {import("./view.js").View} view
 */
function legendNotes({ judge, settings, profile }) {
    const notes = [];
    if (judge && !settings.hasNoise)
        notes.push("Grey is within noise: not significant at 5%, corrected for the number of frames.");
    if (judge && Math.min(judge.runs.counts.before, judge.runs.counts.after) === 1)
        notes.push("With one run on a side, variation between runs is not covered.");
    if (profile.runs?.scale)
        notes.push("Shares are compared: the weights before are scaled. The totals at the top are true.");
    return notes.join(" ");
}

export class StatusBar {
    /**
     * @param {import("./view.js").View} view
     * @param {import("./actions.js").Actions} actions
     */
    constructor(view, actions) {
        this.view = view;
        this.actions = actions;
        /** @type {[import("./pane.js").Pane, import("./tree.js").TreeNode | null]} what the line is about */
        this.described = [actions.pane, null];
        this.name = html("div", { class: "name" });
        this.figures = html("div", { class: "figures", role: "status" }, HINT); // or its height would change
        this.legend = html("div", { class: "legend" });
        this.link = html("a", { target: "_top" }, "Open link");
        this.copyStack = button("Copy stack", "Copy the stack up to it (C)", () => actions.copy("stack"));
        this.buttons = [
            button("Callers and callees", "Merge all its callers and callees (s)", () => actions.toggleSandwich()),
            button("Hide", "Hide this function's frames (h)", () => actions.edit("hide")),
            button("Drop", "Drop the stacks that hold it (d)", () => actions.edit("drop")),
            button("Copy name", "Copy its name (c)", () => actions.copy("name")),
            this.copyStack,
        ];
        const group = html("div", { class: "group" }, ...this.buttons);
        this.fullName = button("Full name", "Show long names whole (f)", () => this.toggleFullName());
        const naming = html("div", { class: "naming" }, this.name, this.fullName);
        this.element = html("footer", {}, naming, this.legend, this.link, group, this.figures);
        const notes = legendNotes(view);
        if (notes) this.element.append(html("div", { class: "legend-notes" }, notes));
        this.showsFullName = false;
        addEventListener("resize", () => this.refit());
    }

    toggleFullName() {
        this.showsFullName = !this.showsFullName;
        this.name.classList.toggle("whole", this.showsFullName);
        this.refit();
    }

    /** Gives back the room that longer texts took. */
    refit() {
        this.element.style.minHeight = "";
        this.fit();
    }

    /** The bar grows with its text but does not shrink, or the graph would jump under the pointer. */
    fit() {
        const { name, fullName, showsFullName, element } = this;
        fullName.hidden = true;
        fullName.hidden = !showsFullName && name.scrollWidth <= name.clientWidth;
        fill(fullName, { "aria-pressed": showsFullName });
        element.style.minHeight = `${element.getBoundingClientRect().height}px`;
    }

    render() {
        const { view, actions } = this;
        for (const element of this.buttons) element.disabled = actions.selectedName === ROOT_NAME;
        this.copyStack.disabled ||= !actions.pane.selected;
        const href = view.attributesOf(actions.selectedName)?.href;
        this.link.hidden = !href;
        this.link.href = href ?? "";
        const steps = view.isDiff ? LEGEND : [];
        const grey = view.judge && !view.settings.hasNoise ? "noise" : "same";
        this.legend.replaceChildren(
            ...steps.map(([label, share]) =>
                html("span", { style: `background: ${cssColor(view.palette.ofShare(share))}` }, share ? label : grey),
            ),
        );
        this.describe(actions.pane, actions.pane.selected);
    }

    /** @param {string} text */
    notify(text) {
        this.figures.replaceChildren(text);
        this.fit();
    }

    /**
     * @param {import("./pane.js").Pane} pane
     * @param {import("./tree.js").TreeNode | null} node
     */
    describe(pane, node) {
        const { view } = this;
        const { tree } = pane;
        this.described = [pane, node];
        if (node) {
            const kind = tree.chart?.isTimed && node.name === ROOT_NAME ? "Thread:" : view.settings.nameType;
            this.show(kind, view.labelOf(tree, node), frameFigures(pane, node));
        } else if (view.picked >= 0) {
            this.show("All frames of", view.label(view.picked), functionFigures(pane));
        } else {
            this.name.replaceChildren("No frame selected");
            this.notify(tree.rows.length ? HINT : this.explainEmptiness());
        }
    }

    /**
     * @param {string} kind
     * @param {string} label
     * @param {HTMLElement[]} figures
     */
    show(kind, label, figures) {
        this.name.replaceChildren(html("span", {}, `${kind} `), html("b", {}, label));
        this.figures.replaceChildren(...figures.flatMap((each) => [" ", each]).slice(1));
        this.fit();
    }

    explainEmptiness() {
        const { state, total, hasSelection } = this.view;
        const hasStacks = total.weight + total.before > 0;
        if (state.sandwich && hasStacks) return NONE_IN_SANDWICH;
        return hasSelection ? NONE_SELECTED : NONE_LEFT;
    }
}
