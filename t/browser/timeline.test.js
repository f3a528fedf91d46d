// The viewer's timeline, in a browser. Each test draws its own recording with the flamesvg on PATH.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const MS = 1e6;
const ORIGIN = 5000 * MS;

// A sample of 10 ms for every 10 ms from one time to another, which is left out.
function running(stack, tid, from, to) {
    const lines = [];
    for (let time = from; time < to; time += 10)
        lines.push(`${stack}\ttime=${ORIGIN + time * MS} pid=7 tid=${tid} comm=job${tid} weight=${10 * MS}\n`);
    return lines.join("");
}

function sleeping(stack, tid, from, to) {
    const length = (to - from) * MS;
    return `${stack}\ttime=${ORIGIN + from * MS} pid=7 tid=${tid} comm=job${tid} duration=${length} weight=${length}\n`;
}

// Ten seconds. One thread serves but for a pause from 2 s to 4 s; another collects from 6 s to 7 s.
const SERVER = `# unit: ns\n${[
    running("main;serve;parse", 1, 0, 2000),
    running("main;serve;reply", 1, 4000, 10010),
    running("main;collect;sweep", 2, 6000, 7000),
].join("")}`;
const SLEEPS = `# unit: ns\n${sleeping("main;nap", 1, 0, 1000)}${sleeping("main;stall", 1, 2000, 5000)}`;
// The first tenth of every second, for ten seconds.
const TICKING = `# unit: ns\n${Array.from({ length: 10 }, (_, i) => running("main;tick", 1, 1000 * i, 1000 * i + 100)).join("")}`;
const CROWD = `# unit: ns\n${Array.from({ length: 600 }, (_, i) => sleeping(`main;wait${i}`, i + 1, i, 1200)).join("")}`;

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "timeline-"));
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function timelineTest(name, events, { args = [], ...options }, body) {
    test(name, async () => {
        const file = path.join(directory, "graph.svg");
        execFileSync("flamesvg", ["-q", ...args, "-o", file], { input: events });
        const page = await open(browser, file, options);
        await body(page);
        assert.deepEqual(page.problems, []);
        await page.context().close();
    });
}

const text = (page, selector) => page.textContent(selector);
const address = (page) => page.evaluate(() => location.hash);
const titles = (page, pane = "Flame graph") => page.locator(`[aria-label="${pane}"] .frames title`).allTextContents();
const titleOf = async (page, name, pane) => (await titles(page, pane)).find((title) => title.startsWith(`${name} (`));

async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
}

async function goTo(page, fragment) {
    await page.evaluate((fragment) => {
        location.hash = fragment;
        return new Promise((resolve) => addEventListener("hashchange", () => resolve()));
    }, fragment);
}

// Places are shares of the canvas's width and height.
async function drag(page, picture, [fromX, fromY], [toX, toY]) {
    const { x, y, width, height } = await page.locator(`${picture} canvas`).boundingBox();
    await page.mouse.move(x + fromX * width, y + fromY * height);
    await page.mouse.down();
    await page.mouse.move(x + toX * width, y + toY * height, { steps: 3 });
    await page.mouse.up();
}

async function clickFrame(page, name, button) {
    const group = page.locator(".frames g", { hasText: `${name} (` }).first();
    const { x, y } = await group.boundingBox();
    await page.mouse.click(x + 5, y + 5, { button });
}

// The name of the colour at each place on a canvas, or "-" for none.
function colorsAt(page, picture, places) {
    const read = (canvas, places) => {
        const style = getComputedStyle(canvas);
        // Chromium warns if the viewer's own canvas is read again and again.
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
        copy.drawImage(canvas, 0, 0);
        const names = places.map(([x, y]) => {
            const [red, green, blue] = copy.getImageData(x * canvas.width, y * canvas.height, 1, 1).data;
            const color = `#${((red << 16) | (green << 8) | blue).toString(16)}`;
            const kinds = ["other", "active", "matched", "picked", "heat"];
            return kinds.find((kind) => style.getPropertyValue(`--${kind}`) === color) ?? "-";
        });
        return names.join(" ");
    };
    return page.$eval(`${picture} canvas`, read, places);
}

// Along the foot of the strip, in the middle of each of ten seconds.
function stripColors(page) {
    const places = Array.from({ length: 10 }, (_, second) => [(second + 0.5) / 10, 0.95]);
    return colorsAt(page, ".strip", places);
}

timelineTest(
    "folded stacks have no timeline, and ignore a range",
    "a;b 5\n",
    { fragment: "#time=1,2" },
    async (page) => {
        await press(page, "l", ".", "x");
        assert.equal(await page.locator(".timeline").count(), 0);
        assert.equal(await text(page, ".summary"), "5 in all");
        assert.equal(await address(page), "#time=1,2");
    },
);

