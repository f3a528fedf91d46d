// The axis of a flame chart: what its positions mean, and how the address and the user see them.
import { placeRows, placeSamples } from "./chart-pieces.js";
import { firstSampleFrom, formatRange, parseRange } from "./selection.js";

/**
 * A part of the axis: in ns from the first sample, or without samples in steps of weight.
 * @typedef {{left: number, size: number}} Span
 */

/** @type {[string, number][]} each with its ns */
const AXIS_TIME_UNITS = [
    ["s", 1e9],
    ["ms", 1e6],
    ["us", 1e3],
    ["ns", 1],
];
const SHORTEST_TIME_SPAN = 10;
const SHORTEST_WEIGHT_SPAN = 0.01;
/** The digits of a double that are free of rounding errors. */
const CLEAN_DIGITS = 15;
/** A weight in the address is exact to this part of a step. */
const PARTS_OF_STEP = 1e6;

/**
 * @param {number} value
 * @param {number} places at most
 */
function groupDigits(value, places) {
    // Setting up a locale is slow, and a chart that has just opened seldom needs one.
    if (Number.isSafeInteger(value)) return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
    return value.toLocaleString("en-US", { maximumFractionDigits: places });
}

export class Axis {
    /** @param {import("./view.js").View} view */
    constructor({ profile, settings, amounts }) {
        const { samples, stacks, step } = profile;
        this.samples = samples;
        /** The weight of a step, as the input has it. */
        this.stepWeight = Number(step) / 1e9;
        const shownWeight = Number(amounts.scale) / 1e18;
        const unitLength = AXIS_TIME_UNITS.find(([name]) => name === amounts.unit)?.[1] ?? 0;
        this.pieces = samples
            ? placeSamples(samples, shownWeight * unitLength)
            : placeRows(stacks, profile.isDiff ? 0 : settings.total / Number(step));
        this.shortest = samples ? SHORTEST_TIME_SPAN : SHORTEST_WEIGHT_SPAN;
        this.extent = Math.max(this.pieces.extent, this.shortest);
        /** Whether positions are written as times, which weights can be too. */
        this.showsTimes = samples !== null || unitLength > 0;
        /** What a position is multiplied by to be shown: in ns, or else in `unit`. */
        this.factor = samples ? 1 : shownWeight * (unitLength || 1);
        this.unit = amounts.unit;
        const weight = this.unit ? `Weight (${this.unit})` : "Weight";
        this.caption = samples ? "Time from the first sample" : `${weight} in input order, not time`;
    }

    /**
     * The nearest span that lies on the axis.
     * @param {Span} span
     * @returns {Span}
     */
    clamp(span) {
        const size = Math.min(Math.max(span.size, this.shortest), this.extent);
        return { left: Math.max(Math.min(span.left, this.extent - size), 0), size };
    }

    /**
     * What a state shows.
     * @param {import("./state.js").State} state
     * @returns {Span}
     */
    spanOf(state) {
        const whole = { left: 0, size: this.extent };
        if (this.samples) {
            const range = parseRange(state.time, this.samples);
            return range ? { left: range.from, size: Math.max(range.to - range.from, this.shortest) } : whole;
        }
        const [from, to] = state.span
            .split(",")
            .map((end) => Math.round((Number(end) / this.stepWeight) * PARTS_OF_STEP) / PARTS_OF_STEP);
        return from < to ? this.clamp({ left: from, size: to - from }) : whole;
    }

    /**
     * The changes to a state that show a span.
     * @param {Span} wanted
     * @returns {Partial<import("./state.js").State>}
     */
    stateFor(wanted) {
        const { samples } = this;
        const { left, size } = this.clamp(wanted);
        if (size >= this.extent) return { time: "", span: "" };
        if (!samples) {
            const weights = [left, left + size].map(
                (end) => (Math.round(end * PARTS_OF_STEP) / PARTS_OF_STEP) * this.stepWeight,
            );
            return { span: weights.map((weight) => Number(weight.toPrecision(CLEAN_DIGITS))).join(",") };
        }
        const [from, to] = [Math.round(left), Math.round(left + size)];
        // A range includes its end, but a sample that starts there is out of sight.
        const next = firstSampleFrom(samples, to);
        const endsOnSample = samples.time[next] === to && samples.duration[next] < 0;
        return { time: formatRange({ from, to: endsOnSample ? to - 1 : to }) };
    }

    /**
     * A position with all its digits, in the unit that suits another.
     * @param {number} position
     * @param {number} largest
     */
    format(position, largest = position) {
        const value = Number((position * this.factor).toPrecision(CLEAN_DIGITS));
        if (!this.showsTimes) return groupDigits(value, 9);
        const [unit, length] = AXIS_TIME_UNITS.find(([, ns]) => largest * this.factor >= ns) ?? ["ns", 1];
        return `${groupDigits(value / length, 9)} ${unit}`;
    }

    /**
     * Where a frame starts and ends.
     * @param {Span} frame
     */
    describe({ left, size }) {
        const ends = `${this.format(left, left + size)} to ${this.format(left + size)}`;
        if (this.samples) return `${ends} (${this.format(size)})`;
        return this.showsTimes ? `${ends} of weight` : `${ends} ${this.unit}`.trimEnd();
    }

    /**
     * Round positions in a span.
     * @param {Span} span
     * @param {number} most
     */
    ticks({ left, size }, most) {
        const least = Math.max(size / most, this.shortest / 10) * this.factor;
        const power = 10 ** Math.floor(Math.log10(least));
        const interval = (([1, 2, 5].find((each) => each * power >= least) ?? 10) * power) / this.factor;
        const first = Math.ceil(left / interval);
        const count = Math.floor((left + size) / interval) - first + 1;
        return Array.from({ length: count }, (_, i) => (first + i) * interval);
    }

    /**
     * Rows as far as they lie in a span of weight.
     * @param {import("./decode.js").Stacks} stacks
     * @param {Span} span
     * @returns {import("./decode.js").Stacks}
     */
    clip(stacks, { left, size }) {
        const { start, end } = this.pieces;
        const clipWeight = (/** @type {number} */ weight, /** @type {number} */ row) => {
            const overlap = Math.min(end[row], left + size) - Math.max(start[row], left);
            return overlap > 0 ? weight * (overlap / (end[row] - start[row])) : 0;
        };
        return { ...stacks, weight: stacks.weight.map(clipWeight), before: stacks.before.map(clipWeight) };
    }
}
