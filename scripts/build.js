"use strict";
// Builds the addon and the executable with cargo alone: an install from git has no devDependencies.
//
//   node scripts/build.js                    for this machine, into lib/
//   node scripts/build.js --target T [--zig] for a release, into npm/<platform>/
//
// A release gets the starter as its executable, which is small because it loads the addon.
// Whatever follows `--` goes to cargo.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { parseArgs } = require("node:util");
const { root, platformOf, filesOf } = require("./platforms.js");

const OLDEST_GLIBC = "2.17";
const { values: flags, positionals: forCargo } = parseArgs({
  allowPositionals: true,
  options: { target: { type: "string" }, zig: { type: "boolean" } },
});

/**
 * Builds it all at once, so that the core is compiled once and the two slow links run side by side.
 * @returns {Map<string, string>} The file that cargo made for each of its targets, wherever it put them.
 */
function cargo() {
  const glibc = flags.zig && flags.target?.endsWith("linux-gnu") ? `.${OLDEST_GLIBC}` : "";
  const options = [
    ...["--release", "--locked", "--message-format=json-render-diagnostics"],
    ...["--package", "didrun", "--package", "didrun-node", "--lib", "--bins"],
    ...(flags.target ? ["--target", flags.target + glibc] : []),
    ...forCargo,
  ];
  const messages = execFileSync("cargo", [flags.zig ? "zigbuild" : "build", ...options], {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const artifacts = messages.split("\n").filter((line) => line.startsWith('{"reason":"compiler-artifact"'));
  const isLibrary = (/** @type {string} */ file) => /\.(so|dylib|dll)$/.test(file);
  return new Map(
    artifacts
      .map((line) => JSON.parse(line))
      .map(({ target, executable, filenames }) => [target.name, executable ?? filenames.find(isLibrary)]),
  );
}

/**
 * By a rename, since the old file may be running.
 * @param {string | undefined} from
 * @param {string} to
 */
function place(from, to) {
  fs.copyFileSync(String(from), `${to}.new`);
  fs.renameSync(`${to}.new`, to);
}

function build() {
  const target =
    flags.target ?? execFileSync("rustc", ["--print", "host-tuple"], { encoding: "utf8" }).trim();
  const platform = platformOf(target);
  const { addon, executable } = filesOf(platform);
  // Linked statically, as is musl's default, there can be no addon.
  if (target.endsWith("musl"))
    process.env.RUSTFLAGS = `${process.env.RUSTFLAGS ?? ""} -Ctarget-feature=-crt-static`;
  const made = cargo();
  const directory = flags.target ? path.join(root, "npm", platform) : path.join(root, "lib");
  place(made.get("didrun_node"), path.join(directory, addon));
  place(made.get(flags.target ? "didrun-starter" : "didrun"), path.join(directory, executable));
  // package.json has one name for the command, and on Windows that must be a script.
  if (!flags.target && executable !== "didrun")
    place(path.join(root, "bin/didrun"), path.join(directory, "didrun"));
}

try {
  build();
} catch (error) {
  const { code, path: program, message } = /** @type {NodeJS.ErrnoException} */ (error);
  console.error(
    code === "ENOENT" ? `${program} was not found. Building didrun needs Rust 1.94 or later.` : message,
  );
  process.exitCode = 1;
}