timelineTest("the strip shows real time, with its gaps and a ruler", SERVER, {}, async (page) => {
    assert.equal(await stripColors(page), "active active - - active active active active active active");
    assert.equal(
        await colorsAt(page, ".strip", [
            [0.55, 0.2],
            [0.65, 0.2],
        ]),
        "- active",
    );
    const canvas = await page.locator(".strip canvas").boundingBox();
    const tick = await page.locator(".strip .ticks span", { hasText: "6 s" }).boundingBox();
    assert.ok(Math.abs(tick.x - canvas.x - 0.6 * canvas.width) < 1);
});

// The strip is then 1,000 pixels wide. Firefox points only at whole pixels.
const ROUND_STRIP = { viewport: { width: 1024, height: 720 } };

timelineTest("a drag selects a range, as one step, and its ends can be moved", SERVER, ROUND_STRIP, async (page) => {
    await drag(page, ".strip", [0.35, 0.5], [0.1, 0.5]);
    assert.equal(await address(page), "#time=1,3.5");
    assert.equal(await text(page, ".extent"), "1 s to 3.5 s (2.50 s) · 2 threads");
    assert.equal(await text(page, ".summary"), "1.00 s selected");
    await drag(page, ".strip", [0.35, 0.5], [0.45, 0.5]);
    assert.equal(await address(page), "#time=1,4.5");
    await press(page, "u", "u");
    assert.equal(await text(page, ".summary"), "9.01 s in all");
});

timelineTest(
    "graph, search, table and sandwich follow the range",
    SERVER,
    { fragment: "#time=6.5,8.49" },
    async (page) => {
        assert.equal(await titleOf(page, "sweep"), "sweep (500,000,000 ns, 20.00%)");
        assert.equal(await titleOf(page, "parse"), undefined);
        await goTo(page, "#time=6.5,8.49&search=collect&table=self&sandwich=reply");
        assert.equal(await text(page, ".result"), "Matched: 20.00% · 500 ms");
        await goTo(page, "#time=6.5,8.49&table=self&sandwich=reply");
        assert.deepEqual((await page.locator("tbody td:nth-child(2) span").allTextContents()).slice(0, 2), [
            "2.00 s",
            "500 ms",
        ]);
        assert.equal(await titleOf(page, "serve", "Callers"), "serve (2,000,000,000 ns, 80.00%)");
        await goTo(page, "#time=2.5,3");
        assert.equal(await text(page, ".figures"), "The selected time and threads have no samples to show.");
        await goTo(page, "#time=9,");
        assert.equal(await text(page, ".summary"), "1.01 s selected");
    },
);

timelineTest("sleeps are clipped to the range", SLEEPS, { fragment: "#time=0.75,2.75" }, async (page) => {
    assert.equal(await titleOf(page, "nap"), "nap (250,000,000 ns, 25.00%)");
    assert.equal(await titleOf(page, "stall"), "stall (750,000,000 ns, 75.00%)");
    assert.equal(await stripColors(page), "active active - - active active active active active active");
    await goTo(page, "#time=3,3.000123");
    assert.deepEqual(
        await titles(page),
        ["all", "main", "stall"].map((name) => `${name} (123,000 ns, 100.00%)`),
    );
});

timelineTest("the zoom and the selected frame outlast a new range", SERVER, {}, async (page) => {
    await clickFrame(page, "serve", "left");
    await drag(page, ".strip", [0.6, 0.5], [0.8, 0.5]);
    assert.equal(await titleOf(page, "collect"), undefined);
    assert.equal(await text(page, ".name"), "Function: serve");
    assert.match(await text(page, ".figures"), /^Total 2.01 s/);
});

timelineTest("a frame or a search lights up when it ran, outside the range too", SERVER, {}, async (page) => {
    await goTo(page, "#time=0,1");
    await clickFrame(page, "serve", "right");
    assert.equal(await stripColors(page), "picked picked - - picked picked picked picked picked picked");
    await goTo(page, "#reverse=1");
    await clickFrame(page, "parse", "right");
    await page.fill("input", "sweep");
    assert.equal(await stripColors(page), "picked picked - - active active matched active active active");
    await goTo(page, "#drop=reply");
    assert.equal(await stripColors(page), "active active - - - - active - - -");
});

timelineTest("a picked function lights up when it ran", SERVER, { fragment: "#pick=sweep" }, async (page) => {
    assert.equal(await stripColors(page), "active active - - active active picked active active active");
    assert.equal(await text(page, ".swatches"), "sweep");
});

