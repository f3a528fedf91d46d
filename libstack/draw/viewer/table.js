// The table of functions.
import { cssColor } from "./colors.js";
import { button, fill, html } from "./dom.js";
import { quantity } from "./format.js";
import { fitName } from "./names.js";
import { columnsOf, SORT_KEYS } from "./table-columns.js";
import { RowWindow } from "./table-rows.js";
import { countNegative, groupByDirection, ignoresZoom, rankFunctions, scopeOf } from "./table-scope.js";

/** @typedef {import("./functions.js").FunctionRow} FunctionRow */
/** @typedef {import("./table-columns.js").Column} Column */
/** @typedef {import("./table-scope.js").Scope} Scope */
/** @typedef {import("./table-scope.js").SortKey} SortKey */

/** The values of the state's `changes`, with their labels and hints. */
const DIRECTIONS = [
    ["", "All", "List all functions"],
    ["grew", "Grew", "List only those that grew in the sorted column"],
    ["shrank", "Shrank", "List only those that shrank in the sorted column"],
];
/** @type {Record<string, string>} what marks such as _[k] stand for */
const FRAME_KINDS = { "_[k]": "kernel", "_[j]": "JIT", "_[i]": "inlined", "_[w]": "waker" };
// Widths in pixels.
const NARROWEST_COLUMN = 88;
const DIGIT_WIDTH = 8;
/** The width of a digit in small print, over that. */
const SMALL_DIGIT_SHARE = 0.9;
const COLUMN_PADDING = 12;
/** With less room beside its figures, a name goes above them. */
const NARROWEST_NAME = 150;
/** What padding and a line's ragged end take from a name. */
const NAME_SLACK = 28;
const KIND_WIDTH = 52;

/** In characters. */
const LONGEST_ZOOM_NAME = 40;

/** @param {number} count */
function countText(count) {
    return count.toLocaleString("en-US");
}

/**
 * Breaks a name that needs two lines after a qualifier. If no such break will do, the browser picks one.
 * @param {string} name
 * @param {(text: string) => boolean} fitsLine
 */
function breakName(name, fitsLine) {
    if (fitsLine(name)) return [name];
    const ends = [...name.matchAll(/::|[./ ]/g)].map(({ 0: separator, index = 0 }) => index + separator.length);
    const end = ends.reverse().find((each) => fitsLine(name.slice(0, each)));
    if (!end || !fitsLine(name.slice(end))) return [name];
    return [name.slice(0, end), html("br"), name.slice(end)];
}

export class FunctionTable {
    /**
     * @param {import("./view.js").View} view
     * @param {import("./actions.js").Actions} actions
     */
    constructor(view, actions) {
        this.view = view;
        this.actions = actions;
        this.caption = html("span", { class: "scope" });
        this.directions = DIRECTIONS.map(([changes, label, hint]) =>
            button(label, hint, () => actions.change({ changes })),
        );
        this.directionGroup = html("div", { class: "group" }, ...this.directions);
        this.headings = html("tr");
        this.body = new RowWindow();
        this.table = html("table", {}, html("thead", {}, this.headings), this.body.element);
        this.bar = html("div", { class: "table-bar" }, this.caption, this.directionGroup);
        this.element = html("aside", { class: "ranking", "aria-label": "Top functions" }, this.bar, this.table);
        this.element.addEventListener("scroll", () => this.paint());
        new ResizeObserver(() => this.paint()).observe(this.element);
        this.context = /** @type {CanvasRenderingContext2D} */ (html("canvas").getContext("2d"));
        /** @type {Column[]} */
        this.columns = [];
        /** The length of the longest figure that has been shown. */
        this.longest = 0;
        /** What the user has asked to see. When it changes, the table starts from its top. */
        this.request = "";
    }

    render() {
        const { view } = this;
        const [pane] = this.actions.panes;
        this.element.hidden = !view.state.table;
        // The page renders the table again once the graph has caught up.
        if (this.element.hidden || pane.tree !== view.trees[0]) return;
        const scope = scopeOf(view, pane);
        const key = SORT_KEYS.find((name) => name === view.state.table) ?? "self";
        const groups = this.groupsOf(scope, key);
        const changes = view.isDiff && Object.hasOwn(groups, view.state.changes) ? view.state.changes : "";
        const listed = groups[changes];
        view.remember("table", [listed, view.palette.theme], () => this.list(listed, scope, key));
        this.renderCaption(scope, listed.length);
        this.directionGroup.hidden = !view.isDiff;
        DIRECTIONS.forEach(([value, label], i) => {
            this.directions[i].textContent = `${label} ${countText(groups[value].length)}`;
            fill(this.directions[i], { "aria-pressed": value === changes });
        });
        const request = JSON.stringify([key, changes, view.state.search, scope.zoom?.name, scope.zoom?.depth]);
        if (request !== this.request) this.element.scrollTop = 0;
        this.request = request;
        this.paint();
    }

    /**
     * The functions that the search matches, in order.
     * @param {Scope} scope
     * @param {SortKey} key
     */
    groupsOf(scope, key) {
        const { view } = this;
        const matched = view.validMatches?.names;
        const ranked = view.remember("ranked", [scope, key], () => rankFunctions(scope.functions, key));
        return view.remember("groups", [ranked, matched], () =>
            groupByDirection(matched ? ranked.filter((row) => matched[row.name]) : ranked, key),
        );
    }

