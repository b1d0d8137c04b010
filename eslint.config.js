import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target/", "crates/server/app/", "web/src/api.d.ts"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts", "**/*.tsx"] })),
  { ...hooks.configs.flat.recommended, files: ["web/src/**/*.{ts,tsx}"] },
  { files: ["eslint.config.js", "**/tests/*.js", "web/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // These files are joined into one script, and tsc checks the names that they share.
    files: ["crates/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
