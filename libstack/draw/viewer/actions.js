// What the user can do, whether by button, pointer or key.
import { frameAtArrow } from "./arrows.js";
import { COMFORTABLE_WIDTH } from "./pane.js";
import { formatZoom, Places } from "./places.js";
import { formatRange, formatThreads } from "./selection.js";
import { formatState, parseState } from "./state.js";
import { Tour } from "./tour.js";
import { ROOT_NAME } from "./tree.js";

/** @typedef {import("./tree.js").TreeNode} TreeNode */
/** @typedef {import("./pane.js").Pane} Pane */
/** @typedef {import("./state.js").State} State */

const UNZOOMED = { zoom: "", callerzoom: "" };

export class Actions {
    /**
     * @param {import("./view.js").View} view
     * @param {Pane[]} panes the graph or the callees, and the callers
     * @param {{render: () => void, showSelection: () => void, notify: (text: string) => void}} page
     */
    constructor(view, panes, page) {
        this.view = view;
        this.panes = panes;
        this.page = page;
        this.defaults = view.state;
        /** The pane that keys act on. */
        this.pane = panes[0];
        /** @type {State[]} for undo */
        this.past = [];
        this.places = new Places(view, panes);
        /** @type {Tour | null} the latest one */
        this.tour = null;
        /** @type {boolean | string} the kind of the last change, if more of that kind join its step of history */
        this.typing = false;
        /** @type {State | null} that of the address, while a drag shows another */
        this.settled = null;
    }

    /** The function that Hide, Drop and the sandwich act on: the selected frame's, or the picked one. */
    get selectedName() {
        const { picked } = this.view;
        return this.pane.selected?.name ?? (picked < 0 ? ROOT_NAME : picked);
    }

    followAddress() {
        const state = parseState(location.hash, this.defaults);
        const differs = JSON.stringify(state) !== JSON.stringify(this.view.state);
        // The back button has undone the last step; any other jump leaves nothing to undo.
        if (differs && JSON.stringify(state) !== JSON.stringify(this.past.pop())) {
            this.past = [];
            this.places.forgetSelections();
        }
        this.view.state = state;
        this.typing = false;
        return differs;
    }

    /**
     * @param {Partial<State>} changes
     * @param {boolean | string} typing changes of one such kind in a row make one step of history
     */
    change(changes, typing = false) {
        const previous = this.settled ?? this.view.state;
        const state = this.places.carryTo(
            { ...previous, ...changes },
            "pick" in changes ? ROOT_NAME : this.selectedName,
        );
        if (formatState(state, this.defaults) === formatState(previous, this.defaults)) {
            if (this.settled) this.enter(state, true);
            return;
        }
        const continues = typing !== false && typing === this.typing;
        if (!continues) this.past.push(previous);
        this.typing = typing;
        this.enter(state, continues);
    }

    /**
     * @param {State} state
     * @param {boolean} replaces
     */
    enter(state, replaces) {
        this.settled = null;
        this.view.state = state;
        try {
            history[replaces ? "replaceState" : "pushState"](null, "", formatState(state, this.defaults));
        } catch {
            // A sandboxed frame has no history, and the graph works without.
        }
        this.page.render();
    }

    /** A link may bring edits that this page never made. */
    get canUndo() {
        return this.past.length > 0 || this.view.state.edits.length > 0;
    }

    undo() {
        const { state } = this.view;
        if (!this.canUndo) return;
        this.typing = false;
        const previous = this.past.pop();
        this.enter(previous ?? this.places.carryTo({ ...state, edits: state.edits.slice(0, -1) }, ROOT_NAME), false);
    }

    /** @param {"reverse" | "icicle" | "heaviest" | "foldchains" | "foldrecursion" | "ignorecase" | "selfcolor"} key */
    toggle(key) {
        if (this.isAvailable(key)) this.change({ [key]: !this.view.state[key] });
    }

    /** @param {string} key */
    isAvailable(key) {
        const { state } = this.view;
        if (["heaviest", "foldchains", "foldrecursion"].includes(key)) return !this.view.showsChart;
        return !state.sandwich || (key !== "reverse" && key !== "icicle");
    }

