// The selection, the status line and the user's place, in a browser.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { browserName, launch, open } = require("./browser.js");

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join("");
const SMALL = "# unit: ms\nmain;a;butter 100\nmain;b;butter 200\nmain;b 50\nmain;hot 150\nmain;hot;hot 500\n";
const DEEP = `# unit: ms\n${Array.from({ length: 80 }, (_, i) => `f${i}`).join(";")} 9\nf0;other 1\n`;
const SLIVERS = `# unit: ms\nm;a 50000\nm;z 50000\n${lines(200, (i) => `m;s${i};leaf 10`)}`;
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "place-"));
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function placeTest(name, input, options, body) {
    test(name, async () => {
        const file = path.join(directory, "graph.svg");
        execFileSync("flamesvg", ["-q", "-o", file], { input });
        const page = await open(browser, file, options);
        await body(page);
        assert.deepEqual(page.problems, []);
        await page.context().close();
    });
}

// The drawn frames, each with its name and its place on the screen.
const frames = (page, kind = "g") =>
    page.$$eval(`.pane:not([hidden]) .frames ${kind}`, (groups) =>
        groups.map((group) => {
            const { x, y, width } = group.querySelector("rect").getBoundingClientRect();
            return { name: group.querySelector("title").textContent.replace(/ \([^(]*$/, ""), x, y, width };
        }),
    );
const names = async (page, kind) =>
    (await frames(page, kind))
        .map((each) => each.name)
        .sort()
        .join(" ");
const text = (page, selector) => page.textContent(selector);
const hash = (page) => page.evaluate(() => location.hash);
const pick = (page, name) => page.click(`tbody button[aria-label="${name}"]`);

async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
}

// Then moves the pointer away, since the status line follows it.
async function click(page, name, options = {}) {
    const { x, y, width } = (await frames(page)).find((each) => each.name === name);
    await page.mouse.click(x + width / 2, y + 5, options);
    await page.mouse.move(1, 1);
}

placeTest("a row selects its whole function, and is no search", SMALL, { fragment: "#table=self" }, async (page) => {
    await pick(page, "butter");
    assert.equal(await text(page, ".figures"), "Total 300 ms 30.00% of all Self 300 ms 30.00% of all");
    assert.equal(await names(page, ".picked"), "butter butter");
    assert.equal(await hash(page), "#table=self&pick=butter");
    await press(page, "Enter");
    assert.equal(await names(page), "all b butter main");
    await click(page, "b", { button: "right" });
    assert.equal(await names(page, ".picked"), "");
});

placeTest(
    "a picked function has its own change",
    "m;a;f 10 20\nm;b;f 9 1\nm;c;f 9 1\n",
    { fragment: "#pick=f" },
    async (page) => {
        assert.match(await text(page, ".figures"), /^Total 22 .*before 28 · -6, -21.43%/);
    },
);

placeTest(
    "Drop takes the last row picked, and one undo reverses it",
    SMALL,
    { fragment: "#table=self&sandwich=main" },
    async (page) => {
        await pick(page, "a");
        await pick(page, "b");
        await page.click("footer >> text=Drop");
        assert.equal(await hash(page), "#table=self&sandwich=main&drop=b");
        assert.equal(await text(page, ".summary"), "750 ms left of 1.00 s");
        await press(page, "u");
        assert.equal(await hash(page), "#table=self&sandwich=main&pick=b");
    },
);

placeTest(
    "figures of callers and of recursion say what they count",
    SMALL,
    { fragment: "#sandwich=hot" },
    async (page) => {
        assert.match(await text(page, ".figures"), /^Total 650 ms .* Self 650 ms/);
        await click(page, "main", { button: "right" });
        assert.equal(await text(page, ".figures"), "Through this caller 650 ms 65.00% of all · 100.00% of zoom");
        await press(page, "Escape", "r");
        const { x, y } = (await frames(page)).find((each) => each.name === "b");
        await page.mouse.move(x + 5, y + 5);
        assert.equal(await text(page, ".figures"), "Self 50.0 ms 5.00% of all Total 250 ms 25.00% of all");
        await click(page, "a", { button: "right" });
        assert.equal(await text(page, ".figures"), "Leaf's self through this caller 100 ms 10.00% of all");
    },
);

placeTest("an empty sandwich is not an empty profile", SMALL, { fragment: "#sandwich=a" }, async (page) => {
    await click(page, "butter", { button: "right" });
    await press(page, "d");
    assert.equal(await names(page), "");
    assert.match(await text(page, ".figures"), /^This function is in none of the stacks/);
});

placeTest("narrow frames look like matches only if they are", SLIVERS, { fragment: "#search=^m$" }, async (page) => {
    const hasMatchColor = () =>
        page.$eval('[aria-label="Flame graph"] canvas', (canvas) => {
            // Chromium warns if the viewer's own canvas is read again and again.
            const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
            return data.some((red, i) => i % 4 === 0 && red - data[i + 1] > 35 && data[i + 2] > red);
        });
    assert.equal(await hasMatchColor(), false);
    await page.fill("input", "s1");
    await page.waitForSelector("text=Matched: 1.09%");
    assert.equal(await hasMatchColor(), true);
});

placeTest(
    "each view keeps its zoom, and so do Hide and a link",
    SMALL,
    { fragment: "#table=self&zoom=1.2" },
    async (page) => {
        assert.equal(await text(page, ".name"), "Function: b");
        await press(page, "r");
        await click(page, "butter");
        await press(page, "r");
        assert.equal(await names(page), "all b butter main");
        assert.equal(await names(page, ".picked"), "butter");
        await press(page, "r");
        assert.equal(await names(page), "a all b butter main main");
        await press(page, "r");
        await click(page, "main", { button: "right" });
        await press(page, "h");
        assert.equal(await names(page), "all b butter");
        await page.click(".chip button");
        assert.equal(await names(page), "all b butter main");
    },
);

placeTest("the scroll and the selection outlast a sort, a sandwich and Hide", DEEP, {}, async (page) => {
    await page.$eval('[aria-label="Flame graph"]', (pane) => (pane.scrollTop = 200));
    await page.waitForSelector(".frames >> text=/^f55$/");
    await click(page, "f55", { button: "right" });
    const shown = await names(page);
    for (const keys of [["w"], ["s", "Escape"]]) {
        await press(page, ...keys);
        assert.equal(await names(page), shown);
        assert.equal(await text(page, ".name"), "Function: f55");
    }
    await press(page, "h");
    assert.match(await names(page), /f54 f56/);
});

// Firefox's driver sends a double click as two single ones.
if (browserName !== "firefox") {
    placeTest("a double click acts once", DEEP, { fragment: "#hide=f1&hide=f2" }, async (page) => {
        await page.dblclick(".chip button");
        assert.equal(await hash(page), "#hide=f2");
        await click(page, "f25", { clickCount: 2 });
        assert.equal(await text(page, ".name"), "Function: f25");
        assert.equal(await hash(page), "#zoom=0.25&hide=f2");
    });
}

placeTest(
    "matches come widest first, are counted, and make one step",
    `${SLIVERS}m;z;leaf 9000\n`,
    { fragment: "#search=leaf" },
    async (page) => {
        await press(page, "n");
        assert.equal(await text(page, ".position"), "1 of 201");
        assert.match(await text(page, ".figures"), /^Total 9.00 s/);
        const steps = await page.evaluate(() => history.length);
        await press(page, "n", "n", "n");
        assert.equal(await text(page, ".position"), "4 of 201");
        assert.equal(await page.evaluate(() => history.length), steps + 1);
        await press(page, "Shift+N", "Shift+N", "Shift+N");
        assert.equal(await hash(page), "#search=leaf");
    },
);

placeTest(
    "the next match stays in a zoom that has one",
    SMALL,
    { fragment: "#search=butter&zoom=0.2" },
    async (page) => {
        await press(page, "n", "n");
        assert.equal(await text(page, ".position"), "1 of 1");
        assert.equal(await names(page), "a all butter main");
    },
);

placeTest("arrows pass slivers, and Enter is a button's only after Tab", SLIVERS, {}, async (page) => {
    await click(page, "a", { button: "right" });
    await press(page, "ArrowRight");
    assert.equal(await text(page, ".name"), "Function: z");
    await page.click("text=Icicle");
    await press(page, "Enter");
    assert.equal(await names(page), "all m z");
    await press(page, "Tab", "Enter");
    assert.match(await hash(page), /icicle=1&heaviest=1/);
});

placeTest(
    "a narrow window cuts no figure, and f shows a whole name",
    `m;${"long_".repeat(60)} 123456789 987654321\n`,
    { viewport: { width: 500, height: 700 }, fragment: "#zoom=0.2" },
    async (page) => {
        const isCut = (selector) =>
            page.$eval(
                selector,
                (box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().bottom > innerHeight,
            );
        assert.equal(await isCut(".figures"), false);
        assert.equal(await isCut(".name"), true);
        await press(page, "f");
        assert.equal(await isCut(".name"), false);
        assert.equal(await isCut(".figures"), false);
    },
);
