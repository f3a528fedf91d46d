// The help. It calls each thing what its button calls it.
import { button, html } from "./dom.js";
import { BINDINGS, TIMELINE_BINDINGS } from "./keys.js";

const MOUSE_HELP = [
    ["Point", "Name a frame in the status line"],
    ["Click", "Zoom to the frame"],
    ["Right-click", "Select it without zooming"],
    ["Wheel", "Scroll through deep stacks"],
];
const VIEW_HELP = [
    [
        "Reverse",
        "Starts each stack at the function that was running. The first row shows self weights, and the rows beyond it show who called.",
    ],
    ["As text, As pattern", "Shows how the search is read, and switches. A pattern is a regular expression."],
    ["Fold chains", "Draws a run of single calls as one row, with their number. The arrow keys step through it."],
    ["Fold recursion", "Draws a function once in each stack, and leaves out what lay between its calls."],
    ["Functions", "Lists the functions in the zoom that the search matches. Click one to mark all its frames."],
    ["Callers and callees", "Merges all calls of one function, with its callers above and its callees below."],
    ["Hide", "Takes a function's frames out and keeps their weight."],
    ["Drop", "Takes out every stack that holds the function."],
];
const TIMELINE_HELP =
    "Drag to select a range, and click lanes to select threads. Esc selects all again. " +
    "While the timeline has the focus, the arrows move the range, or with Shift its end. " +
    "Among lanes, up and down move, and Space selects. A selected frame and the matches of a search light up when they ran.";
const SHARING_HELP =
    "The address keeps the view, so it can be shared. `stackcollapse FILE.svg` gives the profile back.";

/**
 * @param {string} heading
 * @param {"kbd" | "b"} tag for the terms
 * @param {string[][]} entries each a term and its meaning
 */
function helpSection(heading, tag, entries) {
    const rows = entries.flatMap(([term, meaning]) => [html("dt", {}, html(tag, {}, term)), html("dd", {}, meaning)]);
    return html("section", {}, html("h2", {}, heading), html("dl", {}, ...rows));
}

/**
 * @param {string} heading
 * @param {import("./keys.js").Binding[]} bindings
 */
function keySection(heading, bindings) {
    const entries = bindings.map(({ keys, shown, help }) => [shown ?? keys.join(", "), help]);
    return helpSection(heading, "kbd", entries);
}

/**
 * @param {boolean} hasTimeline
 * @param {() => void} close
 */
export function buildHelp(hasTimeline, close) {
    const topics = [
        html("div", {}, helpSection("Mouse", "b", MOUSE_HELP), helpSection("Buttons", "b", VIEW_HELP)),
        keySection("Keys", BINDINGS),
    ];
    if (hasTimeline) topics.push(keySection("Timeline", TIMELINE_BINDINGS), html("p", {}, TIMELINE_HELP));
    const closer = button("Close", "Close (Esc)", close);
    const card = html(
        "div",
        { role: "dialog", "aria-modal": true, "aria-label": "Help", tabindex: -1 },
        closer,
        html("div", { class: "topics" }, ...topics),
        html("p", {}, SHARING_HELP),
    );
    const backdrop = html("div", { class: "help", hidden: "" }, card);
    backdrop.addEventListener("click", (event) => event.target === backdrop && close());
    // Close is the only control, so Tab has nowhere else to go.
    addEventListener("keydown", (event) => {
        if (backdrop.hidden || event.key !== "Tab") return;
        event.preventDefault();
        closer.focus();
    });
    return backdrop;
}
