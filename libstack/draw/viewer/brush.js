// Selects a range of time with the pointer.
import { html } from "./dom.js";

/** @typedef {import("./selection.js").TimeRange} TimeRange */

/** The pointer may slip this many pixels in a click. */
const CLICK_SLACK = 3;
/** How near an end of the range the pointer takes hold of it, in pixels. */
const GRIP_REACH = 5;

/**
 * Something that can be dragged over.
 * @typedef {object} Surface
 * @property {HTMLElement} element
 * @property {(event: PointerEvent) => TimeRange} timeAt the time under the pointer
 * @property {(event: PointerEvent) => TimeRange} anchorAt what a drag that starts there always holds
 * @property {(event: PointerEvent) => void} click
 */

/**
 * The graph follows a drag, and the whole drag is one step of history.
 * @param {Surface} surface
 * @param {import("./actions.js").Actions} actions
 */
export function listenForDrags(surface, actions) {
    const { element } = surface;
    /** @type {{start: PointerEvent, anchor: TimeRange, range: TimeRange | null} | null} */
    let drag = null;
    element.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        drag = { start: event, anchor: surface.anchorAt(event), range: null };
        element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
        if (!drag) return;
        const distance = Math.hypot(event.clientX - drag.start.clientX, event.clientY - drag.start.clientY);
        if (!drag.range && distance <= CLICK_SLACK) return;
        const { from, to } = surface.timeAt(event);
        drag.range = { from: Math.min(drag.anchor.from, from), to: Math.max(drag.anchor.to, to) };
        actions.previewRange(drag.range);
    });
    element.addEventListener("pointerup", (event) => {
        if (drag?.range) actions.setRange(drag.range);
        else if (drag) surface.click(event);
        drag = null;
    });
    element.addEventListener("pointercancel", () => {
        actions.change({});
        drag = null;
    });
}

/** A surface on which time runs from left to right, with the selected range marked. */
export class Track {
    /**
     * @param {import("./activity.js").Activity} activity
     * @param {HTMLElement} picture
     * @param {(event: PointerEvent) => void} click
     */
    constructor(activity, picture, click) {
        this.activity = activity;
        this.click = click;
        this.marker = html("div", { class: "selected-time" });
        this.element = html("div", { class: "track" }, picture, this.marker);
    }

    /**
     * Rounded to what a pixel can tell, so that the address stays short.
     * @param {PointerEvent} event
     */
    timeAt(event) {
        const { length } = this.activity;
        const { left, width } = this.element.getBoundingClientRect();
        const step = 10 ** Math.floor(Math.log10(Math.max(length / width, 1)));
        const rounded = Math.round((((event.clientX - left) / width) * length) / step) * step;
        const time = Math.min(Math.max(rounded, 0), length);
        return { from: time, to: time };
    }

    /**
     * Dragging one end of the range leaves the other where it is.
     * @param {PointerEvent} event
     */
    anchorAt(event) {
        const { range } = this.activity.view;
        const here = this.timeAt(event);
        if (!range) return here;
        const [toStart, toEnd] = [Math.abs(here.from - range.from), Math.abs(here.from - range.to)];
        const reach = (GRIP_REACH * this.activity.length) / this.element.clientWidth;
        if (Math.min(toStart, toEnd) > reach) return here;
        const other = toStart < toEnd ? range.to : range.from;
        return { from: other, to: other };
    }

    markRange() {
        const { view, length } = this.activity;
        this.marker.hidden = !view.range;
        if (!view.range) return;
        const [from, to] = [view.range.from, view.range.to].map((time) => 100 * Math.min(time / length, 1));
        this.marker.style.left = `${from}%`;
        this.marker.style.width = `${to - from}%`;
    }
}
