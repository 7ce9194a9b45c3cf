"use strict";
// One name and one version serve every package. npm's name may add a scope, and nothing else.
// An argument is a release tag, which must be that version too.

const { equal, deepEqual, ok } = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { root, manifest, platforms, filesOf } = require("./platforms.js");

const read = (/** @type {string} */ file) => fs.readFileSync(path.join(root, file), "utf8");

/**
 * The first such key in a TOML file.
 * @param {string} file
 * @param {string} key
 */
const first = (file, key) => read(file).match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1];

const [name, version] = [first("Cargo.toml", "name"), first("Cargo.toml", "version")];
equal(manifest.name.replace(/^@[^/]+\//, ""), name, "the name in package.json");
equal(first("pyproject.toml", "name"), name, "the name in pyproject.toml");
deepEqual(Object.keys(manifest.bin), [name], "the command's name");
equal(manifest.version, version, "the version in package.json");
equal(first("pyproject.toml", "version"), undefined, "the wheel takes its version from Cargo.toml");
ok(read("lib/binding.js").includes(`'${version}'`), "the loader is for another version: npm run loader");
ok(read("CHANGELOG.md").includes(`## ${version}`), "the changelog has no entry for this version");
equal(process.argv[2] ?? `v${version}`, `v${version}`, "the tag");
deepEqual(fs.readdirSync(path.join(root, "npm")).sort(), [...platforms].sort(), "the platform packages");
for (const platform of platforms) {
  const found = JSON.parse(read(`npm/${platform}/package.json`));
  const expected = [`${manifest.name}-${platform}`, version, Object.values(filesOf(platform))];
  deepEqual([found.name, found.version, found.files], expected, `npm/${platform}`);
}
