// Hover, click to zoom, and search, on the static frames.
(function () {
    "use strict";
    const root = document.documentElement;
    const details = document.getElementById("details");
    const frames = [...document.getElementById("frames").children].map((group) => {
        const rect = group.querySelector("rect");
        const title = group.querySelector("title").textContent;
        const label = group.querySelector("text") ?? group.appendChild(document.createElementNS(root.namespaceURI, "text"));
        const [x, y, width] = ["x", "y", "width"].map((name) => Number(rect.getAttribute(name)));
        label.setAttribute("y", String(y + 11.5));
        return { group, rect, label, title, x, width, name: title.replace(/ \([^(]*$/, ""), fill: rect.getAttribute("fill") };
    });
    const all = frames[0];
    function zoom(target) {
        for (const frame of frames) {
            const left = Math.max(frame.x, target.x);
            const width = ((Math.min(frame.x + frame.width, target.x + target.width) - left) * all.width) / target.width;
            const x = all.x + ((left - target.x) * all.width) / target.width;
            frame.rect.setAttribute("x", String(x));
            frame.rect.setAttribute("width", String(Math.max(width, 0)));
            frame.label.setAttribute("x", String(x + 3));
            frame.label.textContent = width > 24 ? frame.name.slice(0, width / 7.2) : "";
        }
    }
    function search(pattern) {
        let matched = 0;
        let end = 0;
        for (const frame of frames) {
            const hit = pattern !== "" && new RegExp(pattern).test(frame.name);
            frame.rect.setAttribute("fill", hit ? "rgb(230,0,230)" : frame.fill);
            if (hit && frame.x >= end - 0.01) [matched, end] = [matched + frame.width, frame.x + frame.width];
        }
        details.textContent = `Matched: ${((100 * matched) / all.width).toFixed(2)}%`;
    }
    for (const frame of frames) {
        frame.group.addEventListener("click", () => zoom(frame));
        frame.group.addEventListener("mouseover", () => (details.textContent = `${details.dataset.nameType} ${frame.title}`));
    }
    addEventListener("keydown", (event) => {
        if (event.key === "/") search(prompt("Search for a pattern") ?? "");
    });
})();
