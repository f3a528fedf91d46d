// Times the viewer on a large graph, a deep one, a deep chart, and one of a million samples with times.
// usage: node viewer.js LARGE.svg DEEP.svg CHART.svg [MILLION.svg]
"use strict";
const { pathToFileURL } = require("node:url");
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

// Drags over a part of the timeline, and times the last move until the graph has been painted.
async function timeNewRange(page, from, to) {
    const { x, y, width, height } = await page.locator(".strip canvas").boundingBox();
    await page.mouse.move(x + from * width, y + height / 2);
    await page.mouse.down();
    const time = await page.evaluate(
        async (clientX) => {
            const before = document.querySelector(".summary").textContent;
            const start = performance.now();
            document.querySelector(".strip .track").dispatchEvent(new PointerEvent("pointermove", { clientX }));
            await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
            if (document.querySelector(".summary").textContent === before) throw new Error("no range was selected");
            return performance.now() - start;
        },
        x + to * width,
    );
    await page.mouse.up();
    return time;
}

async function timeTimeline(browser, million) {
    const [opens, narrow, wide] = [[], [], []];
    for (let run = 0; run < RUNS; run++) {
        const page = await open(browser, million);
        opens.push(await timeUntilPainted(page));
        narrow.push(await timeNewRange(page, 0.4, 0.5));
        wide.push(await timeNewRange(page, 0.05, 0.95));
        await page.context().close();
    }
    return {
        "open, a million samples": opens,
        "new range, a tenth of their time": narrow,
        "new range, nine tenths of it": wide,
    };
}

// Runs in the page, before anything else does.
function watchForFrames() {
    window.firstDrawn = new Promise((resolve) => {
        const look = () =>
            document.querySelector(".frames g") ? resolve(performance.now()) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    });
}

// The viewer shows its first picture while the browser is still parsing the static frames.
async function timeOpening(browser, file, label) {
    const [drawn, loaded] = [[], []];
    for (let run = 0; run < RUNS; run++) {
        const page = await browser.newPage();
        await page.addInitScript(watchForFrames);
        await page.goto(pathToFileURL(file).href);
        drawn.push(await page.evaluate(() => window.firstDrawn));
        loaded.push(await timeUntilPainted(page));
        await page.close();
    }
    return { [`first picture, ${label}`]: drawn, [`open, ${label}`]: loaded };
}

async function main([large, deep, chart, million]) {
    const browser = await launch();
    const times = { zoom: [], search: [], "first reverse": [], "open, 100,000 deep": [] };
    for (let run = 0; run < RUNS; run++) {
        let page = await open(browser, large);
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
    Object.assign(times, await timeOpening(browser, large, "300,000 stacks"));
    Object.assign(times, await timeOpening(browser, chart, "a chart of 8,000 deep samples"));
    if (million) Object.assign(times, await timeTimeline(browser, million));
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
