// The activity of all threads over the whole recording, under a ruler.
import { peakOf } from "./activity.js";
import { listenForDrags, Track } from "./brush.js";
import { fill, html } from "./dom.js";
import { BAR_WIDTH, fillTicks, Plot } from "./plot.js";

export class Strip {
    /**
     * @param {import("./activity.js").Activity} activity
     * @param {import("./actions.js").Actions} actions
     */
    constructor(activity, actions) {
        this.activity = activity;
        this.actions = actions;
        this.plot = new Plot();
        this.ticks = html("div", { class: "ticks" });
        this.track = new Track(activity, html("div", {}, this.ticks, this.plot.element), () => actions.setRange(null));
        fill(this.track.element, { tabindex: 0, role: "application", "aria-label": "Activity over time" });
        this.element = html(
            "div",
            { class: "strip" },
            html("div", { class: "side" }, "All threads"),
            this.track.element,
        );
        listenForDrags(this.track, actions);
    }

    render() {
        const { activity, plot } = this;
        plot.clear();
        fillTicks(this.ticks, activity.length, 1);
        this.track.markRange();
        const grid = activity.grid(Math.max(Math.floor(plot.width / BAR_WIDTH), 1), false);
        const layers = activity.layers(this.actions.pane, activity.view.threads);
        const peak = peakOf(activity.bins(layers[0], grid));
        for (const layer of layers) {
            plot.useColor(layer.kind);
            plot.bars(activity.bins(layer, grid), peak, plot.height, plot.height - 2);
        }
    }
}
