// All that the user can change. It lives in the URL's fragment, so links and the back button work.

/**
 * @typedef {object} State
 * @property {string} search
 * @property {string} reading of the search: "text", "pattern", or empty to tell by its text
 * @property {boolean} ignorecase
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {boolean} heaviest
 * @property {boolean} foldchains
 * @property {boolean} foldrecursion
 * @property {boolean} selfcolor
 * @property {string} table the key that it is sorted by; empty while it is closed
 * @property {string} changes "grew" or "shrank" for a diff's table to list only those, or empty
 * @property {string} sandwich a function's name, or empty
 * @property {string} pick the name of the function that is selected as a whole, or empty
 * @property {string} zoom "ROW.DEPTH", or empty
 * @property {string} callerzoom the same, for the upper half of a sandwich
 * @property {string} span "FROM,TO" in weight, for a chart without times; empty for all of it
 * @property {string} time "FROM,TO" in seconds from the first sample, or empty for all the time
 * @property {string} threads their indexes, as in "0,4-7", or empty for all of them
 * @property {string} timeline "lanes", "heat", or empty for the strip alone
 * @property {boolean} compare the selected time and threads with the rest
 * @property {boolean} equaltotals scale the rest to the selection's total, and not to its time
 * @property {boolean} source the panel of source lines is open, if the file has any
 * @property {[string, string][]} edits "hide" or "drop", and a name
 */

/**
 * @param {import("./decode.js").Settings} settings
 * @returns {State}
 */
export function defaultState({ reverse, icicle, heaviest, selfColor }) {
    const empty = { search: "", table: "", sandwich: "", pick: "", zoom: "", callerzoom: "", span: "", edits: [] };
    const unselected = { time: "", threads: "", timeline: "", compare: false, equaltotals: false };
    const unfolded = { foldchains: false, foldrecursion: false };
    return {
        ...empty,
        ...unfolded,
        ...unselected,
        changes: "",
        reading: "",
        ignorecase: false,
        source: true,
        reverse,
        icicle,
        heaviest,
        selfcolor: selfColor,
    };
}

/**
 * @param {string} fragment
 * @param {State} defaults
 * @returns {State}
 */
export function parseState(fragment, defaults) {
    // Patterns are typed by hand too, and their + is no space.
    const pairs = new URLSearchParams(fragment.replace(/^#/, "").replaceAll("+", "%2B"));
    const values = Object.entries(defaults).map(([key, usual]) => {
        if (key === "edits") return [key, [...pairs].filter(([kind]) => kind === "hide" || kind === "drop")];
        const text = pairs.get(key);
        return [key, text === null ? usual : typeof usual === "boolean" ? text !== "0" : text];
    });
    return /** @type {State} */ (Object.fromEntries(values));
}

/**
 * @param {State} state
 * @param {State} defaults
 */
export function formatState(state, defaults) {
    const changed = Object.entries(state)
        .filter(([key, value]) => key !== "edits" && value !== defaults[/** @type {keyof State} */ (key)])
        .map(([key, value]) => [key, String(typeof value === "boolean" ? Number(value) : value)]);
    const query = new URLSearchParams([...changed, ...state.edits]).toString().replaceAll("+", "%20");
    return `#${query.replace(/\b(time|threads)=[^&]*/g, (pair) => pair.replaceAll("%2C", ","))}`;
}
