// Time folded into columns, each a second that runs upwards, so that what recurs makes a pattern.
import { peakOf } from "./activity.js";
import { listenForDrags } from "./brush.js";
import { html } from "./dom.js";
import { clockText, fillTicks, Plot, roundStepUp } from "./plot.js";
import { NS_PER_SECOND } from "./selection.js";

const HEAT_ROWS = 50;
const FEWEST_HEAT_COLUMNS = 3;
const NARROWEST_HEAT_COLUMN = 2;
/** Columns of this many pixels have a gap between them. */
const SPACED_HEAT_COLUMN = 8;
/** The opacity of a cell with the least weight. */
const FAINTEST_HEAT = 0.12;

export class HeatMap {
    /**
     * @param {import("./activity.js").Activity} activity
     * @param {import("./actions.js").Actions} actions
     */
    constructor(activity, actions) {
        this.activity = activity;
        this.actions = actions;
        /** The time in a column, in ns. */
        this.period = NS_PER_SECOND;
        this.columns = 1;
        this.plot = new Plot();
        this.ticks = html("div", { class: "ticks" });
        this.offsets = html("div", { class: "side" });
        this.track = html(
            "div",
            { class: "track", tabindex: 0, role: "application", "aria-label": "Heat map" },
            this.ticks,
            this.plot.element,
        );
        this.element = html("div", { class: "heat" }, this.offsets, this.track);
        const timeAt = (/** @type {PointerEvent} */ event) => this.timeAt(event);
        const click = (/** @type {PointerEvent} */ event) => actions.setRange(this.timeAt(event));
        listenForDrags({ element: this.track, timeAt, anchorAt: timeAt, click }, actions);
    }

    /** The time in a cell, in ns. */
    get cell() {
        return this.period / HEAT_ROWS;
    }

    /**
     * The time of the cell under the pointer.
     * @param {PointerEvent} event
     */
    timeAt(event) {
        const { left, bottom, width, height } = this.plot.element.getBoundingClientRect();
        const index = (/** @type {number} */ share, /** @type {number} */ count) =>
            Math.min(Math.max(Math.floor(share * count), 0), count - 1);
        const column = index((event.clientX - left) / width, this.columns);
        const row = index((bottom - event.clientY) / height, HEAT_ROWS);
        const { length } = this.activity;
        const from = Math.min(column * HEAT_ROWS + row, Math.floor(length / this.cell)) * this.cell;
        return { from, to: Math.min(from + this.cell, length) };
    }

    /** A column is a second, unless that gives too few of them, or too many for the width. */
    layOut() {
        const { length } = this.activity;
        let period = NS_PER_SECOND;
        while (length / period < FEWEST_HEAT_COLUMNS && period > 2 * HEAT_ROWS) period /= 10;
        const room = Math.max(this.plot.width / NARROWEST_HEAT_COLUMN, 1);
        this.period = Math.max(period, roundStepUp(length / room));
        this.columns = Math.ceil(length / this.period);
        fillTicks(this.ticks, this.columns * this.period, this.period);
        const offsets = [1, 0.5, 0].map((share) =>
            html("span", {}, `+${clockText(share * this.period, this.period / 2)}`),
        );
        this.offsets.replaceChildren(...offsets);
    }

    render() {
        const { activity, plot } = this;
        plot.clear();
        this.layOut();
        const grid = { count: this.columns * HEAT_ROWS, width: this.cell, blur: 0, byThread: false };
        const layers = activity.layers(this.actions.pane, activity.view.threads).filter(({ kind }) => kind !== "other");
        plot.useColor("bar");
        this.fillCells(0, activity.length / this.cell);
        for (const layer of layers) {
            // Beneath what is lit up, the rest is grey.
            const plain = layers.length > 1 ? "other" : "heat";
            plot.useColor(layer.kind === "active" ? plain : layer.kind);
            this.paintCells(activity.bins(layer, grid));
        }
        this.markRange();
    }

    /** @param {Float64Array} bins */
    paintCells(bins) {
        const peak = peakOf(bins);
        for (let i = 0; i < bins.length; i++) {
            if (bins[i] <= 0) continue;
            this.plot.context.globalAlpha = FAINTEST_HEAT + ((1 - FAINTEST_HEAT) * bins[i]) / peak;
            this.fillCells(i, i + 1);
        }
    }

    /** Veils the time that is not selected, and rules off the rest above and below. */
    markRange() {
        const { plot, cell } = this;
        const { range } = this.activity.view;
        if (!range) return;
        const count = this.columns * HEAT_ROWS;
        const from = Math.min(Math.floor(range.from / cell), count);
        const to = Math.min(Math.max(Math.ceil(range.to / cell), from + 1), count);
        plot.context.globalAlpha = 0.45;
        plot.useColor("paper");
        this.fillCells(0, from);
        this.fillCells(to, count);
        plot.context.globalAlpha = 1;
        plot.useColor("accent");
        for (const [left, top, right, bottom] of this.boxesOf(from, to)) {
            plot.box(left, top, right, top + 2);
            plot.box(left, bottom - 2, right, bottom);
        }
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    fillCells(from, to) {
        for (const box of this.boxesOf(from, to)) this.plot.box(...box);
    }

    /**
     * A run of cells, as a box in each column that it reaches.
     * @param {number} from
     * @param {number} to
     */
    boxesOf(from, to) {
        /** @type {[number, number, number, number][]} left, top, right and bottom */
        const boxes = [];
        const { plot } = this;
        const [width, height] = [plot.width / this.columns, plot.height / HEAT_ROWS];
        const gap = width >= SPACED_HEAT_COLUMN ? 1 : 0;
        for (let column = Math.floor(from / HEAT_ROWS); column * HEAT_ROWS < to; column++) {
            const low = Math.max(from - column * HEAT_ROWS, 0);
            const high = Math.min(to - column * HEAT_ROWS, HEAT_ROWS);
            const [top, bottom] = [plot.height - high * height, plot.height - low * height];
            boxes.push([column * width, top, (column + 1) * width - gap, bottom]);
        }
        return boxes;
    }
}
