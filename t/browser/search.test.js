// The search, the frames' labels, folding and the help. Each test draws its own graph with the flamesvg on PATH.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { launch, open } = require("./browser.js");

const ODD_NAMES = "# unit: ms\nmain;pkg.(*T).run 10\nmain;operator() 20\nmain;[unknown] 30\nmain;v::operator[] 40\n";
const LONG_NAME = `# unit: ms\nmain;${"a".repeat(60)}! 25\nmain;abab 75\n`;
const ENDLESS_PATTERN = "^(a+)+$";
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "search-"));
let browser;

before(async () => (browser = await launch()));
after(async () => {
    await browser.close();
    fs.rmSync(directory, { recursive: true });
});

function searchTest(name, folded, options, body) {
    test(name, async () => {
        const file = path.join(directory, "graph.svg");
        execFileSync("flamesvg", ["-q", "-o", file], { input: folded });
        const page = await open(browser, file, options);
        await body(page);
        const problems = page.problems.filter((problem) => !problem.startsWith("blob:")); // the worker's script
        assert.deepEqual(problems, []);
        await page.context().close();
    });
}

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
const labels = async (page) => (await texts(page, '[aria-label="Flame graph"] .frames text')).sort();
const address = (page) => page.evaluate(() => location.hash);

// What the toolbar says once the search is over.
function outcome(page) {
    return page.evaluate(async () => {
        const result = document.querySelector(".result");
        while (result.textContent === "Searching…") await new Promise(requestAnimationFrame);
        return `${document.querySelector(".reading").textContent}: ${result.textContent}`;
    });
}

async function search(page, text) {
    await page.fill("input", text);
    return outcome(page);
}

searchTest("a pasted name is found as it stands", ODD_NAMES, {}, async (page) => {
    assert.match(await search(page, "pkg.(*T).run"), /^As text: Matched: 10.00%/);
    assert.match(await search(page, "operator()"), /^As text: Matched: 20.00%/);
    assert.match(await search(page, "[unknown]"), /^As text: Matched: 30.00%/);
    assert.match(await search(page, "operator[]"), /^As text: Matched: 40.00%/);
    assert.match(await search(page, "run|known"), /^As pattern: Matched: 40.00%/);
    assert.match(await search(page, ".*op.*\\]$"), /^As pattern: Matched: 40.00%/);
    assert.match(await search(page, "(run|"), /^As text: Matched: 0.00%.*no valid pattern/);
});

searchTest("the reading can be switched, until the search is cleared", ODD_NAMES, {}, async (page) => {
    await search(page, "[unknown]");
    await page.click(".reading");
    assert.match(await outcome(page), /^As pattern: Matched: 100.00%/);
    assert.match(await address(page), /reading=pattern/);
    assert.match(await search(page, "("), /^As pattern: Invalid pattern/);
    await search(page, "");
    assert.match(await search(page, "[unknown]"), /^As text/);
});

searchTest(
    "an endless pattern in the address is abandoned, and the page answers meanwhile",
    LONG_NAME,
    { fragment: `#search=${ENDLESS_PATTERN}` },
    async (page) => {
        assert.match(await outcome(page), /too slow and was abandoned/);
        await page.fill("input", `${ENDLESS_PATTERN}|x`);
        assert.equal(await page.textContent(".result"), "Searching…");
        assert.match(await search(page, "^(ab)+$"), /Matched: 75.00%/);
    },
);

searchTest("without workers, only patterns that cannot freeze the page are run", LONG_NAME, {}, async (page) => {
    await page.evaluate(() => {
        window.Worker = function () {
            throw new Error("forbidden");
        };
    });
    assert.match(await search(page, ENDLESS_PATTERN), /could freeze/);
    assert.match(await search(page, "a.*!"), /Matched: 25.00%/);
});

