// The viewer on diffs whose noise is known.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const GREY = "#dddddd";
// `wild` changes more than `slow`, but no more than it does from run to run.
const EQUAL = `# unit: ms
# period: 1 1
# runs: 4 4
main;io;tiny 41 30 20 30 42 30 41 31
main;io;wild 1000 3000 500 2000 3500 900 2500 1200
`;
const PLANTED = `${EQUAL}main;io;slow 100 104 96 100 200 204 196 200\n`;
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "noise-"));
const file = path.join(directory, "graph.svg");
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

async function withPage(input, args, fragment, body) {
    execFileSync("flamesvg", ["-q", ...args, "-o", file], { input });
    const page = await open(browser, file, { fragment });
    await body(page);
    assert.deepEqual(page.problems, []);
    await page.context().close();
}

function frames(page) {
    return page.$$eval(".viewer .frames g:has(> title)", (all) =>
        all.map((g) => ({ title: g.firstChild.textContent, fill: g.querySelector("rect").getAttribute("fill") })),
    );
}

const nameOf = ({ title }) => title.split(" ")[0];

async function coloured(page) {
    const all = await frames(page);
    assert.ok(all.length > 1);
    return all
        .filter(({ fill }) => fill !== GREY)
        .map(nameOf)
        .sort()
        .join(" ");
}

for (const [name, input, args, fragment, expected] of [
    ["equal runs are all grey", EQUAL, [], "", ""],
    ["a planted change is the only colour", PLANTED, [], "", "slow"],
    ["so it is in a zoom", PLANTED, [], "#zoom=0.2", "slow"],
    ["so it is by self", PLANTED, ["--diff-color", "self"], "", "slow"],
    ["so it is in a chart", PLANTED, ["--flamechart"], "", "slow"],
    ["so it is in a sandwich", PLANTED, [], "#sandwich=io", "slow"],
    ["reversed, its callers have it too", PLANTED, ["--reverse"], "", "io main slow"],
    ["hiding it moves it to its caller", PLANTED, ["--diff-color", "self"], "#hide=slow", "io"],
    ["dropping the noise shows it in its callers", PLANTED, [], "#drop=wild", "all io main slow"],
    ["--noise overrides", PLANTED, ["--noise", "1"], "", "all io main slow wild"],
]) {
    test(name, () => withPage(input, args, fragment, async (page) => assert.equal(await coloured(page), expected)));
}

test("the tooltip, the status line and the table give the interval", () =>
    withPage(PLANTED, [], "#table=self&pick=slow", async (page) => {
        const interval = /95% interval \+83\.0 ms to \+117 ms, significant/;
        assert.match((await frames(page)).find((frame) => nameOf(frame) === "slow").title, interval);
        assert.match(await page.locator(".figures").textContent(), interval);
        const cell = page.locator(".ranking td.significant");
        assert.equal(await cell.count(), 2);
        assert.match(await cell.first().getAttribute("title"), interval);
        assert.equal(await cell.first().locator("small").textContent(), "+5.70% \u00b10.97%");
        assert.match(await page.locator(".legend-notes").textContent(), /^Grey is within noise[^.]*\.$/);
    }));

test("one scaled run a side has its notes, and the true totals", () =>
    withPage("# unit: ms\n# period: 1.6 1\n# scaled: 1.58445441\na 1060 1060\n", [], "", async (page) => {
        assert.match(await page.locator(".legend-notes").textContent(), /not covered\. Shares are compared/);
        assert.match(await page.locator(".viewer header").textContent(), /669 ms \u2192 1\.06 s \(\+391 ms/);
    }));

// Thirty functions whose changes run from none to large, so that some lie near the level.
function graded(header, runsBefore, runsAfter) {
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const stacks = Array.from({ length: 30 }, (_, i) => {
        const run = (mean) => Math.round(mean * (1 + (i % 3) * 0.15 * (random() - 0.5)));
        const side = (count, mean) => Array.from({ length: count }, () => run(mean)).join(" ");
        return `main;g${i % 4};f${i} ${side(runsBefore, 400)} ${side(runsAfter, 400 + 9 * i)}\n`;
    });
    return `${header}\n${stacks.join("")}`;
}

function verdictIn(title) {
    const [, low, high, word] = title.match(/95% interval (\S+) to (\S+), (significant|within noise)/);
    const [from, to] = [low, high].map((text) => Number(text.replaceAll(",", "")));
    return { from, to, word };
}

for (const [header, runsBefore, runsAfter] of [
    ["# period: 1 2", 1, 1],
    ["# runs: 3 5", 3, 5],
    ["# period: 2 1\n# runs: 1 4", 1, 4],
    ["# period: 1 1\n# runs: 2 2", 2, 2],
]) {
    test(`the viewer agrees with the static picture under ${JSON.stringify(header)}`, () =>
        withPage(graded(header, runsBefore, runsAfter), [], "", async (page) => {
            const drawn = [...fs.readFileSync(file, "utf8").matchAll(/^<g><title>(\S+) (.*?)<\/title>/gm)];
            const expected = new Map(drawn.map(([, name, title]) => [name, verdictIn(title)]));
            const all = await frames(page);
            assert.equal(all.length, expected.size);
            assert.equal(new Set([...expected.values()].map(({ word }) => word)).size, 2);
            for (const frame of all) {
                const [ours, theirs] = [verdictIn(frame.title), expected.get(nameOf(frame))];
                const rounding = Math.max(0.006 * (theirs.to - theirs.from), 0.01);
                assert.equal(ours.word, theirs.word, frame.title);
                assert.ok(Math.abs(ours.from - theirs.from) <= rounding, frame.title);
                assert.ok(Math.abs(ours.to - theirs.to) <= rounding, frame.title);
            }
        }));
}
