// A function as a whole, wherever it is called from.

/** @typedef {{weight: number, before: number}} Amount */

/**
 * What a function weighs in some rows. A stack counts once, however often it holds the function.
 * @param {import("./decode.js").Stacks} stacks
 * @param {Uint32Array} rows
 * @param {number} name
 * @returns {{total: Amount, self: Amount}}
 */
export function weighOneFunction({ frames, start, end, weight, before }, rows, name) {
    const total = { weight: 0, before: 0 };
    const self = { weight: 0, before: 0 };
    for (let i = 0; i < rows.length; i++) {
        const row = rows[i];
        let at = end[row] - 1;
        while (at >= start[row] && frames[at] !== name) at--;
        if (at < start[row]) continue;
        total.weight += weight[row];
        total.before += before[row];
        if (at < end[row] - 1) continue;
        self.weight += weight[row];
        self.before += before[row];
    }
    return { total, self };
}
