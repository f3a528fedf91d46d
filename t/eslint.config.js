"use strict";
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "prefer-const": "error",
            "no-var": "error",
            "no-unexpected-multiline": "off" /* prettier decides */,
        },
    },
    { files: ["libstack/**/*.js"], languageOptions: { sourceType: "module", globals: globals.browser } },
    // Tests hand functions to the browser, so they see both sets of globals.
    {
        files: ["t/**/*.js"],
        languageOptions: { sourceType: "commonjs", globals: { ...globals.node, ...globals.browser } },
    },
];
