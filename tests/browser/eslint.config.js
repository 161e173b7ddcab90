import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-lines": ["error", 400],
      "max-lines-per-function": ["error", 90],
      "no-shadow": "error",
      "prefer-const": "error",
      // Logs are untrusted, so no string may be parsed as markup or code.
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
    languageOptions: { globals: { ...globals.browser, Chart: "readonly" } },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
