// Weights and shares as text, in the forms that the other tools use.

const BILLION = 1000000000n;
const SURE_DIGITS = 12;
const PART_DIGITS = 7;
/** A number with more decimals than a person would write, or with doubtful ones. */
const UNTIDY = /^~|\.\d{4}/;
const TIME_UNITS = ["ns", "us", "ms", "s"];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
    const digits = (whole ? (100 * part) / whole : 0).toFixed(2);
    return digits === "-0.00" ? "0.00%" : `${digits}%`;
}

/**
 * A share that has a sign, unless it rounds to zero.
 * @param {number} part
 * @param {number} whole
 */
export function signedPercent(part, whole) {
    const text = percent(part, whole);
    return parseFloat(text) > 0 ? `+${text}` : text;
}

/**
 * The name for one of a unit. Anything but a plain English plural stays as it is.
 * @param {string} unit
 */
function singular(unit) {
    if (/(ss|tch|nch|sh|x)es$/.test(unit)) return unit.slice(0, -2);
    if (/[a-z]{2}ies$/.test(unit)) return `${unit.slice(0, -3)}y`;
    if (/[a-z]{2}[^isu\W]s$/.test(unit)) return unit.slice(0, -1);
    return unit;
}

/**
 * @param {string} number
 * @param {string} unit a plural, or empty if it is not known
 */
export function quantity(number, unit) {
    if (!unit) return number;
    return `${number} ${/^[-+]?1$/.test(number) ? singular(unit) : unit}`;
}

/**
 * Whether two weights are equal but for the rounding of normalised ones.
 * @param {number} before
 * @param {number} after
 */
export function isUnchanged(before, after) {
    return Math.abs(after - before) <= 1e-12 * Math.abs(before);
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
    constructor(step, { factor, unit, hasUnit }) {
        const [whole, fraction = ""] = factor.split(".");
        this.scale = step * BigInt(whole + fraction.padEnd(9, "0"));
        /** Empty if neither the input nor --countname gave one. */
        this.unit = hasUnit ? unit : "";
        /** The unit in frames' titles, which scripts read. It is "samples" if none is known. */
        this.titleUnit = unit;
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
        const doubtfulDigits = isExact ? 0 : String(billionths).length - SURE_DIGITS;
        const last = 10n ** BigInt(Math.max(doubtfulDigits, 9 - places));
        billionths = ((billionths + last / 2n) / last) * last;
        const whole = String(billionths / BILLION).replace(/\B(?=(\d{3})+$)/g, ",");
        const fraction = `.${String(billionths % BILLION).padStart(9, "0")}`.replace(/\.?0*$/, "");
        const sign = steps < 0 && billionths > 0n ? "-" : "";
        return (doubtfulDigits > 9 - places ? "~" : "") + sign + whole + fraction;
    }

    /**
     * All the digits that mean something: not the long fractions that scaling leaves.
     * @param {number} steps
     */
    tidy(steps) {
        const text = this.exact(steps);
        if (!UNTIDY.test(text)) return text;
        const size = Math.abs(this.inUnits(steps));
        if (size >= 1000) return this.exact(steps, 0);
        if (size >= 1) return this.exact(steps, 2);
        return this.exact(steps, Math.min(2 - Math.floor(Math.log10(size)), 9));
    }

    /**
     * The number of units in so many steps.
     * @param {number} steps
     */
    inUnits(steps) {
        return (steps * Number(this.scale)) / 1e18;
    }

    /**
     * Scaled if the unit scales, and otherwise without it.
     * @param {number} steps
     */
    brief(steps) {
        const value = this.inUnits(steps);
        if (!this.scales)
            return Math.abs(value) >= 1 && Math.abs(value) < 1000 ? this.exact(steps, 2) : this.tidy(steps);
        return this.unit === "bytes" ? scaledBytes(value) : scaledTime(value, TIME_UNITS.indexOf(this.unit));
    }

    /**
     * A change, briefly and with its sign.
     * @param {number} steps
     */
    signed(steps) {
        return (steps > 0 ? "+" : "") + this.brief(steps);
    }

    /** @param {number} steps */
    withUnit(steps) {
        return this.scales ? this.brief(steps) : this.inFull(steps);
    }

    /**
     * Unscaled and with its unit, for a tooltip.
     * @param {number} steps
     */
    inFull(steps) {
        return quantity(this.tidy(steps), this.unit);
    }

    /**
     * The figures in the title of a diff's frame.
     * @param {number} before
     * @param {number} after
     * @param {string} share
     */
    diffTitle(before, after, share) {
        const isScaled = UNTIDY.test(this.exact(before));
        const earlier = isScaled ? this.withUnit(before) : this.exact(before);
        return `${this.tidy(after)} ${this.titleUnit}, ${share}; before ${earlier}, ${this.change(before, after)}`;
    }

    /**
     * @param {number} before
     * @param {number} after
     */
    change(before, after) {
        if (isUnchanged(before, after)) return "no change";
        const sign = after > before ? "+" : "";
        const relative = !before ? "new" : !after ? "gone" : signedPercent(after - before, before);
        return `${sign}${this.brief(after - before)}, ${relative}`;
    }
}
