// Replaces the static picture with the viewer. This runs before the static frames are parsed, so
// they are never laid out; if the viewer cannot start, they come back.
import { decodeProfile } from "./decode.js";
import { fill, svg } from "./dom.js";
import { Page } from "./page.js";
import { defaultState } from "./state.js";
import { View } from "./view.js";

/** @param {string} id */
function elementById(id) {
    return /** @type {Element} */ (document.getElementById(id));
}

/** @param {Element} root */
async function startViewer(root) {
    const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
    /** @type {import("./decode.js").Settings} */
    const settings = JSON.parse(elementById("stacktools-viewer").getAttribute("data-settings") ?? "");
    const profile = await decodeProfile(elementById("stacktools-profile"), settings);
    const page = new Page(new View(profile, settings, defaultState(settings)));
    await parsed;
    elementById("static").remove();
    root.removeAttribute("viewBox");
    fill(root, { width: "100%", height: "100%" }, [
        svg("foreignObject", { width: "100%", height: "100%" }, page.element),
    ]);
    document.title = settings.title;
    page.start();
}

// Pasted into a web page, the graph stays a picture.
if (document.documentElement instanceof SVGSVGElement) {
    const root = document.documentElement;
    root.classList.add("live");
    startViewer(root).catch((error) => {
        root.classList.remove("live");
        console.error("flamesvg: the viewer cannot start, so only the static frames are shown", error);
    });
}
