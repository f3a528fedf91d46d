// The viewer's source panel. Each test draws its own recording with the flamesvg on PATH.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "source-"));
const MARKUP = "]]></script><img src=x onerror=alert(1)>";
const numbered = Array.from({ length: 30 }, (_, i) => `code ${i + 1}\n`).join("");
fs.writeFileSync(path.join(directory, "app.c"), numbered);
const odd = `${MARKUP}\n\ta\x1b\0\xff\xe2\x80\xaeb\r\nx${"\xc3\xa9".repeat(500)}\n`;
fs.writeFileSync(path.join(directory, "odd.c"), odd, "latin1");

const TIMED = `main;load;parse\ttime=0 tid=1 weight=1 at_file=app.c at_line=5
main;serve;parse\ttime=1000000000 tid=2 weight=2 at_file=app.c at_line=5
main;serve;parse\ttime=2000000000 tid=1 weight=4 at_file=app.c at_line=20
main;serve\ttime=3000000000 tid=1 weight=8 at_file=app.c at_line=30
main;odd\ttime=4000000000 tid=1 weight=5 at_file=odd.c at_line=2
main;lost\ttime=5000000000 tid=1 weight=3 at_file=gone.c at_line=7
main;lost\ttime=6000000000 tid=1 weight=1
main;nap\ttime=7000000000 duration=1000000000 tid=1 weight=10 at_file=app.c at_line=1
`;
const UNTIMED = TIMED.replace(/time=\d+ /g, "");

let browser;
before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function sourceTest(name, events, args, body) {
    test(name, async () => {
        execFileSync("flamesvg", ["-q", ...args, "-o", "graph.svg"], { input: events, cwd: directory });
        const page = await open(browser, path.join(directory, "graph.svg"));
        await body(page);
        assert.deepEqual(page.problems, []);
        await page.context().close();
    });
}

async function go(page, fragment) {
    await page.evaluate((hash) => {
        const changed = new Promise((resolve) => addEventListener("hashchange", () => resolve(0), { once: true }));
        location.hash = hash;
        return changed;
    }, fragment);
}

const texts = (page, selector) => page.$$eval(`.source ${selector}`, (all) => all.map((each) => each.textContent));
// Each line with weight, as "weight|share|number|text".
const hotLines = (page) =>
    page.$$eval(".source .hot", (lines) => lines.map((line) => [...line.children].map((c) => c.textContent).join("|")));
const PARSE = ["3|42.86%|5|code 5", "4|57.14%|20|code 20"];

async function selectFrame(page, name) {
    const { x, y } = await page.evaluate((label) => {
        const text = [...document.querySelectorAll(".frames text")].find((each) => each.textContent === label);
        return text.getBoundingClientRect().toJSON();
    }, name);
    await page.mouse.click(x + 3, y + 5, { button: "right" });
}

sourceTest("a frame shows the lines of its function, with their context", TIMED, ["--source"], async (page) => {
    assert.match((await texts(page, "p"))[0], /Select a function/);
    await selectFrame(page, "parse");
    assert.deepEqual(await hotLines(page), PARSE);
    assert.equal((await texts(page, ".number")).join(" "), "2 3 4 5 6 7 8 17 18 19 20 21 22 23");
    await selectFrame(page, "main");
    assert.match((await texts(page, "p"))[0], /this one has none/);
});

sourceTest("the lines follow the range, the threads and the edits", TIMED, ["--source"], async (page) => {
    const cases = {
        "pick=parse&time=0,1.5": ["3|100.00%|5|code 5"],
        "pick=parse&threads=1": ["2|100.00%|5|code 5"],
        "pick=parse&drop=load": ["2|33.33%|5|code 5", "4|66.67%|20|code 20"],
        "pick=nap&time=7,7.5": ["5|100.00%|1|code 1"],
        "pick=serve&hide=parse": ["8|57.14%|30|code 30"],
    };
    for (const [fragment, lines] of Object.entries(cases)) {
        await go(page, fragment);
        assert.deepEqual(await hotLines(page), lines, fragment);
    }
    assert.match((await texts(page, "p"))[0], /^6.* has no line.*hidden/);
});

for (const args of [[], ["--flamechart"], ["--reverse"]]) {
    sourceTest(`events need no times: ${args}`, UNTIMED, ["--source", ...args], async (page) => {
        await go(page, "pick=parse");
        assert.deepEqual(await hotLines(page), PARSE);
        await go(page, "pick=parse&drop=serve");
        assert.deepEqual(await hotLines(page), ["1|100.00%|5|code 5"]);
    });
}

sourceTest("source stays text, and a missing file keeps its weights", TIMED, ["--source"], async (page) => {
    await go(page, "pick=odd");
    assert.deepEqual(await texts(page, "code"), [
        MARKUP,
        "\ta\ufffd\ufffd\ufffd\ufffdb",
        `x${"\xe9".repeat(119)}\u2026`,
    ]);
    assert.deepEqual(await texts(page, "code *"), []);
    await go(page, "pick=lost");
    assert.deepEqual(await hotLines(page), ["3|75.00%|7|"]);
    assert.match((await texts(page, ".path"))[0], /^gone\.c.*not found; give --source-dir/);
    assert.match((await texts(page, "p"))[0], /^1.*\(25\.00%\) has no line/);
});

sourceTest("a key closes the panel, and the address remembers", TIMED, ["--source"], async (page) => {
    await page.keyboard.press("o");
    assert.equal(await page.$eval(".source .listing", (listing) => listing.hidden), true);
    assert.match(page.url(), /source=0/);
});

sourceTest("without the flag there is no panel", TIMED, [], async (page) => {
    assert.equal(await page.$(".source"), null);
});
