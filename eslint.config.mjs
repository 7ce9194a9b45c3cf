import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "dist", "lib/binding.js"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["docs/examples/hermes/**"],
    languageOptions: { globals: { print: false, HermesInternal: false } },
  },
];
