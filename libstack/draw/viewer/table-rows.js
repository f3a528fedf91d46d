// A table body of any length, of which only the rows near those in view are elements.
import { html } from "./dom.js";

/** How many rows are elements. They fill a tall screen, with some to spare on both sides. */
const ROWS_BUILT = 100;
const ROWS_ABOVE = 20;

export class RowWindow {
    constructor() {
        this.element = html("tbody");
        this.count = 0;
        /** The index of the first row that is an element. */
        this.first = 0;
        /** @type {(index: number) => HTMLTableRowElement} */
        this.build = () => html("tr");
    }

    /**
     * Takes other rows, which `showFrom` then builds.
     * @param {number} count
     * @param {(index: number) => HTMLTableRowElement} build
     */
    reset(count, build) {
        this.count = count;
        this.build = build;
        this.element.replaceChildren();
        this.element.style.setProperty("--rows", String(count));
    }

    /**
     * Builds the rows around one. Those that stay are left alone, so that they keep the focus.
     * @param {number} top the index of the first row in view
     */
    showFrom(top) {
        const { element } = this;
        const { rows } = element;
        const first = Math.max(Math.min(top - ROWS_ABOVE, this.count - ROWS_BUILT), 0);
        const end = Math.min(first + ROWS_BUILT, this.count);
        for (; rows.length && this.first < first; this.first++) element.deleteRow(0);
        while (rows.length && this.first + rows.length > end) element.deleteRow(-1);
        if (!rows.length) this.first = first;
        for (; this.first > first; this.first--) element.prepend(this.build(this.first - 1));
        for (let index = first + rows.length; index < end; index++) element.append(this.build(index));
        element.style.setProperty("--first", String(first));
    }
}
