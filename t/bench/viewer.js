// Times the viewer on a large graph and a deep one. usage: node viewer.js LARGE.svg DEEP.svg
"use strict";
const { launch, open } = require("../browser/browser.js");

const RUNS = 5;

// From the start of navigation, or of an action, until the next frame has been painted.
function timeUntilPainted(page, action) {
    return page.evaluate(async (action) => {
        const start = action ? performance.now() : 0;
        if (action === "search") {
            const input = document.querySelector("input");
            input.value = "malloc";
            input.dispatchEvent(new Event("input"));
        } else if (action === "zoom") {
            const rect = [...document.querySelectorAll(".frames rect")].find((each) => each.width.baseVal.value < 400);
            const { x, y } = rect.getBoundingClientRect();
            rect.dispatchEvent(new MouseEvent("click", { bubbles: true, clientX: x + 1, clientY: y + 1 }));
        } else if (action) {
            document.documentElement.dispatchEvent(new KeyboardEvent("keydown", { bubbles: true, key: action }));
        }
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        return performance.now() - start;
    }, action);
}

async function main([large, deep]) {
    const browser = await launch();
    const times = { open: [], zoom: [], search: [], "first reverse": [], "open, 100,000 deep": [] };
    for (let run = 0; run < RUNS; run++) {
        let page = await open(browser, large);
        times.open.push(await timeUntilPainted(page));
        for (const action of ["zoom", "search"]) {
            times[action].push(await timeUntilPainted(page, action));
            await timeUntilPainted(page, "Escape");
        }
        times["first reverse"].push(await timeUntilPainted(page, "r"));
        await page.context().close();
        page = await open(browser, deep);
        times["open, 100,000 deep"].push(await timeUntilPainted(page));
        await page.context().close();
    }
    for (const [name, values] of Object.entries(times)) {
        console.log(
            `${values
                .sort((a, b) => a - b)
                [RUNS >> 1].toFixed(0)
                .padStart(8)} ms  ${name}`,
        );
    }
    await browser.close();
}

main(process.argv.slice(2));
