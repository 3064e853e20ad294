import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    ignores: [".ci/**"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error", "max-statements-per-line": "error" },
  },
  {
    // It runs in Node, after a printed loop.
    files: ["**/loopcode/testdata/*.js"],
    languageOptions: { globals: { ...globals.node, run: "readonly" } },
  },
  {
    // These files share their top-level names. tsc checks each use of them.
    files: ["**/probe/web/script/*.js", "**/loopcode/helpers/*.js", "**/site/player/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] },
  },
  {
    files: ["**/site/files/*.js"],
    languageOptions: { sourceType: "module", globals: { Go: "readonly" } },
  },
];
