// Reads the profile and the settings that flamesvg embeds; stacktools-formats(5) defines the bytes.
import { inflateParts } from "./inflate.js";
import { readRuns } from "./runs.js";
import { readSource } from "./source-lines.js";

/**
 * @typedef {object} Settings
 * @property {string} title
 * @property {string} subtitle
 * @property {string} unit
 * @property {boolean} hasUnit false if the unit is only the default of the frames' titles
 * @property {string} nameType
 * @property {string} font
 * @property {string} encoding of names that are not UTF-8; may be empty
 * @property {string} factor an exact decimal
 * @property {number} total in billionths; 0 for the profile's own
 * @property {number} rowHeight
 * @property {number} fontSize
 * @property {number} noise in percent
 * @property {boolean} hasNoise whether --noise was given, which then holds even where noise is known
 * @property {number} rootColor 0xRRGGBB
 * @property {number} background 0xRRGGBB, or -1 for the theme's
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {boolean} heaviest
 * @property {boolean} selfColor
 * @property {boolean} negate
 * @property {{name: string, href: string, title: string}[]} attributes
 */

/**
 * Stacks, as ranges of one array of name numbers. Weights count steps, so their sums are exact.
 * A row keeps its number in every profile that is derived from this one.
 * @typedef {object} Stacks
 * @property {Uint32Array} frames
 * @property {Uint32Array} start by row
 * @property {Uint32Array} end by row
 * @property {Float64Array} weight by row
 * @property {Float64Array} before by row; zeros unless the profile is a diff
 * @property {Uint32Array | null} shared by row: its first frames that the row before has too, if known
 * @property {Uint32Array} rows those that are present
 */

/**
 * @typedef {object} Thread
 * @property {number | null} pid
 * @property {number | null} tid
 * @property {string} name may be empty
 * @property {string} label its name and number, for showing
 */

/**
 * The samples in time order, as columns. There is at least one. Times are in ns from the first.
 * @typedef {object} Samples
 * @property {string} event the name of their kind; may be empty
 * @property {Thread[]} threads
 * @property {Float64Array} time
 * @property {Uint32Array} row of its stack
 * @property {Uint32Array} thread an index in `threads`
 * @property {Float64Array} weight in steps
 * @property {Float64Array} duration -1 if it has none
 * @property {number} longest the longest duration, or 0
 * @property {number} end the last time that a sample covers
 */

/**
 * @typedef {object} Profile
 * @property {Stacks} stacks
 * @property {string[]} names in bytewise order, and last the one for a stack that is all hidden
 * @property {string[]} labels the names without marks such as _[k]
 * @property {number[]} colors by name
 * @property {bigint} step in billionths
 * @property {boolean} isDiff
 * @property {boolean} isChart
 * @property {Samples | null} samples null if the file has no times
 * @property {import("./source-lines.js").Source | null} source null if the file has no source lines
 * @property {import("./runs.js").Runs | null} runs null unless it is a diff with runs, periods or a scale
 */

const DIFF_FLAG = 1;
const ORDERED_FLAG = 2;
const SAMPLES_SECTION = 1;
const SOURCE_SECTION = 3;
const RUNS_SECTION = 4;
const HAS_PID = 1;
const HAS_TID = 2;
/** Bounds a guess at the number of frames, as a multiple of those that have been read. */
const MOST_GROWTH = 8;

class ByteReader {
    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.bytes = bytes;
        this.at = 0;
    }

    number() {
        let byte = this.bytes[this.at++];
        let value = byte & 0x7f;
        for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
            byte = this.bytes[this.at++];
            value += (byte & 0x7f) * scale;
        }
        return value;
    }

    exactNumber() {
        const first = this.at;
        this.number();
        return this.bytes.subarray(first, this.at).reduceRight((sum, byte) => sum * 0x80n + BigInt(byte & 0x7f), 0n);
    }

    /** The sign is the lowest bit, which a large number would round away. */
    weight() {
        const sign = this.bytes[this.at] & 1;
        return ((this.number() - sign) / 2) * (sign ? -1 : 1);
    }

    text() {
        const length = this.number();
        return this.bytes.subarray(this.at, (this.at += length));
    }
}

/**
 * Returns a function that turns a name's bytes into text, as the static frames show it.
 * @param {string} encoding
 */
function nameDecoder(encoding) {
    const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
    let other = utf8;
    try {
        other = new TextDecoder(encoding);
    } catch {
        // None was given, or the browser does not know it.
    }
    return (/** @type {Uint8Array} */ bytes) => {
        const text = utf8.decode(bytes);
        // eslint-disable-next-line no-control-regex
        return (text.includes("\ufffd") ? other.decode(bytes) : text).replace(/[\0-\x1f\x7f]/g, "\ufffd");
    };
}

/**
 * Names that differ only in unreadable bytes still have to be told apart in the address.
 * @param {string[]} names
 */
function makeDistinct(names) {
    const counts = new Map();
    names.forEach((name, i) => {
        if (!name.includes("\ufffd")) return;
        counts.set(name, (counts.get(name) ?? 0) + 1);
        if (counts.get(name) > 1) names[i] = `${name} #${counts.get(name)}`;
    });
}

