// The details under the graph, and what can be done with the selected frame.
import { cssColor } from "./colors.js";
import { button, html } from "./dom.js";
import { percent } from "./format.js";
import { weighOneFunction } from "./picks.js";
import { drawableRows } from "./stacks.js";
import { ROOT_NAME } from "./tree.js";

const HINT = "Click a frame to zoom. Right-click selects it without zooming. Press ? for the keys.";
const NONE_LEFT = "No stacks are left. Undo brings them back.";
/** @type {[string, number][]} */
const LEGEND = [
    ["gone", -1],
    ["-50%", -0.5],
    ["same", 0],
    ["+100%", 0.5],
    ["new", 1],
];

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
        this.element = html("footer", {}, this.name, this.legend, this.link, group, this.figures);
    }

    render() {
        const { view, actions } = this;
        for (const element of this.buttons) element.disabled = actions.selectedName === ROOT_NAME;
        this.copyStack.disabled ||= !actions.pane.selected;
        const href = view.attributesOf(actions.selectedName)?.href;
        this.link.hidden = !href;
        this.link.href = href ?? "";
        const steps = view.isDiff ? LEGEND : [];
        this.legend.replaceChildren(
            ...steps.map(([label, share]) =>
                html("span", { style: `background: ${cssColor(view.palette.ofShare(share))}` }, label),
            ),
        );
        this.describe(actions.pane, actions.pane.selected);
    }

    /** @param {string} text */
    notify(text) {
        this.figures.replaceChildren(text);
    }

    /**
     * @param {import("./pane.js").Pane} pane
     * @param {import("./tree.js").TreeNode | null} node
     */
    describe(pane, node) {
        const { view } = this;
        this.described = [pane, node];
        if (!node && view.picked >= 0) {
            const { total, self } = weighOneFunction(view.stacks, drawableRows(view.stacks), view.picked);
            this.name.replaceChildren(
                html("span", {}, `${view.settings.nameType} `),
                html("b", {}, view.label(view.picked)),
            );
            this.figures.replaceChildren(this.figure("Total", total, null), " ", this.figure("Self", self, null));
            return;
        }
        this.name.replaceChildren(node ? "" : "No frame selected");
        if (!node) {
            const lack = view.hasSelection ? "The selected time and threads have no samples to show." : NONE_LEFT;
            this.notify(pane.tree.rows.length ? HINT : lack);
            return;
        }
        const { tree } = pane;
        const kind = tree.chart?.isTimed && node.name === ROOT_NAME ? "Thread:" : view.settings.nameType;
        this.name.append(html("span", {}, `${kind} `), html("b", {}, view.labelOf(tree, node)));
        const zoomed = pane.zoom.depth > 0 && pane.zoom.holds(node) ? pane.zoom : null;
        this.figures.replaceChildren(
            this.figure("Total", node, zoomed),
            " ",
            this.figure("Self", view.selfOf(pane.tree, node), zoomed),
        );
        if (tree.chart && node.name !== ROOT_NAME)
            this.figures.prepend(html("span", {}, "From ", html("b", {}, view.axis.describe(node))), " ");
    }

    /**
     * @param {string} label
     * @param {{weight: number, before: number}} amount
     * @param {{weight: number} | null} zoomed
     */
    figure(label, { weight, before }, zoomed) {
        const { amounts, isDiff } = this.view;
        const { tree } = this.described[0];
        const whole = tree.chart?.isTimed ? "the whole chart" : "all";
        const notes = [`${percent(weight, this.view.wholeOf(tree))} of ${whole}`];
        if (zoomed) notes.push(`${percent(weight, zoomed.weight)} of zoom`);
        if (isDiff) notes.unshift(`before ${amounts.brief(before)}`, amounts.change(before, weight));
        return html("span", {}, `${label} `, html("b", {}, amounts.withUnit(weight)), ` ${notes.join(" \u00b7 ")}`);
    }
}
