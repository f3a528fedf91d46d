// The timeline above the graph: its pictures, its controls, and the words for what is selected.
import { Activity } from "./activity.js";
import { button, fill, html } from "./dom.js";
import { HeatMap } from "./heatmap.js";
import { Lanes } from "./lanes.js";
import { clockText, lengthText, roundStepUp } from "./plot.js";
import { Strip } from "./strip.js";
import { ROOT_NAME } from "./tree.js";

/** The first range that a key selects is about this share of the recording. */
const FIRST_RANGE_SHARE = 0.05;
/** An arrow moves the range by about this share of its length. */
const ARROW_SHARE = 0.1;

export class Timeline {
    /**
     * @param {import("./view.js").View} view
     * @param {import("./actions.js").Actions} actions
     * @param {import("./decode.js").Samples} samples
     */
    constructor(view, actions, samples) {
        this.view = view;
        this.actions = actions;
        this.activity = new Activity(view, samples);
        this.strip = new Strip(this.activity, actions);
        this.heatMap = new HeatMap(this.activity, actions);
        /** @type {Lanes | null} made when they are first opened */
        this.lanes = null;
        this.caption = html("span", { class: "extent", role: "status" });
        this.swatches = html("span", { class: "swatches" });
        this.clear = button("Show all", "Select the whole recording (Esc)", () => actions.clearSelection());
        this.compare = button("Compare with the rest", "What is different about the selection? (x)", () =>
            actions.toggleCompare(),
        );
        this.lanesSwitch = button("Threads", "A lane for each thread (l)", () => this.toggleMode("lanes"));
        this.heatSwitch = button("Heat map", "A column for each second (m)", () => this.toggleMode("heat"));
        this.scaling = html("span");
        this.rescale = button("Equal totals", "Scale the rest to the selection's total, to compare shares (X)", () =>
            actions.toggleEqualTotals(),
        );
        this.note = html("div", { class: "scaling" }, this.scaling, this.rescale);
        const bar = html(
            "div",
            { class: "bar" },
            this.caption,
            this.swatches,
            html("div", { class: "group" }, this.compare, this.clear),
            html("div", { class: "group" }, this.lanesSwitch, this.heatSwitch),
        );
        const parts = [bar, this.strip.element, this.heatMap.element, this.note];
        this.element = html("section", { class: "timeline", "aria-label": "Timeline" }, ...parts);
        new ResizeObserver(() => this.paint()).observe(this.element);
    }

    /** @param {"lanes" | "heat"} mode */
    toggleMode(mode) {
        const isOpening = this.view.state.timeline !== mode;
        this.actions.change({ timeline: isOpening ? mode : "" });
        if (!isOpening) this.actions.pane.element.focus();
        else if (mode === "heat") this.heatMap.track.focus();
        else this.lanes?.focus(this.lanes.cursor);
    }

    /** Sets all that decides the timeline's height. */
    render() {
        const { state, hasSelection, comparison, range } = this.view;
        const [showsLanes, showsHeat] = [state.timeline === "lanes", state.timeline === "heat"];
        if (showsLanes && !this.lanes) {
            this.lanes = new Lanes(this.activity, this.actions);
            this.note.before(this.lanes.element);
        }
        if (this.lanes) this.lanes.element.hidden = !showsLanes;
        this.element.classList.toggle("with-lanes", showsLanes);
        this.strip.element.hidden = showsHeat;
        this.heatMap.element.hidden = !showsHeat;
        fill(this.lanesSwitch, { "aria-pressed": showsLanes });
        fill(this.heatSwitch, { "aria-pressed": showsHeat });
        fill(this.compare, { "aria-pressed": comparison !== null });
        this.compare.disabled = this.clear.disabled = !hasSelection;
        this.caption.replaceChildren(...this.describeSelection());
        this.note.hidden = !comparison;
        fill(this.rescale, { "aria-pressed": state.equaltotals }).hidden = !range;
        this.scaling.textContent = comparison ? this.describeScaling(comparison.scale) : "";
    }