const SHORTENED = [
    [`std::detail::Executor<${"iterator<char const*>, ".repeat(9)}true>::dfs`, "std::detail::Executor<…>::dfs"],
    [`std::operator<< <${"traits<char>, ".repeat(9)}int>(int)`, "std::operator<< <…>(int)"],
    [`<task::Core<${"T, ".repeat(40)}S> as future::Future>::poll`, "<task::Core<…> as future::Future>::poll"],
    [`example.com/${"deep/".repeat(30)}store.(*Cache).Get.func1`, "…store.(*Cache).Get.func1"],
    [`${"n".repeat(120)}::Parser::parse`, "…Parser::parse"],
    [`serve (/${"lib/".repeat(30)}app.py:12)`, "serve (…app.py:12)"],
];
searchTest(
    "a label loses template arguments, then paths and namespaces, and keeps the method",
    `${SHORTENED.map(([name]) => name).join(";")} 1\n`,
    { viewport: { width: 500, height: 600 } },
    async (page) => assert.deepEqual(await labels(page), ["all", ...SHORTENED.map(([, label]) => label)].sort()),
);

searchTest("the help holds the focus, and uses the buttons' words", ODD_NAMES, {}, async (page) => {
    await page.keyboard.press("?");
    for (const key of ["Tab", "Tab", "Shift+Tab"]) {
        await page.keyboard.press(key);
        assert.equal(await page.evaluate(() => document.activeElement.textContent), "Close");
    }
    const help = await page.textContent(".help");
    assert.doesNotMatch(help, /sandwich/i);
    assert.match(help, /Right-click.*ReverseStarts each stack/);
    const buttons = await texts(page, "header button, footer button");
    for (const label of buttons.filter((each) => each.length > 2)) assert.ok(help.includes(label), label);
});

searchTest(
    "at 500 px, the toolbar cuts neither figures nor errors",
    "main;a 123456789012 234567890123\n",
    { viewport: { width: 500, height: 600 }, fragment: "#search=(a|" },
    async (page) => {
        const cut = await page.$$eval("header, .summary, .result, header button", (all) =>
            all.filter((each) => each.scrollWidth > each.clientWidth || each.getBoundingClientRect().right > 500),
        );
        assert.deepEqual(cut, []);
        assert.match(await outcome(page), /no valid pattern/);
    },
);

const SCAFFOLDING =
    "# unit: ms\nstart;spawn;poll;work;left 30\nstart;spawn;poll;work;right;leaf 60\nstart;spawn;poll;work 10\n";
searchTest("a chain of single calls folds into one row, which can be read", SCAFFOLDING, {}, async (page) => {
    await page.click("text=Fold chains");
    assert.equal(await address(page), "#foldchains=1");
    assert.deepEqual(await labels(page), ["[2] right › leaf", "[4] start › spawn › poll › work", "all", "left"]);
    const [tooltip] = await texts(page, ".chain rect title");
    assert.match(tooltip, /^work \(100 ms, 100.00%\)\nA chain of 4 frames.*\nstart\nspawn\npoll\nwork$/);

    await page.click(".chain rect", { button: "right", force: true });
    assert.match(await page.textContent(".name"), /work/);
    await page.keyboard.press("ArrowDown");
    assert.match(await page.textContent(".name"), /poll/);
    assert.equal(await page.getAttribute(".marks .selected", "y"), await page.getAttribute(".chain rect", "y"));

    await search(page, "nothing");
    const faded = await page.getAttribute(".chain rect", "fill");
    await search(page, "spawn");
    assert.notEqual(await page.getAttribute(".chain rect", "fill"), faded);
});

const TOWER = "# unit: ms\nmain;eval;apply;eval;apply;eval;add 50\nmain;eval;eval;add 30\nmain;eval;apply 20\n";
searchTest("recursion folds, direct or not, and totals stay", TOWER, { fragment: "#foldrecursion=1" }, async (page) => {
    const titles = await texts(page, ".frames g > title");
    assert.deepEqual(titles.sort(), [
        "add (80 ms, 80.00%)",
        "all (100 ms, 100.00%)",
        "apply (20 ms, 20.00%)",
        "eval (100 ms, 100.00%)",
        "main (100 ms, 100.00%)",
    ]);
    assert.match(await search(page, "apply"), /Matched: 70.00%/);
    await page.keyboard.press("Enter");
    assert.match(await page.textContent(".name"), /apply/);
    await page.click("text=Fold recursion");
    assert.equal((await labels(page)).filter((label) => label === "eval").length, 4);
});