timelineTest("lanes select threads", SERVER, {}, async (page) => {
    await page.click("button:text-is('Threads')");
    assert.deepEqual(await page.locator(".lanes button").allTextContents(), ["job1 1", "job2 2"]);
    assert.equal(
        await colorsAt(page, ".lanes", [
            [0.1, 0.4],
            [0.1, 0.9],
            [0.65, 0.9],
        ]),
        "active - active",
    );
    await page.click(".lanes button:has-text('job2')");
    assert.equal(await address(page), "#threads=1&timeline=lanes");
    assert.equal(await titleOf(page, "sweep"), "sweep (1,000,000,000 ns, 100.00%)");
    assert.equal(await stripColors(page), "other other - - other other active other other other");
    await drag(page, ".lanes", [0.5, 0.7], [0.65, 0.7]);
    assert.equal(await text(page, ".summary"), "510 ms selected");
    await page.click("text=Show all");
    assert.equal(await address(page), "#timeline=lanes");
});

timelineTest("the last of hundreds of lanes can be reached", CROWD, { fragment: "#timeline=lanes" }, async (page) => {
    await page.click(".lanes button:has-text('job600')");
    assert.equal(await titleOf(page, "wait599"), "wait599 (601,000,000 ns, 100.00%)");
    assert.equal(
        await colorsAt(page, ".lanes", [
            [0.45, 0.96],
            [0.55, 0.96],
        ]),
        "- active",
    );
    await page.click(".lanes button:has-text('job591')", { modifiers: ["Shift"] });
    assert.equal(await address(page), "#threads=590-599&timeline=lanes");
    assert.ok((await page.locator(".timeline").boundingBox()).height < 360);
});

timelineTest("the heat map lines up what recurs each second", TICKING, { fragment: "#timeline=heat" }, async (page) => {
    const places = [0.05, 0.45, 0.85].flatMap((x) => [
        [x, 0.95],
        [x, 0.5],
    ]);
    assert.equal(await colorsAt(page, ".heat", places), "heat - heat - heat -");
    await drag(page, ".heat", [0.25, 0.49], [0.35, 0.81]);
    assert.equal(await address(page), "#time=2.5,3.2&timeline=heat");
    assert.equal(await text(page, ".summary"), "100 ms selected");
    await press(page, "ArrowRight", "Shift+ArrowUp");
    assert.equal(await address(page), "#time=3.5,4.22&timeline=heat");
});

timelineTest("the keyboard selects ranges and threads", SERVER, {}, async (page) => {
    await press(page, ".", ".", ".", ">");
    assert.equal(await address(page), "#time=0.75,1.75");
    await press(page, "l", "ArrowRight", "Shift+ArrowRight", "ArrowDown", "Space");
    assert.equal(await address(page), "#time=0.85,1.95&threads=1&timeline=lanes");
    await press(page, "Shift+ArrowUp", "l");
    assert.equal(await address(page), "#time=0.85,1.95&threads=0-1");
    await press(page, "Escape");
    assert.equal(await address(page), "");
});

timelineTest("one click compares a range with the rest", SLEEPS, { fragment: "#time=0,1" }, async (page) => {
    await page.click("text=Compare with the rest");
    assert.equal(await titleOf(page, "nap"), "nap (1,000,000,000 ns, 100.00%; before 0, +1.00 s, new)");
    assert.equal(await titleOf(page, "stall"), "stall (0 ns, 0.00%; before 750,000,000, -750 ms, gone)");
    assert.match(
        await text(page, ".scaling"),
        /rest of the recording, scaled by 0.25 to the selection's length of time/,
    );
    await page.click("text=Equal totals");
    assert.match(await titleOf(page, "stall"), /before 1,000,000,000,/);
    assert.match(await text(page, ".scaling"), /scaled by 0.333 to the selection's total/);
    await goTo(page, "#time=0,5&compare=1");
    assert.match(await text(page, ".scaling"), /nothing to compare/);
});

timelineTest("threads are compared with the others", SERVER, { fragment: "#threads=1&compare=1" }, async (page) => {
    assert.match(await titleOf(page, "serve"), /before 1,000,000,000,/);
    assert.match(await text(page, ".scaling"), /the other threads, scaled by 0.125/);
    await goTo(page, "#threads=0&time=1,3&compare=1&table=self");
    assert.match(await titleOf(page, "parse"), /^parse \(1,000,000,000 ns, 100.00%; before 250,000,000,/);
    assert.equal(await titleOf(page, "sweep"), undefined);
    assert.equal(await text(page, "th[aria-sort] button"), "Δ Self");
});

timelineTest("a flame chart is compared as a graph", SLEEPS, { args: ["--flamechart"] }, async (page) => {
    await drag(page, ".strip", [0.6, 0.5], [0.8, 0.5]);
    await press(page, "x");
    assert.equal(
        await titleOf(page, "stall"),
        "stall (1,000,000,000 ns, 100.00%; before 500,000,000, +500 ms, +100.00%)",
    );
});

timelineTest("a single sample has a timeline too", `# unit: ns\n${running("a", 1, 0, 10)}`, {}, async (page) => {
    await press(page, "m", ".", "x", "l", "Space");
    assert.equal(await titleOf(page, "a"), "a (10,000,000 ns, 100.00%; before 0, +10.0 ms, new)");
});
