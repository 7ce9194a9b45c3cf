"use strict";
// Publishes what scripts/stage.js laid out. It can be run again after it has stopped halfway: what is there
// already is left alone, and the main package goes last, so that no install ever lacks its platform.

const { spawnSync } = require("node:child_process");
const path = require("node:path");
const { root, platforms } = require("./platforms.js");

/**
 * Only a plain "not found" means no. After any other error the release stops.
 * @param {string} release
 */
function isPublished(release) {
  const { status, stdout, stderr } = spawnSync(
    "npm",
    ["view", release, "version", "--json", "--prefer-online"],
    { encoding: "utf8" },
  );
  if (status === 0) return stdout.trim() !== "";
  if (stdout?.includes('"code": "E404"')) return false;
  throw new Error(`cannot tell whether ${release} is published:\n${stderr}`);
}

/** @param {string} cwd */
function publish(cwd) {
  /** @type {{ name: string, version: string }} */
  const { name, version } = require(path.join(cwd, "package.json"));
  const release = `${name}@${version}`;
  if (isPublished(release)) return console.log(`${release} is published already`);
  const options = ["--access", "public", "--tag", version.includes("-") ? "next" : "latest"];
  if (spawnSync("npm", ["publish", ...options], { cwd, stdio: "inherit" }).status !== 0) {
    throw new Error(`${release} was not published`);
  }
}

try {
  const packages = [...platforms.map((platform) => `platforms/${platform}`), "main"];
  const directories = packages.map((name) => path.join(root, "dist", name));
  // Before anything goes out, so that a release with a platform missing never starts.
  for (const directory of directories) require.resolve(path.join(directory, "package.json"));
  directories.forEach(publish);
} catch (error) {
  console.error(
    `${error instanceof Error ? error.message : error}\nThe release stopped. It can be run again.`,
  );
  process.exitCode = 1;
}
