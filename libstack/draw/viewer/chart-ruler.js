// The ruler of a flame chart, and zooming and panning along it.
import { html } from "./dom.js";
import { MARGIN } from "./pane.js";

/** @typedef {import("./chart-axis.js").Span} Span */

/** In pixels, as is the next. */
const TICK_DISTANCE = 110;
const SHORTEST_DRAG = 4;
/** The pixels of a wheel's movement that double the span. */
const WHEEL_DOUBLING = 300;
/** Browsers ignore an address that changes at every movement, so it waits for this many ms. */
const ADDRESS_DELAY = 100;
/** The part of the span that a key pans by. */
const PAN_SHARE = 0.25;

export class Ruler {
    /**
     * @param {import("./pane.js").Pane} pane
     * @param {import("./actions.js").Actions} actions
     */
    constructor(pane, actions) {
        this.pane = pane;
        this.actions = actions;
        this.caption = html("div", { class: "caption" });
        this.scale = html("div", { class: "ticks" });
        this.element = html("div", { class: "ruler", hidden: "" }, this.scale, this.caption);
        /** @type {{x: number, y: number, span: Span, scrollTop: number} | null} as they were when the button went down */
        this.grip = null;
        this.hasDragged = false;
        /** The timer that will put the span in the address, or 0. */
        this.timer = 0;
        pane.onPaint = () => this.draw();
        for (const target of [pane.window, this.element]) this.listenTo(target);
    }

    /** @param {HTMLElement} target */
    listenTo(target) {
        target.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
        target.addEventListener("pointerdown", (event) => this.grab(event));
        target.addEventListener("pointermove", (event) => this.drag(event, target));
        target.addEventListener("pointerup", () => this.release());
        target.addEventListener("pointercancel", () => this.release());
        // The end of a drag is no click on a frame.
        target.addEventListener("click", (event) => this.hasDragged && event.stopImmediatePropagation(), true);
    }

    /** Call before the pane is shown, since the ruler takes some of its room. */
    render() {
        clearTimeout(this.timer);
        this.timer = 0;
        this.element.hidden = !this.pane.view.showsChart;
        this.pane.element.classList.toggle("chart", !this.element.hidden);
    }

    /** Draws the ticks, and their lines on the pane's canvas. */
    draw() {
        const { view, span, scale, width, height, context, tree } = this.pane;
        if (!tree.chart) return;
        const { axis } = view;
        const hint = "Wheel or + \u2212 zooms \u00b7 drag or [ ] pans \u00b7 Shift-wheel scrolls";
        // Bands may lie out of sight.
        const { length: bandCount } = tree.chart.bands;
        const threads = bandCount > 1 ? ` \u00b7 ${bandCount} threads` : "";
        this.caption.replaceChildren(html("b", {}, axis.caption + threads), html("span", {}, hint));
        context.fillStyle = "#8883";
        this.scale.replaceChildren();
        for (const position of axis.ticks(span, Math.max(width / TICK_DISTANCE, 2))) {
            const x = Math.round(MARGIN + (position - span.left) * scale);
            const label = axis.format(position, span.left + span.size);
            const hasRoom = x + context.measureText(label).width < width;
            context.fillRect(x, 0, 1, height);
            this.scale.append(html("span", { style: `left: ${x}px` }, hasRoom ? label : ""));
        }
    }

    /**
     * Shows a span at once, and tells the rest of the page a little later.
     * @param {Span} span
     */
    preview(span) {
        this.pane.showSpan(this.pane.view.axis.clamp(span));
        this.timer ||= setTimeout(() => this.commit(), ADDRESS_DELAY);
    }

    commit() {
        clearTimeout(this.timer);
        this.timer = 0;
        this.actions.showSpan(this.pane.span, true);
    }

    /**
     * The span after a zoom.
     * @param {number} factor above 1 to see more
     * @param {number} anchor the position that stays where it is
     */
    zoomed(factor, anchor) {
        const { span, view } = this.pane;
        const { size } = view.axis.clamp({ left: 0, size: span.size * factor });
        return { left: anchor - ((anchor - span.left) * size) / span.size, size };
    }

    /** @param {string} key one of + = - [ ] */
    press(key) {
        const { span, selected, tree } = this.pane;
        if (!tree.chart) return;
        if (key === "[" || key === "]") {
            const distance = (key === "[" ? -PAN_SHARE : PAN_SHARE) * span.size;
            this.actions.showSpan({ left: span.left + distance, size: span.size }, true);
            return;
        }
        const focus = selected && this.pane.isInZoom(selected) ? this.pane.visiblePart(selected) : span;
        this.actions.showSpan(this.zoomed(key === "-" ? 2 : 0.5, focus.left + focus.size / 2), true);
    }

    /** @param {WheelEvent} event */
    turnWheel(event) {
        const { pane } = this;
        if (!pane.tree.chart) return;
        event.preventDefault();
        const pixels = [1, pane.rowHeight, pane.height][event.deltaMode];
        const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
        if (event.shiftKey) {
            pane.element.scrollTop += down || across;
        } else if (Math.abs(across) > Math.abs(down)) {
            this.preview({ left: pane.span.left + across / pane.scale, size: pane.span.size });
        } else {
            this.preview(this.zoomed(2 ** (down / WHEEL_DOUBLING), pane.positionAt(event)));
        }
    }

    /** @param {PointerEvent} event */
    grab(event) {
        const { tree, span, element } = this.pane;
        this.hasDragged = false;
        if (!tree.chart || event.button !== 0) return;
        this.grip = { x: event.clientX, y: event.clientY, span, scrollTop: element.scrollTop };
        this.actions.typing = false;
    }

    /**
     * @param {PointerEvent} event
     * @param {HTMLElement} target
     */
    drag(event, target) {
        const { grip, pane } = this;
        if (!grip || !event.buttons) return;
        const [across, down] = [event.clientX - grip.x, event.clientY - grip.y];
        if (!this.hasDragged && Math.hypot(across, down) < SHORTEST_DRAG) return;
        this.hasDragged = true;
        target.setPointerCapture(event.pointerId);
        pane.element.scrollTop = grip.scrollTop - down;
        this.preview({ left: grip.span.left - across / pane.scale, size: grip.span.size });
    }

    release() {
        if (!this.grip) return;
        this.grip = null;
        if (this.timer) this.commit();
        this.actions.typing = false;
    }
}
