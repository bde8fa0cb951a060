"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { sourceType: "script" }, rules: { eqeqeq: "error", "no-var": "error" } },
  { files: ["render/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["render/**"], languageOptions: { globals: globals.node } },
];
