// What the strip, the lanes and the heat map draw with.
import { fill, html } from "./dom.js";
import { scaledTime } from "./format.js";

/** The width of a bar, in pixels. */
export const BAR_WIDTH = 2;
/** The least height of a bar that has any weight, so that it differs from a gap. */
const LOWEST_BAR = 1.5;
const ROOM_FOR_TICK = 80;

/** @type {[string, number][]} */
const CLOCK_UNITS = [
    ["s", 1e9],
    ["ms", 1e6],
    ["us", 1e3],
    ["ns", 1],
];

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less than a number.
 * @param {number} least
 */
export function roundStepUp(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * A time with all its digits, in the unit that suits the axis.
 * @param {number} time in ns
 * @param {number} length of the axis
 */
export function clockText(time, length) {
    const [unit, size] = CLOCK_UNITS.find(([, each]) => each <= length) ?? ["ns", 1];
    return `${Number((time / size).toFixed(Math.round(Math.log10(size))))} ${unit}`;
}

/** @param {number} time in ns */
export function lengthText(time) {
    return scaledTime(time, 0).replace(/\.0+ /, " ");
}

/**
 * Fills an element with the labelled ticks of an axis.
 * @param {HTMLElement} element
 * @param {number} length of the axis, in ns
 * @param {number} finest the least distance between ticks
 */
export function fillTicks(element, length, finest) {
    const width = Math.max(element.clientWidth, ROOM_FOR_TICK);
    const step = roundStepUp(Math.max((length * ROOM_FOR_TICK) / width, finest));
    // The last label needs room on its right.
    const last = length * (1 - ROOM_FOR_TICK / 2 / width);
    const ticks = [];
    for (let time = 0; time <= last; time += step)
        ticks.push(html("span", { style: `left: ${(100 * time) / length}%` }, clockText(time, length)));
    element.replaceChildren(...ticks);
}

/** A canvas that fills its place, in the colours that the style sheet gives each kind of layer. */
export class Plot {
    constructor() {
        this.element = html("canvas");
        this.context = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
        this.width = this.height = 0;
    }

    clear() {
        this.width = this.element.clientWidth;
        this.height = this.element.clientHeight;
        fill(this.element, {
            width: Math.round(this.width * devicePixelRatio),
            height: Math.round(this.height * devicePixelRatio),
        });
    }

    /** @param {string} kind */
    useColor(kind) {
        this.context.fillStyle = getComputedStyle(this.element).getPropertyValue(`--${kind}`);
    }

    /**
     * Keeps to whole pixels of the screen, so that neighbours show no seam.
     * @param {number} left
     * @param {number} top
     * @param {number} right
     * @param {number} bottom
     */
    box(left, top, right, bottom) {
        const [x, y] = [Math.round(left * devicePixelRatio), Math.round(top * devicePixelRatio)];
        const [width, height] = [Math.round(right * devicePixelRatio) - x, Math.round(bottom * devicePixelRatio) - y];
        this.context.fillRect(x, y, width, height);
    }

    /**
     * Draws a series across the whole width.
     * @param {Float64Array} bins
     * @param {number} peak the weight of a full bar
     * @param {number} bottom
     * @param {number} height of a full bar
     */
    bars(bins, peak, bottom, height) {
        const step = this.width / bins.length;
        for (let i = 0; i < bins.length; i++) {
            if (bins[i] <= 0) continue;
            const top = bottom - Math.max((height * bins[i]) / peak, LOWEST_BAR);
            this.box(i * step, top, (i + 1) * step, bottom);
        }
    }
}
