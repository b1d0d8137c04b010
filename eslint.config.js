import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["eslint.config.js", "**/tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // These files are joined into one script, and tsc checks the names that they share.
    files: ["crates/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
