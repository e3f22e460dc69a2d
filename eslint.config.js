import js from "@eslint/js";
import globals from "globals";

const MARKUP =
  /^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe|createContextualFragment|srcdoc|html|write)$/;

export default [
  { ignores: ["**/target/"] },
  {
    files: ["query/src/main/resources/dashboard/**/*.js"],
    languageOptions: { globals: { ...globals.browser, d3: "readonly", uPlot: "readonly" } },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "no-console": "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: `MemberExpression[property.name=${MARKUP}]`,
          message: "Text from traces must stay text: build elements with core/dom.js.",
        },
      ],
    },
  },
];
