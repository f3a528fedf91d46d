// Drives a stock Firefox through WebDriver BiDi. Playwright's support for that is unfinished, and
// the gaps that our tests meet are filled here.
"use strict";
const { _bidiFirefox: firefox } = require("playwright-core");

const DARK = 0;
const LIGHT = 1;

function launchFirefox(executablePath, colorScheme = "light") {
    const firefoxUserPrefs = {
        // This stands in for the clipboard permissions, which Firefox does not have.
        "dom.events.testing.asyncClipboard": true,
        "general.smoothScroll": false,
        "layout.css.prefers-color-scheme.content-override": colorScheme === "dark" ? DARK : LIGHT,
    };
    return firefox.launch({ executablePath, firefoxUserPrefs });
}

// Runs in the page. Returns the new address.
function traverseHistory(steps) {
    return new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(location.href), { once: true });
        history.go(steps);
    });
}

// Playwright does not hear of a step through the history that changes only the fragment.
function mendHistory(page) {
    const lastHeard = page.url.bind(page);
    let reached = null;
    page.on("framenavigated", () => (reached = null));
    page.url = () => reached ?? lastHeard();
    page.goBack = async () => (reached = await page.evaluate(traverseHistory, -1));
    page.goForward = async () => (reached = await page.evaluate(traverseHistory, 1));
}

// The colour scheme is fixed when Firefox starts, so a dark page gets a browser of its own.
async function newFirefoxContext(browser, executablePath, options) {
    if (options.colorScheme !== "dark") return browser.newContext(options);
    const darkBrowser = await launchFirefox(executablePath, "dark");
    browser.on("disconnected", () => darkBrowser.close());
    return darkBrowser.newContext(options);
}

async function newFirefoxPage(browser, executablePath, options) {
    const context = await newFirefoxContext(browser, executablePath, { ...options, permissions: undefined });
    const page = await context.newPage();
    mendHistory(page);
    page.emulateMedia = () => Promise.reject(new Error("Firefox cannot change the media of an open page"));
    return page;
}

module.exports = { launchFirefox, newFirefoxPage };
