import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import { defineConfig } from "eslint/config";
import globals from "globals";

const PARSING_MARKUP = [
  "innerHTML",
  "outerHTML",
  "insertAdjacentHTML",
  "setHTMLUnsafe",
  "parseHTMLUnsafe",
  "createContextualFragment",
  "parseFromString",
  "srcdoc",
  "write",
  "writeln",
];

export default defineConfig(js.configs.recommended, {
  languageOptions: { globals: { ...globals.browser, Chart: "readonly" } },
  plugins: { "@stylistic": stylistic },
  rules: {
    "@stylistic/max-len": ["error", 100],
    "@stylistic/semi": "error",
    eqeqeq: "error",
    "logical-assignment-operators": "error",
    "no-eval": "error",
    "no-implied-eval": "error",
    "no-new-func": "error",
    "no-restricted-properties": [
      "error",
      ...PARSING_MARKUP.map((property) => ({
        property,
        message: "Text from a log must stay text.",
      })),
    ],
    "no-var": "error",
    "prefer-const": "error",
  },
});
