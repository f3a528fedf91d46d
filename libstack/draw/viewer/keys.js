// The keyboard, and the help that lists it.
import { button, html } from "./dom.js";

/** @typedef {import("./page.js").Page} Page */

/** These act on the frame that the status line names, which may be the one under the pointer. */
const FRAME_KEYS = ["Enter", "s", "h", "d", "c", "C"];
const SCROLL_KEYS = ["PageUp", "PageDown", "Home", "End"];

/** @typedef {{keys: string[], shown?: string, help: string, run: (page: Page, key: string) => void}} Binding */

/** @type {Binding[]} */
const BINDINGS = [
    { keys: ["/"], shown: "/ or Ctrl-F", help: "Search by pattern", run: (page) => page.focusSearch() },
    {
        keys: ["n", "N"],
        help: "Next and previous match",
        run: (page, key) => page.actions.nextMatch(key === "n" ? 1 : -1),
    },
    { keys: ["a"], help: "Ignore case", run: (page) => page.actions.toggle("ignorecase") },
    {
        keys: ["ArrowLeft", "ArrowUp", "ArrowDown", "ArrowRight"],
        shown: "Arrows",
        help: "Move among frames",
        run: (page, key) => page.actions.move(key),
    },
    { keys: ["Enter"], help: "Zoom to the frame", run: ({ actions }) => actions.zoomTo(actions.pane.selected) },
    {
        keys: ["Escape"],
        shown: "Esc",
        help: "Leave the zoom, search or sandwich",
        run: (page) => page.actions.escape(),
    },
    {
        keys: ["+", "=", "-", "[", "]"],
        shown: "+, -, [, ]",
        help: "In a chart, zoom and pan",
        run: (page, key) => page.ruler.press(key),
    },
    { keys: ["r"], help: "Reverse", run: (page) => page.actions.toggle("reverse") },
    { keys: ["i"], help: "Icicle", run: (page) => page.actions.toggle("icicle") },
    { keys: ["w"], help: "Heaviest first", run: (page) => page.actions.toggle("heaviest") },
    { keys: ["e"], help: "In a diff, colour by self weight", run: (page) => page.actions.toggle("selfcolor") },
    { keys: ["t"], help: "Table of functions", run: (page) => page.actions.toggleTable() },
    { keys: ["s"], help: "The function's callers and callees", run: (page) => page.actions.toggleSandwich() },
    { keys: ["h"], help: "Hide its frames", run: (page) => page.actions.edit("hide") },
    { keys: ["d"], help: "Drop its stacks", run: (page) => page.actions.edit("drop") },
    {
        keys: ["c", "C"],
        help: "Copy its name or stack",
        run: (page, key) => page.actions.copy(key === "c" ? "name" : "stack"),
    },
    { keys: ["u"], shown: "u or Ctrl-Z", help: "Undo", run: (page) => page.actions.undo() },
    { keys: ["?"], help: "This help", run: (page) => page.toggleHelp() },
];

/** @type {Binding[]} for a profile with times */
const TIMELINE_BINDINGS = [
    {
        keys: [",", "."],
        shown: ", or .",
        help: "Select the range before or after",
        run: (page, key) => page.timeline?.stepRange(key === "," ? -1 : 1),
    },
    {
        keys: ["<", ">"],
        help: "Halve or double the range",
        run: (page, key) => page.timeline?.scaleRange(key === "<" ? 0.5 : 2),
    },
    { keys: ["l"], help: "A lane for each thread", run: (page) => page.timeline?.toggleMode("lanes") },
    { keys: ["m"], help: "Heat map", run: (page) => page.timeline?.toggleMode("heat") },
    { keys: ["x"], help: "Compare the selection with the rest", run: (page) => page.actions.toggleCompare() },
    { keys: ["X"], help: "Scale the rest to an equal total", run: (page) => page.actions.toggleEqualTotals() },
];
const TIMELINE_HELP =
    "Drag to select a range, and click lanes to select threads. Esc selects all again. " +
    "While the timeline has the focus, the arrows move the range, or with Shift its end. " +
    "Among lanes, up and down move, and Space selects. A selected frame and the matches of a search light up when they ran.";

/** @param {Binding[]} bindings */
function listBindings(bindings) {
    const rows = bindings.flatMap(({ keys, shown, help }) => [
        html("dt", {}, html("kbd", {}, shown ?? keys.join(", "))),
        html("dd", {}, help),
    ]);
    return html("dl", {}, ...rows);
}

/**
 * @param {boolean} hasTimeline
 * @param {() => void} close
 */
export function buildHelp(hasTimeline, close) {
    const topics = [html("div", {}, html("h2", {}, "Keys"), listBindings(BINDINGS))];
    if (hasTimeline) {
        const advice = html("p", {}, TIMELINE_HELP);
        topics.push(html("div", {}, html("h2", {}, "Timeline"), listBindings(TIMELINE_BINDINGS), advice));
    }
    const note = html(
        "p",
        {},
        "The address keeps the view, so it can be shared. `stackcollapse FILE.svg` gives the profile back.",
    );
    const card = html(
        "div",
        { role: "dialog", "aria-label": "Keys" },
        html("div", { class: "topics" }, ...topics),
        note,
        button("Close", "Close (Esc)", close),
    );
    const backdrop = html("div", { class: "help", hidden: "" }, card);
    backdrop.addEventListener("click", (event) => event.target === backdrop && close());
    return backdrop;
}

/**
 * False if the key is the browser's.
 * @param {Page} page
 * @param {KeyboardEvent} event
 */
export function handleKey(page, event) {
    const inSearch = event.target === page.toolbar.input;
    let key = event.key;
    if (event.altKey) return false;
    if (event.ctrlKey || event.metaKey) key = key === "f" ? "/" : key === "z" && !inSearch ? "u" : "";
    else if (inSearch && key !== "Enter" && key !== "Escape") return false;
    if (!page.help.hidden) key = key === "Escape" || key === "?" ? "?" : "";
    if (inSearch && key === "Escape") page.actions.change({ search: "" });
    if (inSearch && (key === "Enter" || key === "Escape")) {
        page.actions.pane.element.focus();
        key = event.shiftKey ? "N" : "n";
    }
    if (key === "Enter" && /** @type {Element} */ (event.target).closest("button, a")) return false;
    if (page.timeline?.takesKey(key, event)) return true;
    if (SCROLL_KEYS.includes(key) && !page.table.element.contains(/** @type {Node} */ (event.target)))
        page.actions.pane.element.focus();
    if (FRAME_KEYS.includes(key)) page.actions.select(...page.status.described);
    const bindings = page.timeline ? [...BINDINGS, ...TIMELINE_BINDINGS] : BINDINGS;
    const binding = bindings.find(({ keys }) => keys.includes(key));
    binding?.run(page, key);
    return binding !== undefined;
}
