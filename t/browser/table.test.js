// The viewer's table of functions, and how it writes numbers.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const SMALL = "# unit: ms\nmain;a;butter 100\nmain;b;butter 200\nmain;b 50\nmain;hot 650\n";
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join("");
const MANY = lines(2000, (i) => `main;f${i} ${3000 - i}`);
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "table-"));
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function tableTest(name, input, { args = [], ...options }, body) {
    test(name, async () => {
        const file = path.join(directory, "graph.svg");
        execFileSync("flamesvg", ["-q", ...args, "-o", file], { input });
        const page = await open(browser, file, { fragment: "#table=self", ...options });
        page.setDefaultTimeout(10000);
        await body(page);
        assert.deepEqual(page.problems, []);
        await page.context().close();
    });
}

// Each row as its cells' texts, with a bar between cells.
function rows(page, part = "tbody") {
    return page.$$eval(`.ranking ${part} tr`, (all) =>
        all.map((row) =>
            [...row.cells].map((cell) => [...cell.childNodes].map((node) => node.textContent).join(" ")).join(" | "),
        ),
    );
}

const listed = (page) => page.locator(".ranking tbody button").allTextContents();
const frame = (page, name) => page.locator(`.frames g:has(> title:text-matches("^${name} "))`).first();
const title = (page, name) => frame(page, name).locator("> title").textContent();
const color = (page, name) => frame(page, name).locator("rect").getAttribute("fill");
const scrollTop = (page) => page.$eval(".ranking", (aside) => aside.scrollTop);

tableTest("without a unit, only the frames' titles say samples", "main;a 2000000\n", {}, async (page) => {
    await frame(page, "a").click();
    assert.equal(await title(page, "a"), "a (2,000,000 samples, 100.00%)");
    assert.match(await page.textContent(".summary"), /^2,000,000 in all/);
    for (const part of ["header", "footer", ".ranking"]) assert.doesNotMatch(await page.innerHTML(part), /samples/);
});

for (const [unit, one] of [
    ["samples", "sample"],
    ["cache-misses", "cache-miss"],
]) {
    tableTest(`one of ${unit} is singular`, "a 1\nb 2\n", { args: ["--countname", unit] }, async (page) => {
        await frame(page, "a").click({ button: "right" });
        assert.equal(await page.textContent(".figures b"), `1 ${one}`);
        assert.match(await page.textContent(".summary"), new RegExp(`^3 ${unit} in all`));
        assert.equal(await title(page, "a"), `a (1 ${unit}, 33.33%)`);
    });
}

tableTest(
    "a diff has both sides, labelled shares, and no signed zero",
    "a 900000 899999\nb 100000 300000\n",
    {},
    async (page) => {
        assert.deepEqual(await rows(page, "thead"), [
            "Function | Self before % of all | Self after % of all | Δ Self % of old total | Δ Total % of old total | Δ Spread % of old total",
        ]);
        assert.deepEqual(await rows(page), [
            "b | 100,000 10.00% | 300,000 25.00% | +200,000 +20.00% | +200,000 +20.00% | 0 0.00%",
            "a | 900,000 90.00% | 899,999 75.00% | -1 0.00% | -1 0.00% | 0 0.00%",
        ]);
        await page.click("text=Δ Total");
        assert.match((await rows(page, "thead"))[0], /Total before .* Total after/);
    },
);

tableTest(
    "one small regression is found among many gains",
    `${lines(300, (i) => `f${i} 900 100`)}slow 10 15\n`,
    {},
    async (page) => {
        assert.deepEqual(await page.locator(".table-bar button").allTextContents(), [
            "All 301",
            "Grew 1",
            "Shrank 300",
        ]);
        await page.click("text=Grew 1");
        await page.reload();
        await page.waitForSelector(".ranking tbody tr");
        assert.deepEqual(await listed(page), ["slow"]);
    },
);

tableTest(
    "the noise floor follows the zoom",
    "big 55000 55000\npart;fell 580 5\npart;rest 5000 5000\n",
    {},
    async (page) => {
        const same = await color(page, "big");
        assert.equal(await color(page, "fell"), same);
        await frame(page, "part").click();
        assert.notEqual(await color(page, "fell"), same);
        assert.equal(await color(page, "rest"), same);
        assert.equal(await page.getAttribute(".ranking td", "style"), `--swatch: ${await color(page, "fell")}`);
    },
);

tableTest(
    "tooltips have units and no noise digits",
    "# unit: ns\na 19021132.137254902 25000000\nb 5000000 5000000\n",
    {},
    async (page) => {
        assert.equal(await title(page, "a"), "a (25,000,000 ns, 83.33%; before 19.0 ms, +5.98 ms, +31.43%)");
        const hints = await page.$$eval(".ranking td[title]", (cells) => cells.map((cell) => cell.title));
        assert.deepEqual(hints.slice(0, 3), [
            "19,021,132 ns",
            "25,000,000 ns",
            "19,021,132 ns → 25,000,000 ns (+5.98 ms, +31.43%)",
        ]);
    },
);

