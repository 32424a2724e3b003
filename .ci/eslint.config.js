import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["cli/viewer/*.js", "editors/web/src/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["editors/web/src/*.js"],
    languageOptions: { globals: { WORKER: false, EXAMPLES: false, FILES: false, PACKED_COMPILER: false } },
  },
  { ignores: ["editors/web/dist"] },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
];
