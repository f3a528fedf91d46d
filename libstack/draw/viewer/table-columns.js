// The table's columns of figures.
import { percent, signedPercent } from "./format.js";
import { changeOf } from "./table-scope.js";

/** @typedef {import("./table-scope.js").SortKey} SortKey */
/** @typedef {import("./table-scope.js").Scope} Scope */
/** @typedef {import("./format.js").Amounts} Amounts */

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {string} shareLabel what its percentages are of
 * @property {string} hint
 * @property {SortKey | null} key what a click on its heading sorts by
 * @property {(row: import("./functions.js").FunctionRow) => {amount: string, share: string, hint: string, kind?: string}} cell
 */

/** @type {Record<SortKey, {label: string, hint: string}>} */
const MEASURES = {
    self: { label: "Self", hint: "Weight in the function itself" },
    total: { label: "Total", hint: "Weight in it and all that it calls" },
    spread: { label: "Spread", hint: "Self weight less the part through its largest caller" },
};
export const SORT_KEYS = /** @type {SortKey[]} */ (Object.keys(MEASURES));

/**
 * @param {Amounts} amounts
 * @param {Scope} scope
 * @param {SortKey} key
 * @param {"before" | "after"} side
 * @returns {Column}
 */
function weightColumn(amounts, { whole, zoom }, key, side) {
    return {
        ...MEASURES[key],
        shareLabel: zoom ? "% of zoom" : "% of all",
        key,
        cell: (row) => ({
            amount: amounts.brief(row[side][key]),
            share: percent(row[side][key], side === "before" ? whole.before : whole.weight),
            hint: amounts.inFull(row[side][key]),
        }),
    };
}

/**
 * Spread is no sum over stacks, so it has no interval.
 * @param {import("./view.js").View} view
 * @param {Scope} scope
 * @param {SortKey} key
 * @returns {Column}
 */
function changeColumn({ amounts, judge }, { whole, zoom, stacks }, key) {
    const verdictOf = judge && key !== "spread" ? judge.ofFunctions(stacks)[key] : null;
    return {
        label: `\u0394 ${MEASURES[key].label}`,
        shareLabel: zoom ? "% of old zoom" : "% of old total",
        hint: `${MEASURES[key].hint}: its change${verdictOf ? ", with the 95% interval; bold if significant" : ""}`,
        key,
        cell: (row) => {
            const change = changeOf(row, key);
            const [before, after] = [row.before[key], row.after[key]];
            const cell = {
                amount: amounts.signed(change),
                share: whole.before ? signedPercent(change, whole.before) : "",
                hint: `${amounts.inFull(before)} \u2192 ${amounts.inFull(after)} (${amounts.change(before, after)})`,
            };
            if (!verdictOf || !(before || after)) return cell;
            const verdict = verdictOf(row.name);
            return {
                amount: cell.amount,
                share: cell.share && `${cell.share} \u00b1${percent(verdict.interval.margin, whole.before)}`,
                hint: `${cell.hint}; ${verdict.describe(amounts)}`,
                kind: verdict.isSignificant ? "significant" : "noise",
            };
        },
    };
}

/**
 * A diff has the changes, led by both sides of the measure that it is sorted by.
 * @param {import("./view.js").View} view
 * @param {Scope} scope
 * @param {SortKey} sortKey
 * @returns {Column[]}
 */
export function columnsOf(view, scope, sortKey) {
    const { amounts, isDiff } = view;
    if (!isDiff) return SORT_KEYS.map((key) => weightColumn(amounts, scope, key, "after"));
    const sides = /** @type {const} */ (["before", "after"]).map((side) => ({
        ...weightColumn(amounts, scope, sortKey, side),
        label: `${MEASURES[sortKey].label} ${side}`,
        key: null,
    }));
    return [...sides, ...SORT_KEYS.map((key) => changeColumn(view, scope, key))];
}