/**
 * Each row repeats the first frames of the one before.
 * @param {ByteReader} reader
 * @param {boolean} isDiff
 * @returns {Stacks}
 */
function readStacks(reader, isDiff) {
    const count = reader.number();
    const bounds = new Uint32Array(count + 1);
    const [weight, before] = [new Float64Array(count), new Float64Array(count)];
    const [rows, shared] = [new Uint32Array(count), new Uint32Array(count)];
    let frames = new Uint32Array(4 * reader.bytes.length);
    for (let row = 0, size = 0; row < count; row++) {
        shared[row] = reader.number();
        const end = size + shared[row] + reader.number();
        if (end > frames.length) {
            // The rows to come are likely to be as deep as those so far, and untouched memory is free.
            const expected = Math.ceil((end / (row + 1)) * count);
            const larger = new Uint32Array(2 * Math.min(expected, MOST_GROWTH * end));
            larger.set(frames.subarray(0, size));
            frames = larger;
        }
        const previous = bounds[Math.max(row - 1, 0)];
        frames.copyWithin(size, previous, previous + shared[row]);
        size += shared[row];
        while (size < end) frames[size++] = reader.number();
        if (isDiff) before[row] = reader.weight();
        weight[row] = reader.weight();
        bounds[row + 1] = end;
        rows[row] = row;
    }
    return { frames, start: bounds.subarray(0, count), end: bounds.subarray(1), weight, before, shared, rows };
}

/**
 * @param {ByteReader} reader
 * @param {(bytes: Uint8Array) => string} decodeName
 * @returns {Thread}
 */
function readThread(reader, decodeName) {
    const flags = reader.number();
    const [pid, tid] = [HAS_PID, HAS_TID].map((flag) => {
        const id = reader.weight();
        return flags & flag ? id : null;
    });
    const name = decodeName(reader.text());
    return { pid, tid, name, label: `${name} ${tid ?? pid ?? ""}`.trim() || "[unknown]" };
}

/**
 * @param {ByteReader} reader
 * @param {(bytes: Uint8Array) => string} decodeName
 * @returns {Samples | null}
 */
function readSamples(reader, decodeName) {
    const event = decodeName(reader.text());
    reader.number(); // the first sample's time, from which all others count
    const tick = reader.number();
    const threads = Array.from({ length: reader.number() }, () => readThread(reader, decodeName));
    const count = reader.number();
    if (!count) return null;
    const [time, weight, duration] = [0, 0, 0].map(() => new Float64Array(count));
    const [row, thread] = [0, 0].map(() => new Uint32Array(count));
    for (let i = 0, now = 0; i < count; i++) {
        now += reader.number() * tick;
        time[i] = now;
    }
    for (let i = 0; i < count; i++) row[i] = reader.number();
    for (let i = 0; i < count; i++) thread[i] = reader.number();
    for (let i = 0; i < count; i++) weight[i] = reader.weight();
    let [longest, end] = [0, time[count - 1]];
    for (let i = 0; i < count; i++) {
        const ticks = reader.number();
        duration[i] = ticks ? (ticks - 1) * tick : -1;
        longest = Math.max(longest, duration[i]);
        end = Math.max(end, time[i] + duration[i]);
    }
    return { event, threads, time, row, thread, weight, duration, longest, end };
}

/**
 * The sections that follow the rows in version 2, by their tags.
 * @param {ByteReader} reader
 */
function readSections(reader) {
    /** @type {Map<number, ByteReader>} */
    const sections = new Map();
    while (reader.at < reader.bytes.length) sections.set(reader.number(), new ByteReader(reader.text()));
    return sections;
}

/**
 * @param {Element} element
 * @param {Settings} settings
 * @returns {Promise<Profile>}
 */
export async function decodeProfile(element, settings) {
    const reader = new ByteReader(await inflateParts(element));
    const flags = reader.number();
    const step = reader.exactNumber();
    reader.text(); // the unit, which the settings have too
    const decodeName = nameDecoder(settings.encoding);
    const [names, colors] = /** @type {[string[], number[]]} */ ([[], []]);
    for (let count = reader.number(); count > 0; count--) {
        names.push(decodeName(reader.text()));
        colors.push(reader.number());
    }
    names.push("[hidden]");
    colors.push(0xbbbbbb);
    const labels = names.map((name) => name.replace(/(.)_\[[kjiw]\]$/, "$1"));
    makeDistinct(names);
    const [isDiff, isChart] = [DIFF_FLAG, ORDERED_FLAG].map((flag) => (flags & flag) !== 0);
    const stacks = readStacks(reader, isDiff);
    const sections = readSections(reader);
    const section = sections.get(SAMPLES_SECTION);
    const samples = section ? readSamples(section, decodeName) : null;
    const sourceSection = sections.get(SOURCE_SECTION);
    const source = sourceSection ? readSource(sourceSection, samples?.time.length ?? 0) : null;
    const runsSection = sections.get(RUNS_SECTION);
    const runs = runsSection ? readRuns(runsSection, stacks.rows.length, Number(step)) : null;
    return { stacks, names, labels, colors, step, isDiff, isChart, samples, source, runs };
}
