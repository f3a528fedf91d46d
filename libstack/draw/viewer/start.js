// Replaces the static picture with the viewer. The script is the picture's first child, and detaches
// it before its frames are parsed: Chromium would lay them out even if they were only hidden.
import { decodeProfile } from "./decode.js";
import { fill, svg } from "./dom.js";
import { Page } from "./page.js";
import { defaultState } from "./state.js";
import { View } from "./view.js";

/** @param {string} id */
function elementById(id) {
    return /** @type {Element} */ (document.getElementById(id));
}

/**
 * @param {Element} root
 * @param {import("./decode.js").Settings} settings
 */
async function startViewer(root, settings) {
    const profile = await decodeProfile(elementById("stacktools-profile"), settings);
    const page = new Page(new View(profile, settings, defaultState(settings)));
    root.removeAttribute("viewBox");
    root.classList.add("live");
    fill(root, { width: "100%", height: "100%" }, [
        svg("foreignObject", { width: "100%", height: "100%" }, page.element),
    ]);
    document.title = settings.title;
    page.start();
}

// Pasted into a web page, the graph stays a picture.
if (document.documentElement instanceof SVGSVGElement) {
    const [root, picture] = [document.documentElement, elementById("static")];
    const settings = JSON.parse(elementById("stacktools-viewer").getAttribute("data-settings") ?? "");
    picture.remove();
    startViewer(root, settings).catch((error) => {
        root.append(picture);
        console.error("flamesvg: the viewer cannot start, so only the static frames are shown", error);
    });
}
