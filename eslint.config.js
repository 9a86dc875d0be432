import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist", ".cache", "wasm-core/pkg", "wasm-core/target", "test-results", "playwright-report"]),
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  {
    languageOptions: {
      globals: globals.node,
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: { eqeqeq: ["error", "always", { null: "ignore" }] },
  },
  { files: ["web/src/**"], extends: [reactHooks.configs.flat.recommended] },
  // What a protocol script receives has no type until the script has checked it.
  { files: ["protocols/scripts/**"], extends: [typescript.configs.disableTypeChecked] },
  // Tests carry no type annotations, so the rules that need types have nothing to go on.
  { files: ["**/*.test.ts", "e2e/**", "eslint.config.js"], extends: [typescript.configs.disableTypeChecked] },
);
