// The panel with the selected function's source lines. Its height never depends on the selection,
// so that a click does not move the graph.
import { button, html } from "./dom.js";
import { percent } from "./format.js";
import { weighSourceLines } from "./source-lines.js";
import { ROOT_NAME } from "./tree.js";

/** @typedef {import("./source-lines.js").FileWeights} FileWeights */

const SOURCE_CONTEXT = 3;
/** A smaller part of a weight is what rounding leaves of a difference. */
const LEAST_SOURCE_SHARE = 1e-9;
const NO_SOURCE_TEXT = "the graph keeps the text of only the heaviest lines";

/**
 * The numbers of the lines that have run, and of those around them that have text, in order.
 * @param {FileWeights} weights
 */
function linesToList({ file, lines }) {
    const numbers = new Set(lines.keys());
    for (const line of lines.keys()) {
        if (!file.lines.has(line)) continue;
        for (let near = line - SOURCE_CONTEXT; near <= line + SOURCE_CONTEXT; near++)
            if (file.lines.has(near)) numbers.add(near);
    }
    return [...numbers].sort((a, b) => a - b);
}

export class SourcePanel {
    /**
     * @param {import("./view.js").View} view
     * @param {import("./actions.js").Actions} actions
     * @param {import("./source-lines.js").Source} source
     */
    constructor(view, actions, source) {
        this.view = view;
        this.actions = actions;
        this.source = source;
        /** The function that is listed. */
        this.name = ROOT_NAME;
        this.opener = button("Source", "Show the selected function's source lines (o)", () => this.toggle());
        this.caption = html("span", { class: "about" });
        this.listing = html("div", { class: "listing", tabindex: 0, role: "region", "aria-label": "Source lines" });
        // The keys that scroll stay here, and do not move among frames.
        this.listing.addEventListener("keydown", (event) => {
            if (/^(Arrow|Page|Home$|End$)/.test(event.key)) event.stopPropagation();
        });
        const top = html("div", { class: "top" }, this.opener, this.caption);
        this.element = html("section", { class: "source" }, top, this.listing);
    }

    toggle() {
        this.actions.change({ source: !this.view.state.source });
    }

    /** Opens or closes the panel, which decides how much room the graphs have. */
    layOut() {
        const isOpen = this.view.state.source;
        this.opener.setAttribute("aria-pressed", String(isOpen));
        this.listing.hidden = this.caption.hidden = !isOpen;
    }

    render() {
        const { view } = this;
        const name = this.actions.selectedName;
        if (view.state.source) view.remember("sourceListing", [name, view.selectedStacks], () => this.list(name));
    }

    /** @param {number} name */
    list(name) {
        const isAnother = name !== this.name;
        this.name = name;
        if (name === ROOT_NAME) {
            this.caption.replaceChildren();
            this.listing.replaceChildren(html("p", {}, "Select a function to see its source lines."));
            return;
        }
        const { self, files } = weighSourceLines(this.view, this.source, name);
        const scope = this.view.hasSelection ? ", in the selected time and threads" : "";
        const figures = `Self ${this.view.amounts.withUnit(self)} in all its frames${scope}`;
        this.caption.replaceChildren(html("b", {}, this.view.label(name)), html("span", {}, figures));
        this.listing.replaceChildren(...files.map((file) => this.buildFile(file, self)));
        const remark = this.explainRest(self, files);
        if (remark) this.listing.prepend(html("p", {}, remark));
        if (isAnother) this.scrollToHeaviest();
    }

    /**
     * Accounts for the weight that is on no line; empty if there is none.
     * @param {number} self
     * @param {FileWeights[]} files
     */
    explainRest(self, files) {
        if (!self && !files.length)
            return "Only a function's own weight has lines, and this one has none. Select one that it calls.";
        const rest = files.reduce((left, { weight }) => left - weight, self);
        if (Math.abs(rest) <= LEAST_SOURCE_SHARE * Math.abs(self)) return "";
        const hasHidden = this.view.state.edits.some(([kind]) => kind === "hide");
        const cause = hasHidden ? "the profile gives none, or it is a hidden function's" : "the profile gives none";
        return `${this.view.amounts.withUnit(rest)} (${percent(rest, self)}) has no line: ${cause}.`;
    }

    /**
     * @param {FileWeights} weights
     * @param {number} self
     */
    buildFile(weights, self) {
        const { file } = weights;
        const numbers = linesToList(weights);
        const heading = html("div", { class: "path" }, html("b", {}, file.path));
        const note = file.note || (numbers.every((number) => file.lines.has(number)) ? "" : NO_SOURCE_TEXT);
        if (note) heading.append(html("span", { class: "note" }, ` \u2014 ${note}`));
        const element = html("div", { class: "file" }, heading);
        numbers.forEach((number, i) => {
            const line = this.buildLine(number, file.lines.get(number) ?? "", weights.lines.get(number) ?? 0, self);
            line.classList.toggle("after-gap", i > 0 && numbers[i - 1] < number - 1);
            element.append(line);
        });
        return element;
    }

    /**
     * @param {number} number
     * @param {string} text
     * @param {number} weight
     * @param {number} self
     */
    buildLine(number, text, weight, self) {
        const { amounts } = this.view;
        const share = weight ? percent(weight, self) : "";
        return html(
            "div",
            { class: weight ? "line hot" : "line", style: `--share: ${share || "0%"}`, "data-weight": weight },
            html("span", { class: "weight" }, weight ? amounts.brief(weight) : ""),
            html("span", { class: "share", title: "Of the function's own weight" }, share),
            html("span", { class: "number" }, String(number)),
            html("code", {}, text),
        );
    }

    scrollToHeaviest() {
        const lines = /** @type {HTMLElement[]} */ ([...this.listing.querySelectorAll(".hot")]);
        const [heaviest] = lines.sort((a, b) => Number(b.dataset.weight) - Number(a.dataset.weight));
        this.listing.scrollTo(0, heaviest ? heaviest.offsetTop - this.listing.clientHeight / 2 : 0);
    }
}
