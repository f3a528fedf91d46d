// Operations on stacks. Each returns new ones and leaves its argument alone.

/** @typedef {import("./decode.js").Stacks} Stacks */

/**
 * The index in `frames` of a row's outermost frame with this name, or the row's end.
 * @param {Stacks} stacks
 * @param {number} row
 * @param {number} name
 */
function findFrame({ frames, start, end }, row, name) {
    let at = start[row];
    while (at < end[row] && frames[at] !== name) at++;
    return at;
}

/**
 * @param {Stacks} stacks
 * @param {number} name
 * @returns {Stacks}
 */
export function dropStacks(stacks, name) {
    return { ...stacks, rows: stacks.rows.filter((row) => findFrame(stacks, row, name) === stacks.end[row]) };
}

/**
 * @param {Stacks} stacks
 * @param {number} name
 * @param {number} placeholder the name for a stack with no frame left
 * @returns {Stacks}
 */
export function hideFrame(stacks, name, placeholder) {
    const [frames, end] = [stacks.frames.slice(), stacks.end.slice()];
    for (const row of stacks.rows) {
        let kept = stacks.start[row];
        for (let at = kept; at < end[row]; at++) if (frames[at] !== name) frames[kept++] = frames[at];
        if (kept === stacks.start[row]) frames[kept++] = placeholder;
        end[row] = kept;
    }
    return { ...stacks, frames, end, shared: null };
}

/**
 * Cuts stacks at a function's outermost call, so that a recursive one counts once on each side.
 * @param {Stacks} stacks
 * @param {number} name
 * @returns {{callers: Stacks, callees: Stacks}}
 */
export function splitAt(stacks, name) {
    const [start, end] = [stacks.start.slice(), stacks.end.slice()];
    const rows = stacks.rows.filter((row) => {
        start[row] = findFrame(stacks, row, name);
        end[row] = start[row] + 1;
        return start[row] < stacks.end[row];
    });
    return { callers: { ...stacks, end, rows }, callees: { ...stacks, start, rows, shared: null } };
}

/**
 * Those with a weight to draw.
 * @param {Stacks} stacks
 */
export function drawableRows({ rows, weight, before }) {
    const kept = new Uint32Array(rows.length);
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
        const row = rows[i];
        if (weight[row] >= 0 && before[row] >= 0 && weight[row] + before[row] > 0) kept[count++] = row;
    }
    return kept.subarray(0, count);
}

/**
 * For each of some rows, its first frames that the one before it has too; null if that is not known.
 * @param {Stacks} stacks
 * @param {Uint32Array} rows in rising order
 */
export function sharedDepths({ shared }, rows) {
    if (!shared || rows.length === shared.length) return shared;
    return rows.map((row, i) => {
        let least = shared[row];
        for (let skipped = i ? rows[i - 1] + 1 : row; skipped < row; skipped++)
            least = Math.min(least, shared[skipped]);
        return least;
    });
}

/**
 * @typedef {object} Matches
 * @property {Uint8Array} names 1 for each that matches
 * @property {Uint8Array} rows 1 for each that holds such a name
 * @property {number} weight of those rows
 * @property {number} before
 */

/**
 * Counts whole stacks, so that neither undrawn frames nor repeated ones mislead.
 * @param {Stacks} stacks
 * @param {Uint8Array} names
 * @returns {Matches}
 */
export function findMatches(stacks, names) {
    const { frames, start, end } = stacks;
    const matches = { names, rows: new Uint8Array(start.length), weight: 0, before: 0 };
    const rows = names.includes(1) ? drawableRows(stacks) : [];
    for (let i = 0; i < rows.length; i++) {
        const row = rows[i];
        let at = start[row];
        const stop = end[row];
        while (at < stop && !names[frames[at]]) at++;
        if (at === stop) continue;
        matches.rows[row] = 1;
        matches.weight += stacks.weight[row];
        matches.before += stacks.before[row];
    }
    return matches;
}
