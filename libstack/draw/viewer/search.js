// Finds the names that a search matches. A pattern cannot be interrupted, so one that may be slow
// runs in a worker, which can be ended.
import { boundAttempts, readQuery } from "./search-text.js";

/** The most attempts that the page makes itself, as boundAttempts() counts them: some tens of ms. */
const QUICK_ATTEMPTS = 3e7;
const WORKER_PATIENCE_MS = 5000;
const PAGE_PATIENCE_MS = 500;
/** A worker takes a while to end, so typing must not start one for each key. */
const RESTART_PAUSE_MS = 200;
const TOO_SLOW = "The search was too slow and was abandoned. Try a pattern with fewer * and +.";
const TOO_RISKY = "This page may not search in the background, and the pattern could freeze it. Try fewer * and +.";

/**
 * The worker runs this function's text, so it uses nothing else.
 * @param {RegExp} pattern
 * @param {string} name
 * @param {string} label
 */
function matchesName(pattern, name, label) {
    return Number(pattern.test(label) || (name !== label && pattern.test(name)));
}

/** The worker gets the names first, and then answers each pattern. */
const SEARCH_WORKER = `onmessage = ({ data: { names, labels } }) => {
    const matches = ${matchesName};
    onmessage = ({ data }) => postMessage(Uint8Array.from(names, (name, i) => matches(data, name, labels[i])));
};`;

export class Search {
    /** @param {import("./decode.js").Profile} profile */
    constructor(profile) {
        this.profile = profile;
        /** Called when a result comes later than it was asked for. */
        this.onResult = () => {};
        /** Identifies the search that `query` and `result` are of. */
        this.key = "";
        /** @type {import("./search-text.js").Query | null} */
        this.query = null;
        /** @type {Uint8Array | Error | null} */
        this.result = null;
        this.isPending = false;
        /** @type {Worker | null} */
        this.worker = null;
        this.workerAddress = "";
        this.timer = 0;
    }

    /**
     * 1 for each name that matches, and so far for none while it is pending. Null without a search,
     * and an error for the user if it failed.
     * @param {import("./state.js").State} state
     */
    namesFor(state) {
        const key = `${state.ignorecase} ${state.reading} ${state.search}`;
        if (key === this.key) return this.result;
        const interrupts = this.isPending;
        if (interrupts) this.stopWorker();
        this.key = key;
        this.query = state.search ? readQuery(state, this.profile) : null;
        this.result = this.query && this.begin(this.query, interrupts ? RESTART_PAUSE_MS : 0);
        return this.result;
    }

    /**
     * @param {import("./search-text.js").Query} query
     * @param {number} pause in ms, before a worker is asked
     */
    begin({ pattern, isLiteral, flaw }, pause) {
        const { names, labels } = this.profile;
        if (!pattern) return new Error(`Invalid pattern: ${flaw}`);
        const attempts = boundAttempts(pattern);
        const isQuick = isLiteral || names.reduce((sum, name) => sum + attempts(name.length), 0) <= QUICK_ATTEMPTS;
        if (isQuick) return Uint8Array.from(names, (name, i) => matchesName(pattern, name, labels[i]));
        this.isPending = true;
        this.timer = setTimeout(() => this.askWorker(pattern), pause);
        return new Uint8Array(names.length);
    }

    /** @param {RegExp} pattern */
    askWorker(pattern) {
        const giveUp = (/** @type {() => Uint8Array | Error} */ outcome) => () => {
            this.stopWorker();
            this.finish(outcome());
        };
        const fallBack = giveUp(() => this.matchWarily(pattern));
        try {
            this.worker ??= this.startWorker();
        } catch {
            fallBack();
            return;
        }
        // A content security policy refuses a worker only after it was made.
        this.worker.onerror = fallBack;
        this.worker.onmessage = ({ data }) => this.finish(data);
        this.worker.postMessage(pattern);
        const abandon = giveUp(() => new Error(TOO_SLOW));
        this.timer = setTimeout(abandon, WORKER_PATIENCE_MS);
    }

    startWorker() {
        const { names, labels } = this.profile;
        this.workerAddress ||= URL.createObjectURL(new Blob([SEARCH_WORKER], { type: "text/javascript" }));
        const worker = new Worker(this.workerAddress);
        worker.postMessage({ names, labels });
        return worker;
    }

    stopWorker() {
        clearTimeout(this.timer);
        this.isPending = false;
        if (!this.worker) return;
        this.worker.onmessage = this.worker.onerror = null;
        this.worker.terminate();
        this.worker = null;
    }

    /**
     * Matches without a worker, as long as no single name can take long and time is left.
     * @param {RegExp} pattern
     */
    matchWarily(pattern) {
        const { names, labels } = this.profile;
        const attempts = boundAttempts(pattern);
        if (names.some((name) => attempts(name.length) > QUICK_ATTEMPTS)) return new Error(TOO_RISKY);
        const deadline = performance.now() + PAGE_PATIENCE_MS;
        const matched = new Uint8Array(names.length);
        for (let i = 0; i < names.length; i++) {
            if (performance.now() > deadline) return new Error(TOO_SLOW);
            matched[i] = matchesName(pattern, names[i], labels[i]);
        }
        return matched;
    }

    /** @param {Uint8Array | Error} result */
    finish(result) {
        clearTimeout(this.timer);
        this.isPending = false;
        this.result = result;
        this.onResult();
    }
}
