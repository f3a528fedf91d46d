// Draws one tree in a scrolling area. Only the rows in view are drawn: frames that can be pointed
// at as SVG elements, and narrower ones on a canvas beneath.
import { chartBoxes, commonSpan, overlaps } from "./chart.js";
import { cssColor } from "./colors.js";
import { fill, html, svg } from "./dom.js";
import { chainAround, continuesChain, labelChain, listChain } from "./fold.js";
import { fitName } from "./names.js";
import { leadsToMatch } from "./paths.js";

/** @typedef {import("./tree.js").TreeNode} TreeNode */

export const MARGIN = 12;
/** A frame of so many pixels is easy to see and to point at. */
export const COMFORTABLE_WIDTH = 8;
const NARROWEST_DRAWN = 0.5;
const NARROWEST_ELEMENT = 4;
const NARROWEST_LABEL = 26;
/** As the outline of wider frames in selection.css. */
const PICKED_SLIVER = "#1668e3";
const LABEL_INSET = 4;

/** How strongly a narrow frame is tinted that only leads to a match. */
const LEAD_OPACITY = 0.3;

/**
 * A frame, or without a node a run of neighbours that are each too narrow to draw. Over such a run
 * lie marks for those that are picked, match, or lead to a match.
 * @typedef {{node: TreeNode | null, left: number, size: number, mark?: "picked" | "match" | "lead"}} Box
 */

export class Pane {
    /**
     * @param {import("./view.js").View} view
     * @param {string} label for screen readers
     */
    constructor(view, label) {
        this.view = view;
        this.rowHeight = view.settings.rowHeight + 2;
        this.canvas = html("canvas");
        this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        this.frames = svg("svg", { class: "frames", "font-size": view.settings.fontSize });
        this.marks = svg("svg", { class: "marks" });
        this.window = html("div", { class: "window" }, this.canvas, this.frames, this.marks);
        this.content = html("div", {}, this.window);
        this.element = html(
            "div",
            { class: "pane", tabindex: 0, role: "application", "aria-label": label },
            this.content,
        );
        this.element.addEventListener("scroll", () => this.element.scrollTop !== this.paintedTop && this.paint());
        new ResizeObserver(() => this.resize()).observe(this.element);

        this.tree = view.trees[0];
        this.zoom = this.tree.root;
        /** @type {import("./chart-axis.js").Span} what fills the width */
        this.span = this.zoom;
        /** Draws what lies behind the frames. */
        this.onPaint = () => {};
        this.upward = true;
        /** The depth of the first row. */
        this.firstDepth = 0;
        /** @type {Box[][]} by depth; a chart has only those that were asked for */
        this.levels = [];
        /** @type {TreeNode | null} */
        this.selected = null;
        this.width = this.height = this.scale = this.paintedTop = 0;
        /** How far it has scrolled from the root. */
        this.distance = 0;
    }

    /**
     * @param {import("./tree.js").Tree} tree
     * @param {TreeNode} zoom
     * @param {boolean} upward
     * @param {number} firstDepth
     * @param {boolean} moved whether the zoom is new, and so is to be scrolled to
     */
    show(tree, zoom, upward, firstDepth, moved) {
        firstDepth = tree.chart?.firstDepth ?? firstDepth;
        const span = tree.chart ? this.view.axis.spanOf(this.view.state) : zoom;
        Object.assign(this, { tree, zoom, span, upward, firstDepth });
        this.layOut();
        if (moved) this.scrollTo(this.rowOf(zoom), this.height / 2);
        this.paint();
    }

    /** @param {import("./chart-axis.js").Span} span of a chart */
    showSpan(span) {
        this.distance = this.upward ? this.furthest - this.element.scrollTop : this.element.scrollTop;
        this.span = span;
        this.layOut();
        this.paint();
    }

    resize() {
        const { clientWidth, clientHeight } = this.element;
        if (!clientWidth || (clientWidth === this.width && clientHeight === this.height)) return;
        this.layOut();
        this.paint();
    }

    layOut() {
        this.width = this.element.clientWidth;
        this.height = this.element.clientHeight;
        this.scale = Math.max(this.width - 2 * MARGIN, 1) / this.span.size;
        this.levels = [];
        if (!this.tree.chart) this.fillLevels();
        const endDepth = this.tree.chart?.endDepth ?? this.levels.length;
        this.contentHeight = Math.max((endDepth - this.firstDepth) * this.rowHeight + 2 * MARGIN, this.height);
        this.content.style.height = `${this.contentHeight}px`;
        this.window.style.height = `${this.height}px`;
        this.setDistance(this.distance);
    }

    get foldsChains() {
        return this.view.state.foldchains && !this.tree.chart;
    }

    /**
     * The frames that are drawn as one with this one. The last of them stands for all.
     * @param {TreeNode} node
     */
    chainOf(node) {
        return this.foldsChains ? chainAround(this.tree, node, this.firstDepth) : [node];
    }

