// The viewer's flame chart, in Chromium. Each test draws its own with the flamesvg on PATH.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const MS = 1e6;
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "chart-"));
let browser;

// An event, with its times in ms.
function event(stack, tid, time, weight, duration) {
    const lasts = duration === undefined ? "" : ` duration=${duration * MS}`;
    return `${stack}\tevent=e time=${(1000 + time) * MS} tid=${tid} comm=t weight=${weight * MS}${lasts}\n`;
}

const FOLDED = "m;b 10\nm;a 20\nm;b;c 30\nm;d 40\n";
// The first thread idles from 32 to 80 ms, and the second runs meanwhile.
const TIMED = [
    "# unit: ns\n",
    event("main;parse", 1, 0, 10),
    event("main;parse", 1, 12, 10),
    event("main;emit", 1, 22, 10),
    event("loop;poll", 2, 40, 20),
    event("main;parse", 1, 80, 20),
].join("");

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function chartTest(name, input, fragment, body) {
    test(name, async () => {
        const file = path.join(directory, "chart.svg");
        execFileSync("flamesvg", ["-q", "--flamechart", "-o", file], { input });
        const page = await open(browser, file, { fragment });
        page.setDefaultTimeout(10000);
        await body(page);
        assert.deepEqual(page.problems, []);
        await page.context().close();
    });
}

