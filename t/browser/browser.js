// Starts a browser that is on PATH, and opens graphs in it. TEST_BROWSER chooses it: "chromium",
// which is the default, or "firefox".
"use strict";
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");
const { launchFirefox, newFirefoxPage } = require("./firefox.js");

const browserName = process.env.TEST_BROWSER || "chromium";

// The path of a program that has one of two names.
function findProgram(name, otherName) {
    return execFileSync("sh", ["-c", `command -v ${name} || command -v ${otherName}`], { encoding: "utf8" }).trim();
}

const findFirefox = () => findProgram("firefox-esr", "firefox");

function launch() {
    if (browserName === "firefox") return launchFirefox(findFirefox());
    if (browserName !== "chromium") throw new Error(`TEST_BROWSER is "${browserName}"; use chromium or firefox`);
    const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
    return chromium.launch({ executablePath: findProgram("chromium", "chromium-browser"), args });
}

async function newPage(browser, options) {
    if (browserName === "firefox") return newFirefoxPage(browser, findFirefox(), options);
    const context = await browser.newContext(options);
    return context.newPage();
}

// Returns the page once the viewer has drawn. page.problems collects errors and network requests.
async function open(browser, file, { fragment = "", ...options } = {}) {
    const page = await newPage(browser, { viewport: { width: 1280, height: 720 }, ...options });
    page.problems = [];
    page.on("console", (message) => page.problems.push(message.text()));
    page.on("pageerror", (error) => page.problems.push(String(error)));
    page.on("request", (request) => request.url().startsWith("file:") || page.problems.push(request.url()));
    await page.goto(pathToFileURL(file).href + fragment);
    await page.evaluate(async () => {
        while (!document.querySelector(".frames g")) {
            if (performance.now() > 60000) throw new Error("the viewer has drawn no frame in a minute");
            await new Promise(requestAnimationFrame);
        }
    });
    return page;
}

module.exports = { browserName, launch, open };
