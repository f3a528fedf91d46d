// The controls above the graph.
import { button, fill, html } from "./dom.js";
import { describeTotal } from "./figures.js";
import { percent } from "./format.js";

/** @typedef {Parameters<import("./actions.js").Actions["toggle"]>[0]} SwitchKey */

export class Toolbar {
    /**
     * @param {import("./view.js").View} view
     * @param {import("./actions.js").Actions} actions
     * @param {() => void} showHelp
     */
    constructor(view, actions, showHelp) {
        this.view = view;
        this.actions = actions;
        /** @type {[SwitchKey, HTMLButtonElement][]} */
        this.switches = [];
        this.summary = html("span", { class: "summary" });
        this.input = html("input", {
            type: "search",
            placeholder: "Search  ( / )",
            "aria-label": "Search",
            spellcheck: false,
        });
        this.input.addEventListener("input", () => this.search(this.input.value));
        this.input.addEventListener("blur", () => (actions.typing = false));
        this.reading = button("As text", "Switch between plain text and a pattern", () => this.switchReading());
        this.reading.classList.add("reading");
        this.result = html("span", { class: "result", role: "status" });
        this.steps = [
            button("\u2039", "Previous match (N)", () => actions.nextMatch(-1)),
            button("\u203a", "Next match (n)", () => actions.nextMatch(1)),
        ];
        this.chips = html("div", { class: "chips" });
        this.tableSwitch = button("Functions", "Table of top functions (t)", () => actions.toggleTable());
        this.reset = button("Reset zoom", "Show the whole graph (Esc)", () => actions.resetZoom());
        this.undo = button("Undo", "Undo the last step (u)", () => actions.undo());

        const group = (/** @type {HTMLElement[]} */ ...members) => html("div", { class: "group" }, ...members);
        const shape = group(
            this.addSwitch("reverse", "Reverse", "Merge stacks from the leaf (r)"),
            this.addSwitch("icicle", "Icicle", "Root at the top (i)"),
            this.addSwitch("heaviest", "Heaviest first", "Sort frames by weight (w)"),
        );
        const folds = group(
            this.addSwitch("foldchains", "Fold chains", "Draw each chain of single calls as one row"),
            this.addSwitch("foldrecursion", "Fold recursion", "Draw a function once in each stack"),
        );
        this.shape = shape;
        this.selfColors = this.addSwitch("selfcolor", "Self colours", "Colour by the change in self weight (e)");
        const ignoreCase = this.addSwitch("ignorecase", "Aa", "Ignore case (a)");
        const search = fill(group(this.input, this.reading, ignoreCase, ...this.steps), { role: "search" });
        const heading = html(
            "div",
            { class: "heading" },
            html("h1", {}, view.settings.title),
            this.summary,
            group(this.reset, this.undo),
            button("?", "Help (?)", showHelp),
        );
        const controls = html("div", { class: "controls" }, search, this.result, shape, folds, this.tableSwitch);
        this.element = html("header", {}, heading, controls, this.chips);
    }

    /**
     * @param {SwitchKey} key
     * @param {string} label
     * @param {string} hint
     */
    addSwitch(key, label, hint) {
        const element = button(label, hint, () => this.actions.toggle(key));
        this.switches.push([key, element]);
        return element;
    }

    /** @param {string} text */
    search(text) {
        const { state } = this.view;
        // A reading that the user chose ends with its search.
        const reading = text && state.search ? state.reading : "";
        this.actions.change({ search: text, reading }, true);
    }

    switchReading() {
        this.actions.change({ reading: this.view.search.query?.isLiteral ? "pattern" : "text" });
    }

    render() {
        const { state, settings, isDiff } = this.view;
        if (!isDiff) this.selfColors.remove();
        else if (!this.selfColors.parentNode) this.shape.append(this.selfColors);
        for (const [key, element] of this.switches) {
            fill(element, { "aria-pressed": state[key] }).disabled = !this.actions.isAvailable(key);
        }
        fill(this.tableSwitch, { "aria-pressed": state.table !== "" });
        this.reset.disabled = !this.view.isZoomed;
        this.undo.disabled = !this.actions.canUndo;
        this.summary.textContent = [settings.subtitle, describeTotal(this.view)].filter(Boolean).join(" \u00b7 ");
        this.renderSearch();
        this.renderChips();
    }

    renderSearch() {
        const { state, matches, validMatches: found } = this.view;
        if (this.input.value !== state.search) this.input.value = state.search;
        fill(this.input, { "aria-invalid": matches instanceof Error });
        this.result.classList.toggle("bad", matches instanceof Error);
        const hasStops = found ? found.weight + found.before > 0 : this.view.picked >= 0;
        for (const step of this.steps) step.disabled = !hasStops;
        const { query } = this.view.search;
        this.reading.disabled = !query;
        this.reading.textContent = query && !query.isLiteral ? "As pattern" : "As text";
        this.result.textContent = this.describeMatches();
    }

    describeMatches() {
        const { amounts, total, matches, search } = this.view;
        if (!matches) return "";
        if (matches instanceof Error) return matches.message;
        if (search.isPending) return "Searching\u2026";
        let text = `Matched: ${percent(matches.weight, total.weight)} \u00b7 ${amounts.withUnit(matches.weight)}`;
        if (this.view.isDiff) text += ` (before ${amounts.brief(matches.before)})`;
        const flaw = search.query?.flaw;
        if (flaw && !matches.names.includes(1)) text += ` (no valid pattern: ${flaw})`;
        return text;
    }

    renderChips() {
        const { actions } = this;
        const { edits, sandwich } = this.view.state;
        const chip = (/** @type {string} */ kind, /** @type {string} */ name, /** @type {() => void} */ remove) =>
            html(
                "span",
                { class: "chip" },
                kind,
                html("b", {}, name),
                button("\u00d7", `Remove: ${kind} ${name}`, remove),
            );
        const { view } = this;
        const isClipped = !view.showsChart && view.mergedStacks !== view.stacks;
        const clipped = isClipped ? view.axis.describe(view.axis.spanOf(view.state)) : "";
        this.chips.replaceChildren(
            ...(clipped ? [chip("Graph of", clipped, () => actions.change({ span: "" }))] : []),
            ...edits.map(([kind, name], i) =>
                chip(kind === "hide" ? "Hidden" : "Dropped", name, () => actions.removeEdit(i)),
            ),
            ...(sandwich ? [chip("Callers and callees of", sandwich, () => actions.showSandwich(""))] : []),
        );
    }
}
