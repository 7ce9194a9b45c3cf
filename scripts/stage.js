"use strict";
// Lays out in dist/ the packages to publish, from the binaries in npm/<platform>/.
// With --partial, for a rehearsal, platforms that have not been built are left out.

const fs = require("node:fs");
const path = require("node:path");
const { root, manifest, platforms, filesOf } = require("./platforms.js");

const dist = path.join(root, "dist");

/**
 * @param {string} name
 * @param {string} from
 * @param {string[]} files
 * @param {(file: string) => boolean} [filter]
 */
function stage(name, from, files, filter = () => true) {
  for (const file of files)
    fs.cpSync(path.join(from, file), path.join(dist, name, file), { recursive: true, filter });
  fs.copyFileSync(path.join(root, "LICENSE"), path.join(dist, name, "LICENSE"));
}

fs.rmSync(dist, { recursive: true, force: true });
for (const platform of platforms) {
  const [from, { addon, executable }] = [path.join(root, "npm", platform), filesOf(platform)];
  if (process.argv.includes("--partial") && !fs.existsSync(path.join(from, addon))) continue;
  stage(`platforms/${platform}`, from, ["package.json", "README.md", addon, executable]);
  // A CI system's artefact store drops the mode.
  fs.chmodSync(path.join(dist, "platforms", platform, executable), 0o755);
}

const binaries = platforms.flatMap((platform) => Object.values(filesOf(platform)));
stage("main", root, ["README.md", ...manifest.files], (file) => {
  return path.dirname(file) !== path.join(root, "lib") || !binaries.includes(path.basename(file));
});
// Added only here, since naming unpublished packages breaks `npm ci` in the repository.
const optionalDependencies = Object.fromEntries(
  platforms.map((name) => [`${manifest.name}-${name}`, manifest.version]),
);
const forDevelopment = {
  scripts: undefined,
  devDependencies: undefined,
  ava: undefined,
  prettier: undefined,
  napi: undefined,
};
const published = {
  ...manifest,
  ...forDevelopment,
  // A build from source serves one platform, and so can name its executable. A release cannot.
  bin: { didrun: "bin/didrun" },
  optionalDependencies,
};
fs.writeFileSync(path.join(dist, "main", "package.json"), JSON.stringify(published, null, 2) + "\n");