// The drawn frames from left to right, each with its name, title, tooltip and place on the screen.
async function frames(page, name) {
    const all = await page.$$eval('[aria-label="Flame graph"] .frames g', (groups) =>
        groups.map((group) => {
            const [title, rect] = [group.querySelector("title").textContent, group.querySelector("rect")];
            const place = rect.getBoundingClientRect().toJSON();
            return { name: title.replace(/ \([^(]*$/, ""), title, tooltip: rect.textContent, ...place };
        }),
    );
    return all.filter((each) => !name || each.name === name).sort((a, b) => a.x - b.x);
}

const stretches = async (page, name) => (await frames(page, name)).map((each) => each.tooltip.split("\n")[1]);
const address = (page, key) => page.evaluate((key) => new URLSearchParams(location.hash.slice(1)).get(key), key);
const range = async (page, key) => (await address(page, key)).split(",").map(Number);
const near = (got, wanted, margin) => assert.ok(Math.abs(got - wanted) <= margin, `${got} is not ${wanted}`);

async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
}

async function click(page, name, button = "left") {
    const [{ x, y, width }] = await frames(page, name);
    await page.mouse.click(x + width / 2, y + 5, { button });
}

chartTest("samples lie at their times, join across small gaps, and leave idle time empty", TIMED, "", async (page) => {
    assert.deepEqual(await stretches(page, "parse"), ["0 ms to 22 ms (22 ms)", "80 ms to 100 ms (20 ms)"]);
    assert.deepEqual(await stretches(page, "main"), ["0 ms to 32 ms (32 ms)", "80 ms to 100 ms (20 ms)"]);
    const [poll] = await frames(page, "poll");
    near(poll.x, (await page.locator(".ruler .ticks span", { hasText: /^40 ms$/ }).boundingBox()).x, 1);
    assert.match(await page.textContent(".ruler"), /Time from the first sample · 2 threads/);
    await page.mouse.move(poll.x + 5, poll.y + 5);
    assert.match(await page.textContent(".figures"), /^From 40 ms to 60 ms \(20 ms\) Total 20.0 ms 28.57%/);
});

chartTest("each thread has a labelled band, and the address chooses among them", TIMED, "", async (page) => {
    const heights = [];
    for (const name of ["t 1", "main", "parse", "t 2", "loop", "poll"]) heights.push((await frames(page, name))[0].y);
    assert.ok(heights.every((y, i) => i === 0 || y < heights[i - 1]));
    await press(page, "i");
    assert.ok((await frames(page, "t 1"))[0].y < (await frames(page, "t 2"))[0].y);
    await page.evaluate(() => (location.hash = "threads=1"));
    await page.waitForFunction(() => document.querySelectorAll(".frames .band").length === 1);
    assert.deepEqual(await stretches(page, "poll"), ["40 ms to 60 ms (20 ms)"]);
});

const SPANS = [
    "# unit: ns\n",
    event("task", 1, 0, 0, 10),
    event("task;a", 1, 0, 4, 4),
    event("task;b", 1, 1, 2, 2),
    event("task;a;x", 1, 2, 1, 1),
    event("task;a", 1, 5, 5, 5),
].join("");

chartTest("a frame is the union of its spans, even where they overlap", SPANS, "", async (page) => {
    assert.deepEqual(await stretches(page, "task"), ["0 ms to 10 ms (10 ms)"]);
    assert.deepEqual(await stretches(page, "a"), ["0 ms to 4 ms (4 ms)", "5 ms to 10 ms (5 ms)"]);
    assert.deepEqual(await stretches(page, "x"), ["2 ms to 3 ms (1 ms)"]);
});

const COUNTED = `# unit: bytes\n${[0, 2, 4, 6, 50].map((time) => event("f", 1, time, 7)).join("")}`;

chartTest("a weight that is no time lasts for the thread's median interval", COUNTED, "", async (page) => {
    assert.deepEqual(await stretches(page, "f"), ["0 ms to 8 ms (8 ms)", "50 ms to 52 ms (2 ms)"]);
});

chartTest("a click zooms to a frame's time, without the sample that follows", TIMED, "#table=self", async (page) => {
    await click(page, "parse");
    assert.equal(await address(page, "time"), "0,0.021999999");
    assert.deepEqual(await page.locator("aside td button").allTextContents(), ["parse", "main"]);
    assert.equal((await frames(page, "parse"))[0].width, (await frames(page, "t 1"))[0].width);
    await press(page, "Escape");
    assert.equal(await address(page, "time"), null);
});

chartTest("the wheel zooms at the pointer, a drag pans, and each is one step", TIMED, "", async (page) => {
    const [poll] = await frames(page, "poll");
    const x = Math.round(poll.x);
    await page.mouse.move(x, poll.y + 5);
    await page.mouse.wheel(0, -300);
    await page.waitForFunction(() => location.hash.includes("time="));
    const [zoomed] = await frames(page, "poll");
    near(zoomed.x, poll.x, 1);
    near(zoomed.width, 2 * poll.width, 2);
    await page.mouse.down();
    await page.mouse.move(x - Math.round(zoomed.width / 2), poll.y + 5, { steps: 4 });
    await page.mouse.up();
    const [from, to] = await range(page, "time");
    near(from, 0.03, 1e-4);
    near(to, 0.08, 1e-4);
    await press(page, "u");
    near((await range(page, "time"))[0], 0.02, 1e-4);
});

chartTest("without times the axis is weight, and keys zoom and pan within it", FOLDED, "", async (page) => {
    assert.match(await page.textContent(".ruler"), /Weight in input order, not time/);
    assert.deepEqual(await stretches(page, "b"), ["0 to 10", "30 to 60"]);
    await press(page, "+");
    assert.deepEqual(await range(page, "span"), [25, 75]);
    await press(page, "]", "]", "]");
    assert.deepEqual(await range(page, "span"), [50, 100]);
    await press(page, "[");
    assert.deepEqual(await range(page, "span"), [37.5, 87.5]);
    await press(page, "-");
    assert.equal(await address(page, "span"), null);
});

const titles = async (page, name) => (await frames(page, name)).map((each) => each.title);

chartTest("reverse merges the visible weight", FOLDED, "#span=5,40", async (page) => {
    await press(page, "r");
    assert.deepEqual(await titles(page, "all"), ["all (35 samples, 35.00%)"]);
    assert.deepEqual(await titles(page, "c"), ["c (10 samples, 10.00%)"]);
    assert.match(await page.textContent(".chips"), /5 to 40/);
    assert.ok(await page.isHidden(".ruler"));
    await press(page, "r");
    assert.deepEqual(await stretches(page, "d"), []);
    assert.deepEqual(await stretches(page, "a"), ["10 to 30"]);
});

chartTest("reverse merges the visible time", TIMED, "#time=0.01,0.1&reverse=1", async (page) => {
    assert.deepEqual(await titles(page, "parse"), ["parse (30,000,000 ns, 50.00%)"]);
});

chartTest("hide and drop leave the other frames in their places", TIMED, "", async (page) => {
    await click(page, "emit", "right");
    await press(page, "d");
    assert.deepEqual(await stretches(page, "main"), ["0 ms to 22 ms (22 ms)", "80 ms to 100 ms (20 ms)"]);
    await click(page, "loop", "right");
    await press(page, "h");
    assert.deepEqual(await stretches(page, "loop"), []);
    assert.deepEqual(await stretches(page, "poll"), ["40 ms to 60 ms (20 ms)"]);
});

chartTest("arrows reach every band, and the next match may lie out of sight", TIMED, "#time=0,0.03", async (page) => {
    await press(page, "ArrowUp", "ArrowRight");
    assert.equal(await page.textContent(".name"), "Thread: t 2");
    await press(page, "ArrowDown", "ArrowLeft", "ArrowUp", "ArrowUp", "ArrowRight");
    assert.equal(await page.textContent(".name"), "Function: emit");
    await page.fill("input", "poll");
    await press(page, "Enter");
    assert.equal(await page.textContent(".name"), "Function: poll");
    assert.deepEqual(await stretches(page, "poll"), ["40 ms to 60 ms (20 ms)"]);
});

const MANY = Array.from({ length: 20000 }, (_, i) => event(`main;${i === 12345 ? "rare" : `f${i % 2}`}`, 1, i, 1));

chartTest(
    "narrow frames are no elements, but a search finds them",
    `# unit: ns\n${MANY.join("")}`,
    "",
    async (page) => {
        assert.equal((await frames(page)).length, 2);
        await page.fill("input", "rare");
        await press(page, "Enter");
        assert.deepEqual(await stretches(page, "rare"), ["12.345 s to 12.346 s (1 ms)"]);
    },
);
