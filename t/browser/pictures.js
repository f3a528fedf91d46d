// Draws the README's pictures, with the stackannotate on PATH. `make pictures` runs it.
// Usage: node pictures.js DEMO.svg DIRECTORY
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");
const { launch, open } = require("./browser.js");

const TOP = path.join(__dirname, "../..");

const LISTINGS = [
    "stackannotate --source-dir t/programs t/fixtures/go-cpu.pprof",
    "stackannotate --asm -n 1 --source-dir t/programs \\\n" +
        "    --symfs t/fixtures/recorded/root t/fixtures/recorded/dwarf.data.gz",
];

// A class is named after the code that a terminal takes for its style.
const TERMINAL_STYLE = `
    pre { width: max-content; margin: 0; padding: 14px 18px; background: #f7f7f5; color: #1f2328;
          font: 13px/16px "DejaVu Sans Mono", monospace }
    .code1 { font-weight: bold }
    .code2 { color: #6a717a }
    .code31 { color: #c62828 }
    .code33 { color: #9a6700 }`;

/**
 * Photographs the viewer with a range of time selected and the table open.
 * @param {import("playwright-core").Browser} browser
 * @param {string} graph The SVG to open.
 * @param {string} file The PNG to write.
 */
async function drawViewer(browser, graph, file) {
    const viewport = { width: 1280, height: 600 };
    const page = await open(browser, graph, { fragment: "#table=self&time=0.4,1.1", viewport });
    await page.locator(".strip canvas").waitFor();
    await page.screenshot({ path: file });
    assert.deepEqual(page.problems, []);
}

/**
 * Returns what a command prints on a terminal, which is the only place where listings have colours.
 * @param {string} command
 * @returns {string}
 */
function runOnTerminal(command) {
    const env = { PATH: process.env.PATH, TERM: "xterm" };
    const args = ["--quiet", "--return", "--command", `stty cols 120; ${command}`, "/dev/null"];
    const output = execFileSync("script", args, { cwd: TOP, env, encoding: "utf8" });
    return output.replaceAll("\r", "");
}

/**
 * Turns a terminal's text into HTML. Each escape sequence sets the style up to the next one.
 * @param {string} text
 * @returns {string}
 */
function toHtml(text) {
    const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const [plain, ...styled] = escaped.split("\x1b[");
    const spans = styled.map((piece) => {
        const end = piece.indexOf("m");
        const codes = piece.slice(0, end).split(";");
        const classes = codes.map((code) => `code${code}`).join(" ");
        return `<span class="${classes}">${piece.slice(end + 1)}</span>`;
    });
    return plain + spans.join("");
}

/**
 * Photographs the listings, each under its command.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file The PNG to write.
 */
async function drawListings(browser, file) {
    const text = LISTINGS.map((command) => `$ ${command}\n${runOnTerminal(command)}`).join("\n");
    assert.ok(!text.includes(TOP), `a listing shows where this tree is:\n${text}`);
    const page = await browser.newPage();
    await page.setContent(`<style>${TERMINAL_STYLE}</style><pre>${toHtml(text)}</pre>`);
    await page.locator("pre").screenshot({ path: file });
}

async function main() {
    const [graph, directory] = process.argv.slice(2);
    assert.ok(directory, "usage: node pictures.js DEMO.svg DIRECTORY");
    const browser = await launch();
    try {
        await drawViewer(browser, graph, path.join(directory, "screenshot.png"));
        await drawListings(browser, path.join(directory, "listing.png"));
    } finally {
        await browser.close();
    }
}

main();
