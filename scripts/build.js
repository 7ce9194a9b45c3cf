"use strict";
// Builds the addon and the executable with cargo alone: an install from git has no devDependencies.
//
//   node scripts/build.js                    for this machine, into lib/
//   node scripts/build.js --target T [--zig] for a release, into npm/<platform>/
//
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
 * Returns the file that cargo says it made, wherever its target directory is.
 * @param {string[]} what
 * @param {(artifact: any) => string | undefined} pick
 */
function cargo(what, pick) {
  const glibc = flags.zig && flags.target?.endsWith("linux-gnu") ? `.${OLDEST_GLIBC}` : "";
  const target = flags.target ? ["--target", flags.target + glibc] : [];
  const options = [
    "--release",
    "--locked",
    "--message-format=json-render-diagnostics",
    ...target,
    ...forCargo,
  ];
  const messages = execFileSync(flags.zig ? "cargo-zigbuild" : "cargo", ["rustc", ...what, ...options], {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const ours = messages.split("\n").filter((line) => line.startsWith('{"reason":"compiler-artifact"'));
  return String(ours.map((line) => pick(JSON.parse(line))).findLast(Boolean));
}

/**
 * By a rename, since the old file may be running.
 * @param {string} from
 * @param {string} to
 */
function place(from, to) {
  fs.copyFileSync(from, `${to}.new`);
  fs.renameSync(`${to}.new`, to);
}

function build() {
  const target =
    flags.target ?? execFileSync("rustc", ["--print", "host-tuple"], { encoding: "utf8" }).trim();
  const platform = platformOf(target);
  const directory = flags.target ? path.join(root, "npm", platform) : path.join(root, "lib");
  const { addon, executable } = filesOf(platform);
  // Linked statically, as is musl's default, there can be no addon.
  if (target.endsWith("musl"))
    process.env.RUSTFLAGS = `${process.env.RUSTFLAGS ?? ""} -Ctarget-feature=-crt-static`;
  // Built apart, so that the executable carries nothing of Node's.
  place(
    cargo(["--bin", "didrun"], (artifact) => artifact.executable),
    path.join(directory, executable),
  );
  const library = cargo(["--lib", "--crate-type", "cdylib", "--features", "node"], (artifact) =>
    artifact.filenames.find((/** @type {string} */ name) => /didrun_core\.(so|dylib|dll)$/.test(name)),
  );
  place(library, path.join(directory, addon));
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