    /**
     * Says what is listed, and which stacks are counted.
     * @param {Scope} scope
     * @param {number} listed
     */
    renderCaption(scope, listed) {
        const { view } = this;
        const all = quantity(countText(scope.functions.length), "functions");
        const part = listed < scope.functions.length ? `${countText(listed)} of ` : "";
        let place = view.hasSelection ? "the selected time and threads" : "the whole profile";
        if (scope.zoom) place = `the zoom on ${fitName(view.label(scope.zoom.name), LONGEST_ZOOM_NAME)}`;
        const notes = [`${part}${all} in ${place}`];
        if (ignoresZoom(view, scope)) notes.push("the zoom is ignored");
        if (view.validMatches) notes.push("filtered by the search");
        const negative = view.remember("negative", [view.stacks], () => countNegative(view.stacks));
        if (negative) notes.push(`without ${quantity(countText(negative), "negative stacks")}`);
        this.caption.textContent = notes.join(" \u00b7 ");
    }

    /**
     * @param {FunctionRow[]} functions
     * @param {Scope} scope
     * @param {SortKey} key
     */
    list(functions, scope, key) {
        const hadFocus = this.headings.contains(document.activeElement);
        this.columns = columnsOf(this.view, scope, key);
        this.element.style.setProperty("--columns", String(this.columns.length));
        const headings = this.columns.map((column) => this.buildHeading(column, key));
        this.headings.replaceChildren(html("th", {}, "Function"), ...headings);
        if (hadFocus) this.headings.querySelector("[aria-sort]")?.querySelector("button")?.focus();
        fill(this.table, { "aria-rowcount": functions.length + 1 });
        this.body.reset(functions.length, (index) =>
            fill(this.buildRow(functions[index], scope, key), { "aria-rowindex": index + 2 }),
        );
    }

    /**
     * @param {Column} column
     * @param {SortKey} sortKey
     */
    buildHeading({ label, shareLabel, hint, key }, sortKey) {
        const shares = html("small", {}, shareLabel);
        if (!key) return html("th", { title: hint }, label, shares);
        const sort = button(label, hint, () => {
            this.element.scrollTop = 0;
            this.actions.change({ table: key });
        });
        return html("th", key === sortKey ? { "aria-sort": "descending" } : {}, sort, shares);
    }

    /**
     * @param {FunctionRow} row
     * @param {Scope} scope
     * @param {SortKey} key
     */
    buildRow(row, { whole, stacks }, key) {
        const { palette, profile, isDiff, judge } = this.view;
        const label = profile.labels[row.name];
        const kind = FRAME_KINDS[profile.names[row.name].slice(label.length)];
        const verdict = judge?.ofFunctions(stacks)[key === "total" ? "total" : "self"](row.name) ?? null;
        const color = isDiff
            ? palette.ofChange(row.before[key], row.after[key], Math.max(whole.weight, whole.before), verdict)
            : palette.ofName(row.name);
        const pick = button(label, label, () => this.actions.pickFunction(row.name));
        const name = html("td", { style: `--swatch: ${cssColor(color)}` }, fill(pick, { "aria-label": label }));
        if (kind) name.append(html("small", { class: "kind" }, kind));
        const cells = this.columns.map((column) => {
            const { amount, share, hint, kind = "" } = column.cell(row);
            this.longest = Math.max(this.longest, amount.length, SMALL_DIGIT_SHARE * share.length);
            return html("td", { title: hint, class: kind }, html("span", {}, amount), html("small", {}, share));
        });
        return html("tr", { "data-name": row.name }, name, ...cells);
    }

    /** Builds the rows in view, and fits them to the table's width. */
    paint() {
        const { element, body } = this;
        if (element.hidden || !this.columns.length) return;
        const rowHeight = parseFloat(getComputedStyle(element).getPropertyValue("--row"));
        body.showFrom(Math.floor(element.scrollTop / rowHeight));
        const columnWidth = Math.max(NARROWEST_COLUMN, this.longest * DIGIT_WIDTH + COLUMN_PADDING);
        element.style.setProperty("--column", `${columnWidth}px`);
        element.style.setProperty("--bar-height", `${this.bar.offsetHeight}px`);
        this.fitNames(element.clientWidth - this.columns.length * columnWidth);
        const { selectedName } = this.actions;
        for (const row of body.element.rows) row.classList.toggle("current", Number(row.dataset.name) === selectedName);
    }

    /**
     * A name has two lines beside its figures, or one above them.
     * @param {number} beside the width that the figures leave
     */
    fitNames(beside) {
        const { element, context } = this;
        const { clientWidth } = element;
        const measure = (/** @type {string} */ text) => context.measureText(text).width;
        const isStacked = beside < NARROWEST_NAME;
        element.classList.toggle("stacked", isStacked);
        const { fontSize, fontFamily } = getComputedStyle(element);
        context.font = `${fontSize} ${fontFamily}`;
        for (const row of this.body.element.rows) {
            const [pick, kind] = row.cells[0].children;
            const line = (isStacked ? clientWidth : beside) - NAME_SLACK - (kind ? KIND_WIDTH : 0);
            const room = isStacked ? line : 2 * line;
            if (row.dataset.room === String(room)) continue;
            row.dataset.room = String(room);
            const name = fitName(this.view.label(Number(row.dataset.name)), room, measure);
            pick.replaceChildren(...breakName(name, (text) => measure(text) <= line));
        }
    }
}
