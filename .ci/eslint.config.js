import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["cli/viewer/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
];
