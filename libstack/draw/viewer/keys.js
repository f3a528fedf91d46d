// The keyboard. The help lists these bindings.

/** @typedef {import("./page.js").Page} Page */

/** These act on the frame that the status line names, which may be the one under the pointer. */
const FRAME_KEYS = ["Enter", "s", "h", "d", "c", "C"];
const SCROLL_KEYS = ["PageUp", "PageDown", "Home", "End"];

/** @typedef {{keys: string[], shown?: string, help: string, run: (page: Page, key: string) => void}} Binding */

/** @type {Binding[]} */
export const BINDINGS = [
    { keys: ["/"], shown: "/ or Ctrl-F", help: "Search", run: (page) => page.focusSearch() },
    {
        keys: ["n", "N"],
        help: "Next and previous match, or frame of the picked function",
        run: (page, key) => page.actions.nextMatch(key === "n" ? 1 : -1),
    },
    { keys: ["a"], help: "Ignore case", run: (page) => page.actions.toggle("ignorecase") },
    {
        keys: ["ArrowLeft", "ArrowUp", "ArrowDown", "ArrowRight"],
        shown: "Arrows",
        help: "Move among frames",
        run: (page, key) => page.actions.move(key),
    },
    { keys: ["Enter"], help: "Zoom to the frame", run: ({ actions }) => actions.zoomToSelection() },
    {
        keys: ["Escape"],
        shown: "Esc",
        help: "Reset zoom; then leave the search, or Callers and callees",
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
    { keys: ["e"], help: "Self colours, in a diff", run: (page) => page.actions.toggle("selfcolor") },
    { keys: ["o"], help: "Source, in a graph made with --source", run: (page) => page.source?.toggle() },
    { keys: ["t"], help: "Functions: open or close the table", run: (page) => page.actions.toggleTable() },
    { keys: ["s"], help: "Callers and callees", run: (page) => page.actions.toggleSandwich() },
    { keys: ["h"], help: "Hide its frames", run: (page) => page.actions.edit("hide") },
    { keys: ["d"], help: "Drop its stacks", run: (page) => page.actions.edit("drop") },
    {
        keys: ["c", "C"],
        help: "Copy name, Copy stack",
        run: (page, key) => page.actions.copy(key === "c" ? "name" : "stack"),
    },
    { keys: ["f"], help: "Full name", run: (page) => page.status.toggleFullName() },
    { keys: ["u"], shown: "u or Ctrl-Z", help: "Undo", run: (page) => page.actions.undo() },
    { keys: ["?"], help: "This help", run: (page) => page.toggleHelp() },
];

/** @type {Binding[]} for a profile with times */
export const TIMELINE_BINDINGS = [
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
    { keys: ["l"], help: "Threads: a lane for each", run: (page) => page.timeline?.toggleMode("lanes") },
    { keys: ["m"], help: "Heat map", run: (page) => page.timeline?.toggleMode("heat") },
    { keys: ["x"], help: "Compare with the rest", run: (page) => page.actions.toggleCompare() },
    { keys: ["X"], help: "Equal totals", run: (page) => page.actions.toggleEqualTotals() },
];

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
    const isOnControl = /** @type {Element} */ (event.target).closest("button, a") !== null;
    if (key === "Enter" && isOnControl && !page.clicks.leftFocus) return false;
    if (page.timeline?.takesKey(key, event)) return true;
    if (SCROLL_KEYS.includes(key) && !page.table.element.contains(/** @type {Node} */ (event.target)))
        page.actions.pane.element.focus();
    if (FRAME_KEYS.includes(key)) page.actions.select(...page.status.described);
    const bindings = page.timeline ? [...BINDINGS, ...TIMELINE_BINDINGS] : BINDINGS;
    const binding = bindings.find(({ keys }) => keys.includes(key));
    binding?.run(page, key);
    return binding !== undefined;
}