    /**
     * The depth that a frame is drawn at, which folded chains lessen.
     * @param {TreeNode} node
     */
    rowOf(node) {
        if (!this.foldsChains) return node.depth;
        let row = 0;
        for (; node.parent; node = node.parent) if (!continuesChain(node, this.firstDepth)) row++;
        return row;
    }

    fillLevels() {
        const { left, size } = this.zoom;
        for (let node = /** @type {TreeNode | null} */ (this.zoom); node;) {
            const chain = this.chainOf(node);
            this.levels.push([{ node: chain[chain.length - 1], left, size }]);
            node = chain[0].parent;
        }
        this.levels.reverse();
        for (let boxes = this.levels[this.levels.length - 1]; (boxes = this.childBoxes(boxes)).length;)
            this.levels.push(boxes);
    }

    /** @param {number} depth */
    boxesAt(depth) {
        const { levels } = this;
        const band = levels[depth] ? null : this.tree.chart?.bandAt(depth)?.node;
        if (band) {
            levels[band.depth] ??= [{ node: band, left: band.left, size: band.size }];
            for (let next = band.depth + 1; next <= depth; next++) levels[next] ??= chartBoxes(this, levels[next - 1]);
        }
        return levels[depth] ?? [];
    }

    /** @param {Box[]} parents */
    childBoxes(parents) {
        /** @type {Box[]} */
        const boxes = [];
        /** @type {Map<string, Box>} one of each kind for a pixel */
        const marks = new Map();
        for (const { node: parent } of parents) {
            /** @type {Box | null} */
            let crowd = null;
            for (const node of parent ? this.tree.childrenOf(parent) : []) {
                const { left, size } = node;
                if (size * this.scale >= NARROWEST_DRAWN) {
                    boxes.push({ node: this.chainOf(node).pop() ?? node, left, size });
                    crowd = null;
                    continue;
                }
                if (!crowd) boxes.push((crowd = { node: null, left, size: 0 }));
                crowd.size = left + size - crowd.left;
                const mark = this.markOfSliver(node);
                if (mark) marks.set(`${mark} ${Math.floor(left * this.scale)}`, { node: null, left, size, mark });
            }
        }
        return [...boxes.filter((box) => box.size * this.scale >= NARROWEST_DRAWN), ...marks.values()];
    }

    /**
     * @param {TreeNode} node
     * @returns {Box["mark"]}
     */
    markOfSliver(node) {
        const { picked, validMatches: found } = this.view;
        if (node.name === picked) return "picked";
        if (!found) return undefined;
        if (found.names[node.name]) return "match";
        return leadsToMatch(this.tree, node, found) ? "lead" : undefined;
    }

    get furthest() {
        return (this.contentHeight ?? 0) - this.height;
    }

    /** @param {number} distance */
    setDistance(distance) {
        this.distance = Math.max(Math.min(distance, this.furthest), 0);
        this.element.scrollTop = this.upward ? this.furthest - this.distance : this.distance;
    }

    /**
     * Brings a row into view, with some room beyond it.
     * @param {number} depth
     * @param {number} room
     */
    scrollTo(depth, room) {
        const offset = (depth - this.firstDepth) * this.rowHeight;
        const nearest = offset + this.rowHeight + 2 * MARGIN + room - this.height;
        this.setDistance(Math.min(Math.max(this.distance, nearest), offset));
    }

    /**
     * The top of a row, within the window.
     * @param {number} depth
     */
    rowTop(depth) {
        const offset = MARGIN + (depth - this.firstDepth) * this.rowHeight - this.distance;
        return this.upward ? this.height - offset - this.rowHeight : offset;
    }

    /**
     * The depth of the row at a height within the window.
     * @param {number} y
     */
    depthAt(y) {
        return (
            Math.floor(((this.upward ? this.height - y : y) + this.distance - MARGIN) / this.rowHeight) +
            this.firstDepth
        );
    }

    /** @param {{left: number, size: number}} box */
    visiblePart(box) {
        return commonSpan(box, this.span);
    }

    /**
     * @param {{left: number, size: number}} box
     * @param {number} depth
     */
    rectangle(box, depth) {
        const { left, size } = this.visiblePart(box);
        const width = Math.max(size * this.scale, this.tree.chart ? 1 : NARROWEST_DRAWN);
        return {
            x: MARGIN + (left - this.span.left) * this.scale,
            y: this.rowTop(depth),
            width: width < NARROWEST_ELEMENT ? width : width - 1,
            height: this.rowHeight - 1,
        };
    }

    paint() {
        this.paintedTop = this.element.scrollTop;
        this.distance = this.upward ? this.furthest - this.paintedTop : this.paintedTop;
        fill(this.canvas, {
            width: Math.round(this.width * devicePixelRatio),
            height: Math.round(this.height * devicePixelRatio),
        });
        this.context.scale(devicePixelRatio, devicePixelRatio);
        this.context.font = `${this.view.settings.fontSize}px ${getComputedStyle(this.frames).fontFamily}`;
        this.onPaint();
        const elements = document.createDocumentFragment();
        const ends = [this.depthAt(0), this.depthAt(this.height)];
        for (let depth = Math.max(Math.min(...ends), this.firstDepth); depth <= Math.max(...ends); depth++) {
            for (const box of this.tree.rows.length ? this.boxesAt(depth) : []) this.paintBox(box, depth, elements);
        }
        this.frames.replaceChildren(elements);
        this.mark(null);
    }

