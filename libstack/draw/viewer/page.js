// Puts the parts together, and passes events to the actions.
import { Actions } from "./actions.js";
import { Ruler } from "./chart-ruler.js";
import { ClickGuard } from "./clicks.js";
import { cssColor } from "./colors.js";
import { html } from "./dom.js";
import { buildHelp } from "./help.js";
import { handleKey } from "./keys.js";
import { Pane } from "./pane.js";
import { SourcePanel } from "./source-panel.js";
import { StatusBar } from "./status.js";
import { FunctionTable } from "./table.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";

export class Page {
    /** @param {import("./view.js").View} view */
    constructor(view) {
        this.view = view;
        this.panes = [new Pane(view, "Flame graph"), new Pane(view, "Callers")];
        this.actions = new Actions(view, this.panes, this);
        this.ruler = new Ruler(this.panes[0], this.actions);
        this.toolbar = new Toolbar(view, this.actions, () => this.toggleHelp());
        this.table = new FunctionTable(view, this.actions);
        this.status = new StatusBar(view, this.actions);
        const { samples, source } = view.profile;
        this.source = source && new SourcePanel(view, this.actions, source);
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
        this.clicks = new ClickGuard(this.element);
        this.position = html("span", { class: "position", role: "status" });
        this.toolbar.result.before(this.position);
        if (this.timeline) this.toolbar.element.after(this.timeline.element);
        if (this.source) this.status.element.before(this.source.element);
        const { font, background } = view.settings;
        if (font !== "Verdana") graphs.style.fontFamily = `${font}, sans-serif`;
        if (background >= 0) graphs.style.background = cssColor(background);
    }

    /** Call once the element is in the document. */
    start() {
        for (const pane of this.panes) this.listenTo(pane);
        addEventListener("keydown", (event) => handleKey(this, event) && event.preventDefault());
        addEventListener("hashchange", () => {
            if (this.actions.followAddress()) this.showAddress();
        });
        this.view.search.onResult = () => this.render();
        this.view.palette.darkMode.addEventListener("change", () => this.render());
        this.actions.followAddress();
        this.showAddress();
    }

    showAddress() {
        this.render();
        this.actions.selectZoom();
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
            else actions.deselect();
        });
        pane.window.addEventListener("contextmenu", (event) => {
            const node = pane.nodeAt(event);
            if (node) event.preventDefault();
            actions.select(pane, node);
        });
        pane.element.addEventListener("focus", () => pane !== actions.pane && actions.select(pane, null));
    }

    render() {
        const isSandwich = this.view.trees.length > 1;
        this.panes[1].element.hidden = this.divider.hidden = !isSandwich;
        if (!isSandwich) this.actions.pane = this.panes[0];
        // These decide how much room the graphs have.
        this.toolbar.render();
        this.timeline?.render();
        this.source?.layOut();
        this.table.render();
        this.ruler.render();
        this.actions.places.show();
        this.actions.pane = this.panes.find((pane) => pane.selected) ?? this.actions.pane;
        for (const pane of this.panes) pane.mark(null);
        this.showSelection();
    }

    showSelection() {
        this.position.textContent = this.actions.matchPosition;
        this.timeline?.paint();
        this.status.render();
        this.source?.render();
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
