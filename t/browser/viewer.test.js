// The viewer, in a browser. Each test draws its own graph with the flamesvg on PATH.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { browserName, launch, open } = require("./browser.js");

const SMALL = "# unit: ms\nmain;a;butter 100\nmain;b;butter 200\nmain;b 50\nmain;hot;hot 650\n";
const DIFF = "main;gone 400 0\nmain;fire;left 100 300\nmain;idle 500 500\n";
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "viewer-"));
const run = (tool, args, input) => execFileSync(tool, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
const fromTests = (name) => path.join(__dirname, "..", name);
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function viewerTest(name, folded, { args = [], ...options }, body) {
    test(name, async () => {
        const file = path.join(directory, "graph.svg");
        run("flamesvg", ["-q", ...args, "-o", file], folded);
        const page = await open(browser, file, options);
        await body(page);
        assert.deepEqual(page.problems, []);
        await page.context().close();
    });
}

// The drawn frames, each with its name, title, colour and place on the screen.
function frames(page, pane = "Flame graph") {
    return page.$$eval(`[aria-label="${pane}"] .frames g`, (groups) =>
        groups.map((group) => {
            const title = group.querySelector("title").textContent;
            const rect = group.querySelector("rect");
            return {
                name: title.replace(/ \([^(]*$/, ""),
                title,
                fill: rect.getAttribute("fill"),
                ...rect.getBoundingClientRect().toJSON(),
            };
        }),
    );
}

const names = async (page, pane) =>
    (await frames(page, pane))
        .map((each) => each.name)
        .sort()
        .join(" ");
const frame = async (page, name) => (await frames(page)).find((each) => each.name === name);
const text = (page, selector) => page.textContent(selector);
const press = async (page, ...keys) => {
    for (const key of keys) await page.keyboard.press(key);
};

async function click(page, name, button = "left") {
    const { x, y, width } = await frame(page, name);
    await page.mouse.click(x + width / 2, y + 5, { button });
}

viewerTest("details give total and self, of the whole and of the zoom", SMALL, {}, async (page) => {
    await click(page, "b");
    assert.equal((await frame(page, "b")).width, (await frame(page, "all")).width);
    assert.equal(await text(page, ".name"), "Function: b");
    assert.equal(
        await text(page, ".figures"),
        "Total 250 ms 25.00% of all · 100.00% of zoom Self 50.0 ms 5.00% of all · 20.00% of zoom",
    );
    await press(page, "Escape");
    assert.equal(await names(page), "a all b butter butter hot hot main");
});

viewerTest("reverse, icicle and heaviest first act at once", SMALL, {}, async (page) => {
    await page.click("text=Heaviest first");
    assert.equal((await frame(page, "hot")).x, (await frame(page, "all")).x);
    assert.ok((await frame(page, "all")).y > (await frame(page, "main")).y);
    await press(page, "i", "r");
    assert.ok((await frame(page, "all")).y < (await frame(page, "main")).y);
    const titles = [...run("flamesvg", ["--static", "--reverse"], SMALL).matchAll(/<title>(.*?)</g)].map(
        (match) => match[1],
    );
    assert.deepEqual((await frames(page)).map((each) => each.title.replace("100.00%", "100%")).sort(), titles.sort());
    assert.equal(new URL(page.url()).hash, "#reverse=1&icicle=1&heaviest=1");
});

viewerTest("a graph drawn with --reverse can be turned back", SMALL, { args: ["--reverse"] }, async (page) => {
    assert.equal((await frame(page, "butter")).title, "butter (300 ms, 30.00%)");
    await press(page, "r");
    assert.equal((await frame(page, "main")).title, "main (1,000 ms, 100.00%)");
});

viewerTest(
    "search counts undrawn frames, and n reaches them",
    fs.readFileSync(fromTests("cases/svg-pruned-search.in")),
    {},
    async (page) => {
        await press(page, "Control+f");
        await page.keyboard.type("grab");
        assert.equal(await text(page, ".result"), "Matched: 10.00% · 100,000");
        assert.equal(await frame(page, "grab"), undefined);
        await press(page, "Enter");
        assert.match(await names(page), /grab kiln s0000$/);
        await press(page, "n", "n", "Shift+N");
        assert.match(await names(page), /s0001$/);
        await press(page, "Shift+N", "Shift+N");
        assert.match(await names(page), /s1999$/);
    },
);

viewerTest(
    "search counts a stack once, can ignore case, and shows a bad pattern",
    SMALL,
    { fragment: "#search=HO+T|main;" },
    async (page) => {
        assert.equal(await text(page, ".result"), "Matched: 0.00% · 0 ms");
        await press(page, "a");
        assert.equal(await text(page, ".result"), "Matched: 65.00% · 650 ms");
        assert.notEqual((await frame(page, "hot")).fill, (await frame(page, "main")).fill);
        await page.fill("input", "(");
        assert.match(await text(page, ".result"), /no valid pattern/);
    },
);

viewerTest(
    "zoom reveals frames that were too narrow",
    "big 1000000\nsmall;x 9990\nsmall;tiny 100\n",
    {},
    async (page) => {
        assert.equal(await frame(page, "tiny"), undefined);
        await click(page, "small");
        assert.equal((await frame(page, "tiny")).title, "tiny (100 samples, 0.01%)");
    },
);

viewerTest("the sandwich merges callers and callees", SMALL + "main;a;butter;melt 1000\n", {}, async (page) => {
    await click(page, "butter", "right");
    await page.click("text=Callers and callees");
    assert.deepEqual((await frames(page)).map((each) => each.title).sort(), [
        "butter (1,300 ms, 65.00%)",
        "melt (1,000 ms, 50.00%)",
    ]);
    assert.equal(await names(page, "Callers"), "a b butter main main");
    assert.equal((await frames(page, "Callers")).find((each) => each.name === "a").title, "a (1,100 ms, 55.00%)");
});

viewerTest("hide keeps the weight, drop removes it, and both can be undone", SMALL, {}, async (page) => {
    await click(page, "b", "right");
    await press(page, "h");
    assert.equal(await names(page), "a all butter butter hot hot main");
    await click(page, "hot", "right");
    await press(page, "d");
    assert.equal(await text(page, ".summary"), "350 ms left of 1.00 s");
    await page.reload();
    await page.waitForSelector(".chip");
    await press(page, "u");
    assert.equal(await text(page, ".summary"), "1.00 s in all");
    await page.click(".chip button");
    assert.equal(await names(page), "a all b butter butter hot hot main");
});

viewerTest("the back button retraces zoom and search", SMALL, {}, async (page) => {
    await click(page, "a");
    await press(page, "/", "b", "u");
    await page.goBack();
    await page.waitForFunction(() => document.querySelector("input").value === "");
    assert.equal(await names(page), "a all butter main");
    await page.goBack();
    await page.waitForFunction(() => document.querySelectorAll(".frames g").length === 8);
});

viewerTest(
    "keys move, zoom, copy and explain",
    SMALL,
    { permissions: ["clipboard-read", "clipboard-write"] },
    async (page) => {
        await press(page, "ArrowUp", "ArrowUp", "ArrowUp", "ArrowLeft", "Enter", "ArrowUp");
        assert.equal(await names(page), "all b butter main");
        for (const [key, copied] of [
            ["c", "butter"],
            ["Shift+C", "main;b;butter"],
        ]) {
            await press(page, key);
            await page.waitForSelector(`text=Copied the ${key === "c" ? "name" : "stack"}`);
            assert.equal(await page.evaluate(() => navigator.clipboard.readText()), copied);
        }
        await press(page, "?");
        assert.ok(await page.isVisible("text=Next and previous match"));
        await press(page, "Escape");
        assert.ok(await page.isHidden("text=Next and previous match"));
    },
);

const DEMO = run("stackcollapse", [fromTests("fixtures/demo.perf.txt.gz")]);

viewerTest(
    "the table's numbers are stacktop's, and a row finds its frames",
    DEMO,
    { fragment: "#table=spread" },
    async (page) => {
        const wanted = new Map(
            JSON.parse(run("stacktop", ["--json"], DEMO)).map((row) => [row.name, [row.self, row.total, row.spread]]),
        );
        const rows = await page.$$eval("tbody tr", (all) =>
            all.map((row) => [...row.cells].map((cell) => cell.title || cell.textContent)),
        );
        assert.equal(rows.length, 100);
        for (const [name, ...cells] of rows)
            assert.deepEqual(
                cells.map((cell) => Number(cell.replaceAll(",", ""))),
                wanted.get(name),
            );
        assert.equal(rows[0][0], JSON.parse(run("stacktop", ["--json", "--sort=spread"], DEMO))[0].name);
        await page.click("tbody button");
        assert.equal(await text(page, ".name b"), rows[0][0]);
        assert.ok((await text(page, ".figures")).startsWith(`Total ${rows[0][2]}`));
    },
);

viewerTest("a diff shows what vanished, in the static picture's colours", DIFF, {}, async (page) => {
    assert.equal((await frame(page, "gone")).title, "gone (0 samples, 0.00%; before 400, -400, gone)");
    const channels = /<title>fire .*?rgb\((.*?)\)/.exec(run("flamesvg", ["--static"], DIFF))[1].split(",");
    assert.equal((await frame(page, "fire")).fill, `#${Buffer.from(channels.map(Number)).toString("hex")}`);
    await press(page, "e", "t");
    assert.equal((await frame(page, "fire")).fill, (await frame(page, "idle")).fill);
    assert.equal(await text(page, "tbody tr"), "gone40040.00%00.00%-400-40.00%-400-40.00%00.00%");
    await press(page, "r");
    assert.notEqual((await frame(page, "left")).fill, (await frame(page, "idle")).fill);
});

viewerTest(
    "a flame chart keeps its order, and zooms to one stretch",
    "m;b 1\nm;a 2\nm;b;c 3\n",
    { args: ["--flamechart"] },
    async (page) => {
        const level = (await frames(page)).filter((each) => "ab".includes(each.name)).sort((a, b) => a.x - b.x);
        assert.deepEqual(
            level.map((each) => each.name),
            ["b", "a", "b"],
        );
        assert.ok(await page.isDisabled("text=Heaviest first"));
        await click(page, "c");
        assert.equal((await frame(page, "b")).title, "b (3 samples, 50.00%)");
    },
);

viewerTest(
    "a deep graph opens on its root, scrolls under fixed controls, and follows the window",
    `${"f;".repeat(5000)}top 1\n`,
    {},
    async (page) => {
        assert.ok((await frame(page, "all")).bottom < 720);
        await page.$eval('[aria-label="Flame graph"]', (pane) => (pane.scrollTop = 0));
        await page.waitForSelector(".frames >> text=/^top$/");
        assert.equal((await page.locator("header").boundingBox()).y, 0);
        await page.setViewportSize({ width: 700, height: 500 });
        await page.waitForFunction(
            () => Math.abs(document.querySelector(".frames rect").width.baseVal.value - 670) < 15,
        );
    },
);

viewerTest("the theme follows the system", SMALL, { colorScheme: "dark" }, async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    assert.equal(await background(), "rgb(23, 25, 29)");
    if (browserName === "firefox") return; // its driver cannot change the scheme of an open page
    await page.emulateMedia({ colorScheme: "light" });
    assert.equal(await background(), "rgb(255, 255, 255)");
});

viewerTest(
    "the table's columns fit long numbers",
    "m;a 12345678901\nm;b 1.999\n",
    { fragment: "#table=self" },
    async (page) => {
        const cells = await page.$$eval("tbody td span", (all) =>
            all.map((span) => [
                span.textContent,
                span.getBoundingClientRect().right <= span.parentElement.getBoundingClientRect().right,
            ]),
        );
        assert.deepEqual(cells.slice(0, 4), [
            ["12,345,678,901", true],
            ["12,345,678,901", true],
            ["0", true],
            ["2", true],
        ]);
    },
);

viewerTest("keys act on the frame that the status line names", SMALL, {}, async (page) => {
    await click(page, "a", "right");
    const { x, y } = await frame(page, "b");
    await page.mouse.move(x + 5, y + 5);
    await press(page, "d");
    assert.equal(new URL(page.url()).hash, "#drop=b");
    await click(page, "main", "right");
    await press(page, "d", "ArrowUp");
    assert.equal(await names(page), "");
});

viewerTest("arrows take the focus from a button", SMALL, {}, async (page) => {
    await page.click("text=Reverse");
    await press(page, "ArrowUp", "ArrowUp", "Enter");
    assert.match(new URL(page.url()).hash, /^#zoom=.*reverse=1$/);
});

viewerTest("each search is a step of history, and undo follows the back button", SMALL, {}, async (page) => {
    await press(page, "/", "a", "Enter", "/", "b", "Enter");
    await page.goBack();
    assert.equal(await page.$eval("input", (input) => input.value), "a");
    await press(page, "u");
    assert.equal(await page.$eval("input", (input) => input.value), "");
});

viewerTest("n finds a match among the callers", SMALL, { fragment: "#sandwich=b&search=main" }, async (page) => {
    await press(page, "n");
    assert.equal(await text(page, ".name"), "Function: main");
});

viewerTest(
    "names that look alike stay apart",
    Buffer.from("m;f_[k] 9\nm;f 5\nm;x\xe8 2\nm;x\xe9 1\n", "latin1"),
    { fragment: "#table=self" },
    async (page) => {
        await page.click("tbody tr:nth-child(2) button");
        assert.match(await text(page, ".figures"), /^Total 5 /);
        await page.click("tbody tr:nth-child(4) button");
        await press(page, "d");
        assert.equal(await text(page, ".summary"), "16 left of 17");
    },
);

const HOSTILE = `</script>]]>"'<img src=x onerror=console.log(1)>&amp#+%`;

viewerTest(
    "hostile names stay text everywhere",
    `main;${HOSTILE} 1\n`,
    { args: ["--title", HOSTILE, "--countname", HOSTILE], fragment: "#table=self" },
    async (page) => {
        await page.click("tbody button");
        assert.ok((await text(page, ".figures")).startsWith(`Total 1 ${HOSTILE} 100.00%`));
        await press(page, "s");
        await page.reload();
        for (const place of ["h1", ".chip b", "tbody button", ".frames text"])
            assert.equal(await text(page, place), HOSTILE);
        assert.equal(await page.locator("img").count(), 0);
    },
);

viewerTest("fractions and factors are exact", "a 0.1\nb 0.2\n", { args: ["--factor", "1.5"] }, async (page) => {
    assert.equal((await frame(page, "all")).title, "all (0.45 samples, 100.00%)");
});
