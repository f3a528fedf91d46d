// What the text of a search means, and how long matching it can take.

const SPECIAL_CHARACTERS = /[\\^$.*+?()[\]{}|]/g;
/** A ".*" at either end changes nothing but the time that a pattern takes. */
const IDLE_ENDS = /^\.\*\??|(?<!\\)\.\*$/g;
/** Escapes other than references to a group, and classes of characters. */
const SINGLE_CHARACTERS = /\\[^1-9k]|\[(?:\\.|[^\]\\])*\]/gs;

/**
 * @typedef {object} Query
 * @property {boolean} isLiteral whether the text is matched as it stands
 * @property {RegExp | null} pattern null if the text has to be a pattern and is none
 * @property {string} flaw why the text is no valid pattern; empty if it is one, or a known name
 */

/**
 * Whether the text is a name, or a piece of one that has brackets, such as "operator[]".
 * @param {string} text
 * @param {import("./decode.js").Profile} profile
 */
function isKnownName(text, { names, labels }) {
    if (/[([]/.test(text)) return names.some((name) => name.includes(text));
    return labels.includes(text);
}

/**
 * @param {import("./state.js").State} state
 * @param {import("./decode.js").Profile} profile
 * @returns {Query}
 */
export function readQuery({ search, reading, ignorecase }, profile) {
    const flags = ignorecase ? "i" : "";
    const escaped = search.replace(SPECIAL_CHARACTERS, "\\$&");
    const literal = { isLiteral: true, pattern: new RegExp(escaped, flags), flaw: "" };
    if (reading === "text") return literal;
    const isForced = reading === "pattern";
    if (!isForced && (escaped === search || isKnownName(search, profile))) return literal;
    try {
        const { source } = new RegExp(search);
        return { isLiteral: false, pattern: new RegExp(source.replace(IDLE_ENDS, ""), flags), flaw: "" };
    } catch (error) {
        const flaw = String(error).split(": ").pop() ?? "";
        return isForced ? { isLiteral: false, pattern: null, flaw } : { ...literal, flaw };
    }
}

/**
 * Returns a function that bounds the ways in which a pattern can try to match a name of some length.
 * @param {RegExp} pattern
 * @returns {(length: number) => number}
 */
export function boundAttempts(pattern) {
    const skeleton = pattern.source.replace(SINGLE_CHARACTERS, "x").replaceAll("(?", "(");
    const repeatsGroup = /\)[*+{]/.test(skeleton);
    if (repeatsGroup) return () => Infinity;
    const count = (/** @type {RegExp} */ sign) => skeleton.match(sign)?.length ?? 0;
    const repeats = count(/[*+{\\]/g);
    // Alternatives multiply only where groups can follow each other.
    const alternatives = (count(/\|/g) + 1) ** Math.max(count(/\(/g), 1);
    const choices = alternatives * 2 ** count(/\?/g);
    return (length) => choices * (length + 1) ** (repeats + 1);
}
