// Starts the Chromium that is on PATH, and opens graphs in it.
"use strict";
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

function launch() {
    const found = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"]);
    const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
    return chromium.launch({ executablePath: String(found).trim(), args });
}

// Returns the page once the viewer has drawn. page.problems collects errors and network requests.
async function open(browser, file, { fragment = "", ...options } = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
    const page = await context.newPage();
    page.problems = [];
    page.on("console", (message) => page.problems.push(message.text()));
    page.on("pageerror", (error) => page.problems.push(String(error)));
    page.on("request", (request) => request.url().startsWith("file:") || page.problems.push(request.url()));
    await page.goto(pathToFileURL(file).href + fragment);
    await page.evaluate(async () => {
        while (!document.querySelector(".frames g")) await new Promise(requestAnimationFrame);
    });
    return page;
}

module.exports = { launch, open };