    /**
     * @param {import("./selection.js").TimeRange | null} range null for all the time
     * @param {boolean} continuing such changes in a row make one step of history
     */
    setRange(range, continuing = false) {
        this.change({ time: formatRange(range) }, continuing);
    }

    /**
     * Shows a range until the next change, without a trace in the history.
     * @param {import("./selection.js").TimeRange} range
     */
    previewRange(range) {
        this.settled ??= this.view.state;
        this.view.state = { ...this.settled, time: formatRange(range) };
        this.page.render();
    }

    clearSelection() {
        this.change({ time: "", threads: "", compare: false });
    }

    toggleCompare() {
        if (this.view.hasSelection) this.change({ compare: !this.view.state.compare });
        else this.page.notify("First select a range or some threads, to compare with the rest.");
    }

    toggleEqualTotals() {
        if (this.view.isComparing) this.change({ equaltotals: !this.view.state.equaltotals });
    }

    /** @param {Uint8Array | null} threads 1 for each to select; null for all of them */
    setThreads(threads) {
        this.change({ threads: formatThreads(threads) });
    }

    toggleTable() {
        this.change({ table: this.view.state.table ? "" : "self" });
    }

    /**
     * Selects a frame, or none. A frame of another function takes the place of a picked one.
     * @param {Pane} pane
     * @param {TreeNode | null} node
     */
    select(pane, node) {
        this.pane = pane;
        for (const each of this.panes) {
            each.selected = each === pane ? node : null;
            each.mark(null);
        }
        if (node && node.name !== this.view.picked) this.unpick();
        this.page.showSelection();
    }

    /**
     * Selects a function as a whole, which marks all its frames.
     * @param {number} name
     */
    pickFunction(name) {
        this.select(this.pane, null);
        this.change({ pick: this.view.profile.names[name] }, "pick");
    }

    /** Forgets the picked function, which is no step of its own to undo. */
    unpick() {
        if (!this.view.state.pick) return;
        const state = { ...this.view.state, pick: "" };
        if (JSON.stringify(state) === JSON.stringify(this.past.at(-1))) this.past.pop();
        this.typing = false;
        this.enter(state, true);
    }

    deselect() {
        this.select(this.pane, null);
        this.unpick();
    }

    /** Selects the frame that the address zooms to. */
    selectZoom() {
        const { zoom, callerzoom, sandwich } = this.view.state;
        const pane = this.panes[sandwich && callerzoom && !zoom ? 1 : 0];
        const node = this.places.unlessOtherIsPicked(pane.zoom);
        if (node && node.depth > pane.firstDepth) this.select(pane, node);
    }

    /** Zooms to the selected frame, or to the picked function's widest. */
    zoomToSelection() {
        const { pickedNames } = this.view;
        if (!this.pane.selected && pickedNames) new Tour(this, pickedNames).step(1);
        if (this.pane.selected) this.zoomTo(this.pane.selected);
    }

    /**
     * @param {TreeNode} node in the current pane
     * @param {boolean | string} continuing changes of one such kind in a row make one step of history
     */
    zoomTo(node, continuing = false) {
        const { tree, firstDepth } = this.pane;
        if (tree.chart) {
            this.showSpan(node);
            return;
        }
        const place = formatZoom(tree, node, firstDepth);
        this.change(this.pane === this.panes[0] ? { zoom: place } : { callerzoom: place }, continuing);
    }

    /**
     * @param {import("./chart-axis.js").Span} span of a chart
     * @param {boolean | string} continuing such changes in a row make one step of history
     */
    showSpan(span, continuing = false) {
        this.change(this.view.axis.stateFor(span), continuing);
    }

    /** A zoom within a chart's span goes first, and the span next. */
    resetZoom() {
        const { state, showsChart } = this.view;
        if (showsChart) this.change({ ...UNZOOMED, span: "", time: "" });
        else this.change(state.zoom || state.callerzoom ? UNZOOMED : { span: "" });
    }