    describeSelection() {
        const { range, threads } = this.view;
        const { length, samples } = this.activity;
        const chosen = samples.threads.filter((_, i) => threads?.[i] ?? true);
        let who = `${chosen.length} threads`;
        if (chosen.length === 1) who = chosen[0].label;
        else if (threads) who = `${chosen.length} of ${samples.threads.length} threads`;
        const whom = threads ? html("b", {}, who) : who;
        if (!range) return [`${lengthText(samples.end)} \u00b7 `, whom, " \u00b7 Drag to select a range"];
        const when = html("b", {}, `${clockText(range.from, length)} to ${clockText(range.to, length)}`);
        return [when, ` (${lengthText(range.to - range.from)}) \u00b7 `, whom];
    }

    /** @param {number} scale */
    describeScaling(scale) {
        const { range, threads, state } = this.view;
        let rest = "the other threads";
        if (range) rest = threads ? "the rest of these threads' time" : "the rest of the recording";
        if (!scale) return `There is nothing to compare: the selection or ${rest} is empty.`;
        const goal = range && !state.equaltotals ? "length of time" : "total";
        return `\u201cBefore\u201d is ${rest}, scaled by ${Number(scale.toPrecision(3))} to the selection's ${goal}.`;
    }

    paint() {
        const { view } = this;
        const { selectedName } = this.actions;
        const swatches = [];
        if (view.validMatches) swatches.push(html("span", { class: "matched" }, "Matches"));
        if (selectedName !== ROOT_NAME) swatches.push(html("span", { class: "picked" }, view.label(selectedName)));
        this.swatches.replaceChildren(...swatches);
        for (const part of [this.strip, this.lanes, this.heatMap]) if (part && !part.element.hidden) part.render();
    }

    /**
     * Changes the range for a key. Without one, any such key selects the recording's start.
     * @param {(from: number, to: number) => [number, number]} change
     */
    adjustRange(change) {
        const { range } = this.view;
        const { length } = this.activity;
        const [from, to] = range ? change(range.from, range.to) : [0, roundStepUp(length * FIRST_RANGE_SHARE)];
        const size = Math.min(Math.max(Math.round(to - from), 1), length);
        const start = Math.min(Math.max(Math.round(from), 0), length - size);
        this.actions.setRange({ from: start, to: start + size }, true);
    }

    /**
     * Moves the range by its own length.
     * @param {1 | -1} direction
     */
    stepRange(direction) {
        this.adjustRange((from, to) => [from + direction * (to - from), to + direction * (to - from)]);
    }

    /**
     * Keeps the middle of the range where it is.
     * @param {number} factor
     */
    scaleRange(factor) {
        this.adjustRange((from, to) => {
            const growth = ((to - from) * (factor - 1)) / 2;
            return [from - growth, to + growth];
        });
    }

    /**
     * Acts on an arrow that is pressed in one of the pictures; false for any other key.
     * @param {string} key
     * @param {KeyboardEvent} event
     */
    takesKey(key, event) {
        const isInPicture = /** @type {Element} */ (event.target).closest(".strip, .lanes, .heat") !== null;
        if (!isInPicture || !key.startsWith("Arrow")) return false;
        this.move(key, event.shiftKey);
        return true;
    }

    /**
     * An arrow moves the range, or with Shift its end. Up and down move among lanes or cells.
     * @param {string} key
     * @param {boolean} shifted
     */
    move(key, shifted) {
        const { range, state } = this.view;
        const isVertical = key === "ArrowUp" || key === "ArrowDown";
        if (isVertical && state.timeline !== "heat") {
            if (state.timeline === "lanes") this.lanes?.move(key === "ArrowUp" ? -1 : 1, shifted);
            return;
        }
        let step = range ? roundStepUp((range.to - range.from) * ARROW_SHARE) : 0;
        if (state.timeline === "heat") step = isVertical ? this.heatMap.cell : this.heatMap.period;
        if (key === "ArrowLeft" || key === "ArrowDown") step = -step;
        this.adjustRange((from, to) => {
            if (!shifted) return [from + step, to + step];
            return [from, to + step > from ? Math.min(to + step, this.activity.length) : to];
        });
    }
}
