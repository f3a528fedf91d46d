// How a graph opens: the viewer starts ahead of the static frames, and its short cuts are exact.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "opening-"));
const file = path.join(directory, "graph.svg");
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function draw(folded, ...args) {
    return execFileSync("flamesvg", ["-q", ...args], { input: folded, encoding: "utf8", maxBuffer: 1 << 28 });
}

async function liveTitles(svg, fragment = "") {
    fs.writeFileSync(file, svg);
    const page = await open(browser, file, { fragment });
    const titles = await page.locator(".frames g > title").allTextContents();
    assert.deepEqual(page.problems, []);
    await page.context().close();
    return titles;
}

// Every path of one to four frames out of three names, with weights that differ.
function bushyProfile() {
    const stacks = ["a", "b", "c"];
    for (let i = 0; i < 39; i++) stacks.push(...["a", "b", "c"].map((name) => `${stacks[i]};${name}`));
    return stacks.map((stack, i) => `${stack} ${10 + (i % 7)}\n`).join("");
}

test("every frame of a bushy graph weighs what its static frame does", async () => {
    const svg = draw(bushyProfile());
    const expected = [...svg.matchAll(/^<g><title>(.*?)</gm)].map((match) => match[1].replace("100%", "100.00%"));
    assert.equal(expected.length, 121);
    assert.deepEqual((await liveTitles(svg)).sort(), expected.sort());
});

test("a light stack keeps its weight beside one too heavy to add to exactly", async () => {
    const titles = await liveTitles(draw("a 1e16\nb 1001\n"), "#zoom=1.1");
    assert.ok(titles.includes("b (1,001 samples, 0.00%)"), titles.join("\n"));
});

test("the viewer opens in a browser that lacks Uint8Array.fromBase64", async () => {
    const svg = draw("a 1\n").replace("<style>", "<script>delete Uint8Array.fromBase64</script><style>");
    assert.equal((await liveTitles(svg)).length, 2);
});
