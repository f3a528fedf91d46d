// Puts the parts together, and passes events to the actions.
import { Actions } from "./actions.js";
import { Ruler } from "./chart-ruler.js";
import { cssColor } from "./colors.js";
import { html } from "./dom.js";
import { buildHelp } from "./help.js";
import { handleKey } from "./keys.js";
import { Pane } from "./pane.js";
import { followPath, pathOfRow, pathTo } from "./paths.js";
import { StatusBar } from "./status.js";
import { FunctionTable } from "./table.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";

/**
 * @param {import("./tree.js").Tree} a
 * @param {import("./tree.js").Tree} b
 */
function isShapedAlike(a, b) {
    return a.shape.reversed === b.shape.reversed && a.shape.heaviest === b.shape.heaviest;
}

export class Page {
    /** @param {import("./view.js").View} view */
    constructor(view) {
        this.view = view;
        this.panes = [new Pane(view, "Flame graph"), new Pane(view, "Callers")];
        /** @type {Map<Pane, import("./decode.js").Stacks>} the whole stacks of each pane's tree */
        this.shown = new Map();
        this.actions = new Actions(view, this.panes, this);
        this.ruler = new Ruler(this.panes[0], this.actions);
        this.toolbar = new Toolbar(view, this.actions, () => this.toggleHelp());
        this.table = new FunctionTable(view, this.actions);
        this.status = new StatusBar(view, this.actions);
        const { samples } = view.profile;
        this.timeline = samples && new Timeline(view, this.actions, samples);
        this.help = buildHelp(samples !== null, () => this.toggleHelp());
        this.divider = html("div", { class: "divider" }, "\u2191 callers \u00b7 callees \u2193");
        const graphs = html("div", { class: "graphs" }, this.panes[1].element, this.divider, this.panes[0].element);
        graphs.append(this.ruler.element);
        this.element = html(
            "div",
            { class: "viewer" },
            this.toolbar.element,
            html("main", {}, graphs, this.table.element),
            this.status.element,
            this.help,
        );
        if (this.timeline) this.toolbar.element.after(this.timeline.element);
        const { font, background } = view.settings;
        if (font !== "Verdana") graphs.style.fontFamily = `${font}, sans-serif`;
        if (background >= 0) graphs.style.background = cssColor(background);
    }

    /** Call once the element is in the document. */
    start() {
        for (const pane of this.panes) this.listenTo(pane);
        addEventListener("keydown", (event) => handleKey(this, event) && event.preventDefault());
        addEventListener("hashchange", () => this.actions.followAddress() && this.render());
        this.view.palette.darkMode.addEventListener("change", () => this.render());
        this.actions.followAddress();
        this.render();
    }

    /** @param {Pane} pane */
    listenTo(pane) {
        const { actions } = this;
        pane.window.addEventListener("mousemove", (event) => {
            const node = pane.nodeAt(event);
            pane.mark(node);
            this.status.describe(node ? pane : actions.pane, node ?? actions.pane.selected);
        });
        pane.window.addEventListener("mouseleave", () => actions.select(actions.pane, actions.pane.selected));
        pane.window.addEventListener("click", (event) => {
            const node = pane.nodeAt(event);
            actions.select(pane, node);
            if (node) actions.zoomTo(node);
        });
        pane.window.addEventListener("contextmenu", (event) => {
            const node = pane.nodeAt(event);
            if (node) event.preventDefault();
            actions.select(pane, node);
        });
        pane.element.addEventListener("focus", () => pane !== actions.pane && actions.select(pane, null));
    }

    render() {
        const { state, trees } = this.view;
        const isSandwich = trees.length > 1;
        this.panes[1].element.hidden = this.divider.hidden = !isSandwich;
        if (!isSandwich) this.actions.pane = this.panes[0];
        // These decide how much room the graphs have.
        this.toolbar.render();
        this.timeline?.render();
        this.table.render();
        this.ruler.render();
        this.showTree(this.panes[0], trees[0], state.zoom, !isSandwich && !state.icicle);
        if (isSandwich) this.showTree(this.panes[1], trees[1], state.callerzoom, true);
        this.showSelection();
    }

    /**
     * Shows a tree at the zoom of the address. The selected frame outlasts a change of range or threads.
     * @param {Pane} pane
     * @param {import("./tree.js").Tree} tree
     * @param {string} place "ROW.DEPTH", or empty
     * @param {boolean} upward
     */
    showTree(pane, tree, place, upward) {
        const { view } = this;
        const firstDepth = view.state.sandwich ? 1 : 0;
        const [row, depth] = place.split(".").map(Number);
        const whole = view.wholeStacksOf(tree);
        let zoom = tree.descend(tree.rows[0], firstDepth);
        // The row that names the zoom may have no samples in the selection.
        if (depth && !tree.chart) zoom = followPath(tree, pathOfRow(whole, row, depth, tree.shape.reversed));
        const isReweighed =
            tree !== pane.tree && !tree.chart && this.shown.get(pane) === whole && isShapedAlike(tree, pane.tree);
        const path = isReweighed ? pathTo(pane.selected) : [];
        pane.show(tree, zoom, upward, firstDepth);
        this.shown.set(pane, whole);
        const selected = followPath(tree, path);
        if (path.length && selected.depth === path.length) {
            pane.selected = selected;
            pane.mark(null);
        }
    }

    showSelection() {
        this.timeline?.paint();
        this.status.render();
        this.table.render();
    }

    /** @param {string} text */
    notify(text) {
        this.status.notify(text);
    }

    focusSearch() {
        this.toolbar.input.focus();
        this.toolbar.input.select();
    }

    toggleHelp() {
        this.help.hidden = !this.help.hidden;
        (this.help.hidden ? this.actions.pane.element : this.help.querySelector("button"))?.focus();
    }
}
