// The source lines that `flamesvg --source` embeds: reads them, and weighs those of one function.
import { selectStacks } from "./selection.js";

/**
 * @typedef {object} SourceFile
 * @property {string} path as it was recorded
 * @property {string} note why its text is missing or in doubt; may be empty
 * @property {Map<number, string>} lines the text of some, by number
 */

/**
 * Each sum is of the samples with one stack and one line. Sums count from 1, and 0 is "no line".
 * @typedef {object} Source
 * @property {SourceFile[]} files
 * @property {Uint32Array} row by sum
 * @property {Uint32Array} file by sum
 * @property {Uint32Array} line by sum
 * @property {Float64Array} weight by sum, over the whole recording
 * @property {Uint32Array} sum by sample; empty if the file has no times
 */

/**
 * What one function weighs in one file.
 * @typedef {object} FileWeights
 * @property {SourceFile} file
 * @property {Map<number, number>} lines by number; one that ran only outside the selection has 0
 * @property {number} weight of all those lines
 */

/** Control characters other than the tab, and those that would break or reorder a line. */
// eslint-disable-next-line no-control-regex
const UNSAFE_IN_SOURCE = /[\0-\x08\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/**
 * @param {{number(): number, weight(): number, text(): Uint8Array}} reader
 * @param {number} sampleCount
 * @returns {Source}
 */
export function readSource(reader, sampleCount) {
    const decoder = new TextDecoder();
    const readText = () => decoder.decode(reader.text()).replace(UNSAFE_IN_SOURCE, "\ufffd");
    const files = Array.from({ length: reader.number() }, () => {
        const [path, note] = [readText(), readText()];
        const lines = new Map();
        for (let count = reader.number(); count > 0; count--) lines.set(reader.number(), readText());
        return { path, note, lines };
    });
    const size = reader.number() + 1;
    const [row, file, line] = [0, 0, 0].map(() => new Uint32Array(size));
    const weight = new Float64Array(size);
    for (let i = 1; i < size; i++) {
        row[i] = reader.number();
        file[i] = reader.number();
        line[i] = reader.number();
        weight[i] = reader.weight();
    }
    const sum = new Uint32Array(sampleCount);
    for (let i = 0; i < sampleCount; i++) sum[i] = reader.number();
    return { files, row, file, line, weight, sum };
}

/**
 * The weight of each sum in the selected time and threads. Sums stand in for the rows of stacks,
 * so that samples are clipped just as they are for the graph.
 * @param {import("./view.js").View} view
 * @param {Source} source
 */
function weighSums({ profile, hasSelection, range, threads }, source) {
    const { stacks, samples } = profile;
    if (!samples || !hasSelection) return source.weight;
    const sums = { ...stacks, weight: source.weight, rows: new Uint32Array() };
    return selectStacks(sums, { ...samples, row: source.sum }, range, threads).weight;
}

/**
 * 1 for each of the rows that ends in a function.
 * @param {import("./decode.js").Stacks} stacks
 * @param {Uint32Array} rows
 * @param {number} name
 */
function markRowsEndingIn({ frames, start, end }, rows, name) {
    const marks = new Uint8Array(end.length);
    for (const row of rows) marks[row] = Number(end[row] > start[row] && frames[end[row] - 1] === name);
    return marks;
}

/**
 * A function's own weight, and its lines by file, with the heaviest file first. Lines belong to the
 * leaf that was recorded, so a caller does not inherit those of a hidden function.
 * @param {import("./view.js").View} view
 * @param {Source} source
 * @param {number} name
 * @returns {{self: number, files: FileWeights[]}}
 */
export function weighSourceLines(view, source, name) {
    const { editedStacks, selectedStacks } = view;
    const isOwn = markRowsEndingIn(view.profile.stacks, editedStacks.rows, name);
    const weights = view.remember("lineSums", [view.range, view.threads], () => weighSums(view, source));
    /** @type {Map<number, FileWeights>} */
    const files = new Map();
    for (let i = 1; i < weights.length; i++) {
        if (!isOwn[source.row[i]]) continue;
        const entry = files.get(source.file[i]) ?? { file: source.files[source.file[i]], lines: new Map(), weight: 0 };
        entry.lines.set(source.line[i], (entry.lines.get(source.line[i]) ?? 0) + weights[i]);
        entry.weight += weights[i];
        files.set(source.file[i], entry);
    }
    const isSelf = markRowsEndingIn(selectedStacks, selectedStacks.rows, name);
    const self = selectedStacks.weight.reduce((sum, weight, row) => sum + weight * isSelf[row], 0);
    return { self, files: [...files.values()].sort((a, b) => b.weight - a.weight) };
}
