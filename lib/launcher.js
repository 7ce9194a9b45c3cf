"use strict";
// The `didrun` command of a published package. An installer can link only a file that serves every platform,
// so this one starts first, and then this process becomes didrun: there is no second one to pass signals to.

const fs = require("node:fs");
const path = require("node:path");

/** @type {NodeJS.Process & { execve?: (file: string, words: string[], env: NodeJS.ProcessEnv) => never }} */
const { execve, argv, env } = process;

/** Returns if Node cannot, or if the native executable would not get all that we were given. */
function becomeExecutable() {
  // It lies next to whichever addon the loader chose for this platform.
  const addon = Object.keys(require.cache).findLast((file) => /didrun\.[\w-]+\.node$/.test(file));
  const executable = path.join(path.dirname(addon ?? __filename), "didrun");
  // Node has replaced any byte that was not UTF-8.
  const isDamaged = JSON.stringify([argv, env]).includes("\uFFFD");
  // A failed execve is a crash, and some ways of copying a package drop the mode.
  const canRun = () => ((fs.statSync(executable, { throwIfNoEntry: false })?.mode ?? 0) & 0o111) === 0o111;
  if (execve && process.platform !== "win32" && !isDamaged && canRun()) {
    execve(executable, ["didrun", ...argv.slice(2)], env);
  }
}

try {
  const { addon } = require("./native.js");
  becomeExecutable();
  // The addon holds the same command line.
  addon.main(argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
