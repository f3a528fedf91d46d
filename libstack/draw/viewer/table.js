// The table of top functions.
import { cssColor } from "./colors.js";
import { button, fill, html } from "./dom.js";
import { percent } from "./format.js";

/** @typedef {keyof import("./functions.js").Sums} SortKey */

const MOST_ROWS = 100;
/** @type {[SortKey, string, string][]} */
const COLUMNS = [
    ["self", "Self", "Weight in the function itself"],
    ["total", "Total", "Weight in it and all that it calls"],
    ["spread", "Spread", "Self weight less the part through its largest caller"],
];

export class FunctionTable {
    /**
     * @param {import("./view.js").View} view
     * @param {import("./actions.js").Actions} actions
     */
    constructor(view, actions) {
        this.view = view;
        this.actions = actions;
        this.element = html("aside", { "aria-label": "Top functions" });
    }

    render() {
        const { view } = this;
        this.element.hidden = !view.state.table;
        if (this.element.hidden) return;
        const key = COLUMNS.find(([name]) => name === view.state.table)?.[0] ?? "self";
        const table = view.remember("table", [view.functions, key, view.palette.theme], () => this.build(key));
        if (table.parentNode !== this.element) {
            const lengths = [...table.querySelectorAll("td span")].map((number) => number.textContent?.length ?? 0);
            this.element.style.setProperty("--longest", `${Math.max(0, ...lengths)}ch`);
            this.element.replaceChildren(table);
        }
        for (const row of table.tBodies[0].rows) {
            row.classList.toggle("matching", view.validMatches?.names[Number(row.dataset.name)] === 1);
            row.classList.toggle("current", Number(row.dataset.name) === this.actions.selectedName);
        }
    }

    /** @param {SortKey} key */
    build(key) {
        const { isDiff } = this.view;
        /** @param {import("./functions.js").FunctionRow} row */
        const score = (row) => (isDiff ? Math.abs(row.after[key] - row.before[key]) : row.after[key]);
        const ranked = [...this.view.functions].sort((a, b) => score(b) - score(a) || b.after.total - a.after.total);
        const headings = COLUMNS.map(([name, label, hint]) =>
            html(
                "th",
                name === key ? { "aria-sort": "descending" } : {},
                button(isDiff ? `\u0394 ${label}` : label, hint, () => this.actions.change({ table: name })),
            ),
        );
        const head = html("thead", {}, html("tr", {}, html("th", {}, "Function"), ...headings));
        // As in stacktop, shares are of the net total, whatever the picture leaves out or adds.
        const whole = ranked.reduce((sum, row) => sum + (isDiff ? row.before : row.after).self, 0);
        const body = html("tbody", {}, ...ranked.slice(0, MOST_ROWS).map((row) => this.buildRow(row, whole)));
        const caption = `Top ${Math.min(MOST_ROWS, ranked.length)} of ${ranked.length} functions`;
        return html("table", {}, html("caption", {}, caption), head, body);
    }

    /**
     * @param {import("./functions.js").FunctionRow} row
     * @param {number} whole
     */
    buildRow({ name, after, before }, whole) {
        const { amounts, palette, profile, total, isDiff } = this.view;
        const label = profile.names[name];
        const color = isDiff
            ? palette.ofChange(before.self, after.self, Math.max(total.weight, total.before))
            : palette.ofName(name);
        const choose = fill(
            button(label, label, () => this.actions.pickFunction(name)),
            { "aria-label": label },
        );
        const cells = COLUMNS.map(([key]) => {
            const value = after[key] - before[key];
            const sign = isDiff && value > 0 ? "+" : "";
            const share = html("small", {}, sign + percent(value, whole));
            return html("td", { title: amounts.exact(value) }, html("span", {}, sign + amounts.brief(value)), share);
        });
        return html(
            "tr",
            { "data-name": name },
            html("td", { style: `--swatch: ${cssColor(color)}` }, choose),
            ...cells,
        );
    }
}