    /**
     * Pans a chart to a frame, and zooms in if it is too narrow to see.
     * @param {TreeNode} node
     */
    revealInChart(node) {
        const { pane } = this;
        if (pane.visiblePart(node).size * pane.scale >= COMFORTABLE_WIDTH) return;
        const size = Math.min(pane.span.size, (node.size * pane.width) / (2 * COMFORTABLE_WIDTH) || Infinity);
        this.showSpan({ left: node.left - Math.max(size - node.size, 0) / 2, size }, "reveal");
    }

    /**
     * Selects a frame, zooming and scrolling no more than it takes to see it.
     * @param {Pane} pane
     * @param {TreeNode} node
     */
    reveal(pane, node) {
        this.select(pane, node);
        if (pane.tree.chart) {
            this.revealInChart(node);
        } else if (!pane.isInZoom(node) || node.size * pane.scale < COMFORTABLE_WIDTH) {
            let zoom = node;
            while (zoom.parent && (node.size / zoom.parent.size) * pane.width >= 2 * COMFORTABLE_WIDTH)
                zoom = zoom.parent;
            this.zoomTo(zoom, "reveal");
        }
        pane.scrollTo(pane.rowOf(node), 2 * pane.rowHeight);
        pane.paint();
    }

    /** 1 for each name that Next match looks for: the search's, or else the picked function's. */
    get soughtNames() {
        return this.view.validMatches?.names ?? this.view.pickedNames;
    }

    /** Which match is selected, as in "3 of 17"; empty if none is. */
    get matchPosition() {
        return this.tour?.isCurrent(this.soughtNames) ? this.tour.position : "";
    }

    /** @param {1 | -1} direction */
    nextMatch(direction) {
        const names = this.soughtNames;
        if (!names) return;
        if (!this.tour?.isCurrent(names)) this.tour = new Tour(this, names);
        this.tour.step(direction);
        this.page.showSelection();
    }

    /** @param {string} key an arrow */
    move(key) {
        const { pane } = this;
        if (!pane.tree.rows.length) return;
        pane.element.focus();
        this.reveal(pane, frameAtArrow(pane, key));
    }

    /** @param {"hide" | "drop"} kind */
    edit(kind) {
        if (this.selectedName === ROOT_NAME) return;
        const { edits, sandwich } = this.view.state;
        const name = this.view.profile.names[this.selectedName];
        this.change({ edits: [...edits, [kind, name]], pick: "", sandwich: name === sandwich ? "" : sandwich });
    }

    /** @param {number} index */
    removeEdit(index) {
        this.change({ edits: this.view.state.edits.filter((_, i) => i !== index) });
    }

    /** Opens the selected function's sandwich, or closes the open one. */
    toggleSandwich() {
        const name = this.view.profile.names[this.selectedName] ?? "";
        this.showSandwich(name === this.view.state.sandwich ? "" : name);
    }

    /** @param {string} sandwich */
    showSandwich(sandwich) {
        this.change({ sandwich });
    }

    /** Takes back one thing at a time. */
    escape() {
        const { search, sandwich } = this.view.state;
        if (this.view.isZoomed) this.resetZoom();
        else if (search) this.change({ search: "" });
        else if (sandwich) this.showSandwich("");
        else if (this.view.state.pick) this.deselect();
        else if (this.view.isComparing) this.toggleCompare();
        else if (this.view.hasSelection) this.clearSelection();
        else this.select(this.pane, null);
    }

    /** @param {"name" | "stack"} what */
    async copy(what) {
        const path = [];
        for (let node = this.pane.selected; node && node.name !== ROOT_NAME; node = node.parent)
            path.push(this.view.label(node.name));
        if (!path.length && what === "name" && this.view.picked >= 0) path.push(this.view.label(this.view.picked));
        if (!path.length) return;
        const text = what === "name" ? path[0] : (this.pane.tree.shape.reversed ? path : path.reverse()).join(";");
        try {
            await navigator.clipboard.writeText(text);
            this.page.notify(`Copied the ${what}`);
        } catch {
            prompt(`The browser keeps the clipboard closed. Copy the ${what} from here:`, text);
        }
    }
}
