// SPDX-License-Identifier: BSD-3-Clause
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const ours = defineConfig({
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "no-undef": "off", // tsc knows better
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "no-restricted-syntax": [
      "error",
      {
        selector:
          ":matches(Identifier, JSXIdentifier)[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]",
        message: "Users' text must stay text.",
      },
    ],
  },
});

// These drive other people's untyped bundles.
const readers = { ...typescript.configs.disableTypeChecked, files: ["tests/readers/*"] };

export default defineConfig(
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  ours,
  readers,
);
