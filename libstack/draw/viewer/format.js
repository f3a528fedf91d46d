// Weights and shares as text, in the forms that the other tools use.

const BILLION = 1000000000n;
const SURE_DIGITS = 12;
const PART_DIGITS = 7;
const TIME_UNITS = ["ns", "us", "ms", "s"];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
    return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/**
 * @param {number} value
 * @param {number} index in TIME_UNITS
 */
export function scaledTime(value, index) {
    for (; value !== 0 && Math.abs(value) < 1 && index > 0; index--) value *= 1000;
    for (; Math.abs(value) >= 999.5 && index + 1 < TIME_UNITS.length; index++) value /= 1000;
    const places = Number(Math.abs(value) < 9.995) + Number(Math.abs(value) < 99.95);
    return `${value.toFixed(Number.isInteger(value) && (index === 0 || value === 0) ? 0 : places)} ${TIME_UNITS[index]}`;
}

/** @param {number} value */
function scaledBytes(value) {
    let index = 0;
    for (; Math.abs(value) >= 1023.95 && index + 1 < BYTE_UNITS.length; index++) value /= 1024;
    return `${value.toFixed(index || !Number.isInteger(value) ? 1 : 0)} ${BYTE_UNITS[index]}`;
}

/** Formats weights, which arrive as numbers of steps. */
export class Amounts {
    /**
     * @param {bigint} step
     * @param {import("./decode.js").Settings} settings
     */
    constructor(step, { factor, unit }) {
        const [whole, fraction = ""] = factor.split(".");
        this.scale = step * BigInt(whole + fraction.padEnd(9, "0"));
        this.unit = unit;
        this.scales = unit === "bytes" || TIME_UNITS.includes(unit);
    }

    /**
     * All the digits, and "~" in front beyond what a double holds exactly.
     * @param {number} steps
     * @param {number} places to round to
     */
    exact(steps, places = 9) {
        const isExact = Math.abs(steps) <= Number.MAX_SAFE_INTEGER / 2;
        const wholeSteps = Math.floor(Math.abs(steps));
        // Clipping and scaling leave parts of a step, whose last digits mean nothing.
        const part = BigInt(Math.round((Math.abs(steps) - wholeSteps) * Number(this.scale)));
        let billionths = (BigInt(wholeSteps) * this.scale + part + BILLION / 2n) / BILLION;
        if (part) places = Math.min(places, Math.max(9 + PART_DIGITS - String(billionths).length, 0));
        const last = 10n ** BigInt(Math.max(isExact ? 0 : String(billionths).length - SURE_DIGITS, 9 - places));
        billionths = ((billionths + last / 2n) / last) * last;
        const whole = String(billionths / BILLION).replace(/\B(?=(\d{3})+$)/g, ",");
        const fraction = `.${String(billionths % BILLION).padStart(9, "0")}`.replace(/\.?0*$/, "");
        return (isExact ? "" : "~") + (steps < 0 ? "-" : "") + whole + fraction;
    }

    /**
     * Scaled if the unit scales, and otherwise without it.
     * @param {number} steps
     */
    brief(steps) {
        const value = (steps * Number(this.scale)) / 1e18;
        if (!this.scales) return this.exact(steps, Math.abs(value) < 1 ? 9 : 2);
        return this.unit === "bytes" ? scaledBytes(value) : scaledTime(value, TIME_UNITS.indexOf(this.unit));
    }

    /** @param {number} steps */
    withUnit(steps) {
        return this.scales ? this.brief(steps) : `${this.exact(steps)} ${this.unit}`;
    }

    /**
     * @param {number} before
     * @param {number} after
     */
    change(before, after) {
        // Normalised weights are rounded.
        if (Math.abs(after - before) <= 1e-12 * Math.abs(before)) return "no change";
        const sign = after > before ? "+" : "";
        const relative = !before ? "new" : !after ? "gone" : sign + percent(after - before, before);
        return `${sign}${this.brief(after - before)}, ${relative}`;
    }
}
