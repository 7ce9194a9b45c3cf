"use strict";
// What the benchmarks share: the timer, generated inputs, the peers, and the table that is printed.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const root = path.dirname(__dirname);
const scratch = process.env.DIDRUN_BENCH_DIR ?? path.join(root, "target", "bench");
/** The native command that `npm run build` made, unless another is named. */
const didrun = process.env.DIDRUN ?? path.join(root, "lib", "didrun");
const MIB = 2 ** 20;
const SEPARATOR = ":::next:::";

/**
 * A path under the scratch directory. `make` is called only if nothing is there yet.
 * @param {string} name
 * @param {(path: string) => unknown} make
 */
function made(name, make) {
  const [file, marker] = [path.join(scratch, name), path.join(scratch, `${name}.made`)];
  if (!fs.existsSync(marker)) {
    fs.mkdirSync(scratch, { recursive: true });
    fs.rmSync(file, { recursive: true, force: true });
    make(file);
    fs.writeFileSync(marker, "");
  }
  return file;
}

/**
 * A file of about `mebibytes`: a 1 MiB block of `line(0)`, `line(1)`, ... over and over, and then `last`.
 * @param {string} name
 * @param {number} mebibytes
 * @param {(number: number) => string} line
 * @param {string} last
 */
function log(name, mebibytes, line, last = "412 passed\n") {
  return made(`${name}-${mebibytes}.log`, (file) => {
    const lines = [];
    for (let size = 0; size < MIB; size += Buffer.byteLength(lines.at(-1) ?? ""))
      lines.push(line(lines.length));
    const block = Buffer.from(lines.join(""));
    for (let written = 0; written < mebibytes; written++) fs.appendFileSync(file, block);
    fs.appendFileSync(file, last);
  });
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function execute(program, ...args) {
  return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

/**
 * The `bin` directory of a virtual environment that has these packages.
 * @param {string} name
 * @param {string[]} packages
 */
function pythonWith(name, ...packages) {
  const environment = made(name, (directory) => {
    execute("python3", "-m", "venv", directory);
    execute(
      path.join(directory, "bin", "pip"),
      "install",
      "--quiet",
      "--disable-pip-version-check",
      ...packages,
    );
  });
  return path.join(environment, "bin");
}

/**
 * The directory of an installed npm package.
 * @param {string} name
 * @param {string} version
 */
function npmPeer(name, version) {
  const prefix = made(`npm-${name}`, (directory) =>
    execute("npm", "install", "--prefix", directory, `${name}@${version}`),
  );
  return path.join(prefix, "node_modules", name);
}

/** Vite Task's command, which needs Node 22 or later. NODE_22 names one, if this is older. */
const viteTask = () => [
  process.env.NODE_22 ?? process.execPath,
  path.join(npmPeer("vite-plus", "1.12"), "bin", "vp"),
  "run",
];

/** @typedef {{ name: string, ms: number, mebibytes?: number }} Row */

/**
 * The first row is the floor that the others are compared to.
 * @param {string} title
 * @param {Row[]} rows
 */
function table(title, rows) {
  const floor = rows[0]?.ms ?? NaN;
  console.log(`\n### ${title}\n\n| | ms | ratio | peak MiB |\n|---|--:|--:|--:|`);
  for (const { name, ms, mebibytes } of rows) {
    const cells = [name.replaceAll("|", "\\|"), ms.toFixed(ms < 100 ? 2 : 0), (ms / floor).toFixed(2)];
    console.log(`| ${cells.join(" | ")} | ${mebibytes?.toFixed(1) ?? ""} |`);
  }
}

/**
 * Times the commands in turn, with their output thrown away. One that does not exit 0 is an error.
 * @param {Record<string, string[]>} commands
 * @param {{ rounds?: number, cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 * @returns {Row[]}
 */
function time(commands, { rounds = 5, cwd = scratch, env = process.env } = {}) {
  const timer = made("timer", (file) =>
    execute("rustc", "-O", "--edition=2024", "-o", file, path.join(__dirname, "timer.rs")),
  );
  const words = Object.values(commands).flatMap((command) => [SEPARATOR, ...command]);
  const printed = execFileSync(timer, [String(rounds), ...words], { cwd, env, encoding: "utf8" }).split("\n");
  return Object.keys(commands).map((name, index) => {
    const [ms = NaN, kibibytes = NaN, code] = (printed[index] ?? "").split(" ").map(Number);
    if (code !== 0) throw new Error(`${name} exited ${code}`);
    return { name, ms, mebibytes: kibibytes / 1024 };
  });
}

/**
 * Like `time`, for functions in this process.
 * @param {Record<string, () => unknown>} calls
 * @param {number} rounds
 * @returns {Promise<Row[]>}
 */
async function timeCalls(calls, rounds) {
  const rows = Object.entries(calls).map(([name, call]) => ({
    name,
    call,
    samples: /** @type {number[]} */ ([]),
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { call, samples } of rows) {
      const began = performance.now();
      await call();
      samples.push(performance.now() - began);
    }
  }
  return rows.map(({ name, samples }) => ({ name, ms: samples.sort((a, b) => a - b)[rounds >> 1] ?? NaN }));
}

/**
 * The floor for anything that streams: `cat FILE | cat`.
 * @param {string} file
 */
const catCat = (file) => ["sh", "-c", 'cat "$0" | cat', file];

module.exports = {
  root,
  scratch,
  didrun,
  made,
  log,
  execute,
  pythonWith,
  npmPeer,
  viteTask,
  table,
  time,
  timeCalls,
  catCat,
};