tableTest("the table follows the zoom, and says so", SMALL, {}, async (page) => {
    assert.equal(await page.textContent(".scope"), "5 functions in the whole profile");
    await frame(page, "b").click();
    assert.equal(await page.textContent(".scope"), "3 functions in the zoom on b");
    assert.match((await rows(page, "thead"))[0], /Self % of zoom/);
    assert.equal((await rows(page))[0], "butter | 200 ms 80.00% | 200 ms 80.00% | 0 ms 0.00%");
    await page.click("text=Reset zoom");
    assert.equal((await rows(page))[1], "butter | 300 ms 30.00% | 300 ms 30.00% | 100 ms 10.00%");
});

tableTest(
    "a zoom counts whole stacks while recursion is folded",
    "a;b;a;c 5\nz 5\n",
    { fragment: "#table=self&foldrecursion=1" },
    async (page) => {
        await frame(page, "a").click();
        assert.deepEqual(await listed(page), ["c", "a", "b"]);
    },
);

tableTest("it says that it ignores a sandwich's zoom", SMALL, { fragment: "#table=self&sandwich=b" }, async (page) => {
    await frame(page, "butter").click();
    assert.equal(await page.textContent(".scope"), "5 functions in the whole profile · the zoom is ignored");
});

tableTest("scrolling reaches every function, and sorting starts from the top", MANY, {}, async (page) => {
    await page.$eval(".ranking", (aside) => (aside.scrollTop = aside.scrollHeight));
    const last = page.locator('.ranking [aria-label="f1999"]');
    const { y } = await last.boundingBox();
    assert.ok(y > 100 && y < 720);
    assert.equal((await listed(page)).length, 100);
    const bottom = await scrollTop(page);
    await last.click();
    assert.equal(await scrollTop(page), bottom);
    assert.match(await page.textContent(".ranking .current"), /^f1999/);
    await page.click(".ranking th >> text=Total");
    assert.equal(await scrollTop(page), 0);
    assert.deepEqual((await listed(page)).slice(0, 2), ["main", "f0"]);
});

tableTest("the search filters the table", MANY, { fragment: "#table=self&search=f199[89]" }, async (page) => {
    await page.waitForSelector("text=filtered by the search");
    assert.deepEqual(await listed(page), ["f1998", "f1999"]);
    assert.match(await page.textContent(".scope"), /^2 of 2,001 functions/);
});

tableTest(
    "--total and negative stacks count as in the status line",
    "a;x 30\na;y -10\nb 20\n",
    { args: ["--total", "200"] },
    async (page) => {
        await frame(page, "a").click({ button: "right" });
        assert.match(await page.textContent(".figures"), /^Total 30 15.00% of all/);
        assert.equal((await rows(page))[2], "a | 0 0.00% | 30 15.00% | 0 0.00%");
        assert.match(await page.textContent(".scope"), /without 1 negative stack$/);
    },
);

tableTest("a frame's mark is written as a word", "f_[k] 9\nf 5\n", {}, async (page) => {
    assert.deepEqual(
        (await rows(page)).map((row) => row.split(" | ")[0]),
        ["f kernel", "f"],
    );
});

const TEMPLATE = `std::__detail::_Executor<${"__gnu_cxx::__normal_iterator<char const*>, ".repeat(3)}true>::_M_dfs`;

tableTest("names keep their method, and get more room in a wide window", `${TEMPLATE} 5\n`, {}, async (page) => {
    assert.deepEqual(await listed(page), ["std::__detail::_Executor<…>::_M_dfs"]);
    await page.setViewportSize({ width: 3000, height: 720 });
    await page.waitForSelector(".ranking >> text=normal_iterator");
    assert.deepEqual(await listed(page), [TEMPLATE]);
});

tableTest(
    "at 500 px, nothing in a diff's table is cut",
    `# unit: bytes\n${TEMPLATE} 1000 1040000\n`,
    { viewport: { width: 500, height: 720 } },
    async (page) => {
        const cut = await page.$$eval(".ranking, .ranking :is(th + th, td, td button)", (all) =>
            all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent),
        );
        assert.deepEqual(cut, []);
        const spilled = await page.$$eval(".ranking :is(th + th, td) > *", (all) =>
            all.filter((each) => each.offsetWidth > each.parentElement.offsetWidth).map((each) => each.textContent),
        );
        assert.deepEqual(spilled, []);
        assert.deepEqual(await listed(page), ["std::__detail::_Executor<…>::_M_dfs"]);
    },
);