    /**
     * @param {Box} box
     * @param {number} depth
     * @param {DocumentFragment} elements
     */
    paintBox(box, depth, elements) {
        const { view } = this;
        const { node } = box;
        const place = this.rectangle(box, depth);
        const { match, crowd } = view.palette.theme;
        const chain = node ? this.chainOf(node) : [];
        const colored = chain.find(({ name }) => view.validMatches?.names[name]) ?? node;
        const color = cssColor(colored ? view.colorOf(this.tree, colored, this.zoom) : box.mark ? match : crowd);
        const isPicked = box.mark === "picked" || (view.picked >= 0 && chain.some(({ name }) => name === view.picked));
        if (!node || this.visiblePart(box).size * this.scale < NARROWEST_ELEMENT) {
            this.context.fillStyle = isPicked ? PICKED_SLIVER : color;
            this.context.globalAlpha = box.mark === "lead" ? LEAD_OPACITY : 1;
            this.context.fillRect(place.x, place.y, box.mark ? 1 : place.width, place.height);
            return;
        }
        const isBand = this.tree.chart?.isTimed && depth === node.base;
        const isGone = !node.weight && node.before > 0;
        const kind = `${node.depth < this.zoom.depth ? "ancestor" : ""} ${isGone ? "gone" : ""} ${isBand ? "band" : ""}`;
        const title = view.titleOf(this.tree, node);
        const rect = svg("rect", { ...place, rx: 2, fill: color });
        // The group's title stays that of a static frame, but the pointer meets the rectangle's.
        if (this.tree.chart && !isBand) rect.append(svg("title", {}, `${title}\n${view.axis.describe(node)}`));
        const group = svg("g", { class: kind }, svg("title", {}, title), rect);
        group.classList.toggle("picked", isPicked);
        const names = chain.map((each) => view.labelOf(this.tree, each));
        group.classList.toggle("chain", names.length > 1);
        if (names.length > 1) rect.append(svg("title", {}, `${title}\n${listChain(names)}`));
        if (place.width >= NARROWEST_LABEL) {
            const y = place.y + place.height / 2 + 0.35 * view.settings.fontSize;
            const label = this.fit(names, place.width - 2 * LABEL_INSET);
            group.append(svg("text", { x: place.x + LABEL_INSET, y }, label));
        }
        elements.append(group);
    }

    /**
     * @param {string[]} names of a frame, or of those in a chain
     * @param {number} width
     */
    fit(names, width) {
        const measure = (/** @type {string} */ text) => this.context.measureText(text).width;
        return names.length > 1 ? labelChain(names, width, measure) : fitName(names[0], width, measure);
    }

    /**
     * Outlines the selected frame, and one under the pointer.
     * @param {TreeNode | null} hovered
     */
    mark(hovered) {
        const outline = (/** @type {TreeNode | null} */ node, /** @type {string} */ kind) =>
            node && this.isInZoom(node)
                ? [svg("rect", { ...this.rectangle(node, this.rowOf(node)), rx: 2, class: kind })]
                : [];
        this.marks.replaceChildren(...outline(hovered, "hovered"), ...outline(this.selected, "selected"));
        this.element.classList.toggle("pointing", hovered !== null);
    }

    /** @param {TreeNode} node */
    isInZoom(node) {
        if (this.tree.chart) return overlaps(node, this.span);
        return this.zoom.holds(node) || node.holds(this.zoom);
    }

    /**
     * Where the pointer is, in the measure of `left`.
     * @param {MouseEvent} event
     */
    positionAt(event) {
        return this.span.left + (event.clientX - this.window.getBoundingClientRect().left - MARGIN) / this.scale;
    }

    /**
     * The frame under the pointer, even one that is too narrow to draw.
     * @param {MouseEvent} event
     */
    nodeAt(event) {
        const corner = this.window.getBoundingClientRect();
        const depth = this.depthAt(event.clientY - corner.top);
        const offset = this.positionAt(event);
        if (this.tree.chart) return this.chartNodeAt(depth, offset);
        const covers = (/** @type {{left: number, size: number}} */ box) =>
            box.left <= offset && offset < box.left + box.size;
        const box = depth >= this.firstDepth ? this.levels[depth]?.find(covers) : null;
        return box ? (box.node ?? this.levels[depth - 1].find(covers)?.node?.children?.find(covers) ?? null) : null;
    }

    /**
     * The frame that is drawn last at a place in a chart, where each is at least a pixel wide.
     * @param {number} depth
     * @param {number} position
     */
    chartNodeAt(depth, position) {
        const covering = this.boxesAt(depth).filter((box) => {
            const { left, size } = this.visiblePart(box);
            return left <= position && position < left + Math.max(size, 1 / this.scale);
        });
        return covering.at(-1)?.node ?? null;
    }
}
