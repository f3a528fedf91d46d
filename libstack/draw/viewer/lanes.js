// A lane for each thread, the heaviest first. Only those in view are drawn.
import { binSamples, peakOf } from "./activity.js";
import { listenForDrags, Track } from "./brush.js";
import { fill, html } from "./dom.js";
import { percent } from "./format.js";
import { BAR_WIDTH, Plot } from "./plot.js";

const LANE_HEIGHT = 20;
const LANE_PADDING = 2;
/** With very many threads the bars get wider, to keep to this many bins in all. */
const MOST_LANE_BINS = 1e6;

export class Lanes {
    /**
     * @param {import("./activity.js").Activity} activity
     * @param {import("./actions.js").Actions} actions
     */
    constructor(activity, actions) {
        this.activity = activity;
        this.actions = actions;
        const everyRow = new Uint8Array(activity.view.profile.stacks.weight.length).fill(1);
        const weights = binSamples(activity.samples, { ...activity.grid(1, true), blur: 0 }, everyRow, null);
        const total = weights.reduce((sum, weight) => sum + weight);
        /** The thread of each lane. */
        this.order = [...weights.keys()].sort((a, b) => weights[b] - weights[a]);
        /** The lane that was last switched, from which Shift extends. */
        this.anchor = 0;
        /** The lane that keys act on. */
        this.cursor = 0;
        this.labels = this.order.map((thread, lane) => this.buildLabel(lane, percent(weights[thread], total)));
        this.plot = new Plot();
        this.track = new Track(activity, this.plot.element, (event) => {
            const lane = Math.floor((event.clientY - this.track.element.getBoundingClientRect().top) / LANE_HEIGHT);
            if (lane in this.order) this.toggle(lane, event.shiftKey);
        });
        const side = html("div", { class: "side" });
        for (const label of this.labels) side.append(label);
        this.element = html(
            "div",
            { class: "lanes", role: "group", "aria-label": "Threads", style: `--lane: ${LANE_HEIGHT}px` },
            html("div", {}, side, this.track.element),
        );
        this.element.addEventListener("scroll", () => this.paint());
        listenForDrags(this.track, actions);
    }

    /**
     * @param {number} lane
     * @param {string} share of the whole recording
     */
    buildLabel(lane, share) {
        const { label, name } = this.activity.samples.threads[this.order[lane]];
        const title = `${label}: ${share} of the whole recording`;
        // A long name is cut, and the number that tells it from its namesakes is not.
        const parts = [html("span", {}, name), html("small", {}, label.slice(name.length))];
        const element = html("button", { type: "button", title, tabindex: lane ? -1 : 0 }, ...parts);
        element.addEventListener("click", (event) => this.toggle(lane, event.shiftKey));
        return element;
    }

    /**
     * Selects a lane's thread, or takes it out of the selection.
     * @param {number} lane
     * @param {boolean} extending selects all from the last that was switched, instead
     */
    toggle(lane, extending) {
        const chosen = this.activity.view.threads?.slice() ?? new Uint8Array(this.order.length);
        if (extending) {
            const between = this.order.slice(Math.min(lane, this.anchor), Math.max(lane, this.anchor) + 1);
            for (const thread of between) chosen[thread] = 1;
        } else {
            chosen[this.order[lane]] ^= 1;
            this.anchor = lane;
        }
        this.focus(lane);
        this.actions.setThreads(chosen);
    }

    /**
     * All the lanes are one stop for the Tab key.
     * @param {number} lane
     */
    focus(lane) {
        this.labels[this.cursor].tabIndex = -1;
        this.cursor = Math.min(Math.max(lane, 0), this.labels.length - 1);
        this.labels[this.cursor].tabIndex = 0;
        this.labels[this.cursor].focus({ preventScroll: true });
        this.labels[this.cursor].scrollIntoView({ block: "nearest" });
    }

    /**
     * @param {1 | -1} direction
     * @param {boolean} extending selects the lanes that are passed
     */
    move(direction, extending) {
        if (!extending) this.anchor = Math.min(Math.max(this.cursor + direction, 0), this.labels.length - 1);
        this.focus(this.cursor + direction);
        if (extending) this.toggle(this.cursor, true);
    }

    render() {
        const { view } = this.activity;
        const { threads } = view;
        view.remember("lane labels", [threads], () => {
            this.labels.forEach((label, lane) => fill(label, { "aria-pressed": threads?.[this.order[lane]] === 1 }));
        });
        this.track.markRange();
        this.paint();
    }

    paint() {
        const { activity, plot, order } = this;
        const { scrollTop, clientHeight } = this.element;
        plot.element.style.height = `${Math.min(clientHeight, order.length * LANE_HEIGHT)}px`;
        plot.clear();
        const count = Math.max(Math.floor(Math.min(plot.width / BAR_WIDTH, MOST_LANE_BINS / order.length)), 1);
        const grid = activity.grid(count, true);
        const layers = activity.layers(this.actions.pane, null);
        const series = layers.map((layer) => activity.bins(layer, grid));
        const peak = activity.view.remember("lane peak", [series[0]], () => peakOf(series[0]));
        const { threads } = activity.view;
        const end = Math.min((scrollTop + clientHeight) / LANE_HEIGHT, order.length);
        for (let lane = Math.max(Math.floor(scrollTop / LANE_HEIGHT), 0); lane < end; lane++) {
            const thread = order[lane];
            const bottom = (lane + 1) * LANE_HEIGHT - scrollTop;
            plot.context.globalAlpha = !threads || threads[thread] ? 1 : 0.45;
            plot.useColor("line");
            plot.box(0, bottom - 1, plot.width, bottom);
            layers.forEach(({ kind }, i) => {
                plot.useColor(kind);
                const bins = series[i].subarray(thread * count, (thread + 1) * count);
                plot.bars(bins, peak, bottom - 1, LANE_HEIGHT - 1 - LANE_PADDING);
            });
        }
    }
}
