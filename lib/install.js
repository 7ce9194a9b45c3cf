"use strict";
// After an install, puts the native executable in the launcher's place, to spare Node's start-up.
// The launcher works too, so nothing here may fail the install.

const fs = require("node:fs");
const path = require("node:path");

const root = path.dirname(__dirname);

function swap() {
  require("./native.js");
  // The executable lies next to whichever addon the loader chose for this platform.
  const addon = Object.keys(require.cache).find((file) => file.endsWith(".node"));
  const executable = path.join(path.dirname(addon ?? __filename), "didrun");
  const [launcher, staged] = [path.join(root, "bin", "didrun"), path.join(root, "bin", "didrun.new")];
  require("node:child_process").execFileSync(executable, ["--version"], { stdio: "ignore" });
  fs.rmSync(staged, { force: true });
  fs.linkSync(executable, staged);
  fs.renameSync(staged, launcher);
  // Renaming does nothing when both names are the same file already.
  fs.rmSync(staged, { force: true });
}

// Windows, pnpm and Yarn reach a command through a shim that has `node` written into it.
const isLinkedDirectly =
  process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/");
const isCheckout = fs.existsSync(path.join(root, "Cargo.toml"));
try {
  if (isLinkedDirectly && !isCheckout) swap();
} catch (error) {
  console.error(`didrun will start through Node: ${error instanceof Error ? error.message : error}`);
}
