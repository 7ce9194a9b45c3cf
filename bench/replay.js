"use strict";
// Replays a project's last commits in order, and checks every traced skip against a plain run.
//
//   node bench/replay.js CLONE --commits N --files GLOB... --manifest FILE --install LINE -- RUNNER...
//
// It checks commits out in CLONE, so give it one that holds no work. LINE runs whenever FILE has changed.
// RUNNER gets one file as its last argument, or for the whole suite every file that matches GLOB.

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { parseArgs } = require("node:util");
const { didrun, execute } = require("./harness.js");

const text = /** @type {const} */ ({ type: "string" });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: text, files: { ...text, multiple: true }, manifest: text, install: text },
});
const { commits = "100", files = [], manifest = "package.json", install = "true" } = values;
const [cwd = ".", ...runner] = positionals;
const git = (/** @type {string[]} */ ...args) => execute("git", "-C", cwd, ...args).trim();
const seconds = { plain: 0, whole: 0, each: 0 };

/**
 * @param {keyof typeof seconds} mode
 * @param {string[]} args
 * @returns {any}
 */
function timed(mode, ...args) {
  const began = performance.now();
  const { stdout, stderr } = spawnSync(didrun, args, {
    cwd,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: ["ignore", "pipe", "pipe"],
  });
  seconds[mode] += (performance.now() - began) / 1000;
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** @param {{ passed: number, failed: number } | undefined} tests */
const counts = (tests) => `${tests?.passed} passed, ${tests?.failed} failed`;

const history = git("rev-list", "--first-parent", "--reverse", `--max-count=${commits}`, "HEAD").split("\n");
const tally = { failing: 0, suitesSkipped: 0, files: 0, filesSkipped: 0, doubted: 0 };
let installedFor;
for (const commit of history) {
  git("checkout", "--quiet", "--force", commit);
  const wanted = fs.readFileSync(path.join(cwd, manifest), "utf8");
  if (wanted !== installedFor) spawnSync(install, { cwd, shell: true, stdio: "ignore" });
  installedFor = wanted;

  const suite = [
    "--tests",
    "--json",
    "--",
    ...runner,
    ...git("ls-files", ...files.map((glob) => `:(glob)${glob}`)).split("\n"),
  ];
  const whole = timed("whole", "once", "--trace", ...suite);
  const each = timed(
    "each",
    "each",
    ...files,
    "--once",
    "--trace",
    "--jobs=1",
    "--tests",
    "--json",
    "--",
    ...runner,
  );
  const plain = timed("plain", ...suite);
  const skipped = each.totals.skippedFiles ?? 0;
  tally.failing += Number(!plain.ok);
  tally.suitesSkipped += Number(whole.skipped);
  tally.files += each.files.length;
  tally.filesSkipped += skipped;
  const doubts = [
    whole.skipped &&
      (!plain.ok || counts(whole.tests) !== counts(plain.tests)) &&
      `once: ${counts(whole.tests)}`,
    skipped > 0 && counts(each.totals.tests) !== counts(plain.tests) && `each: ${counts(each.totals.tests)}`,
  ].filter(Boolean);
  tally.doubted += doubts.length;
  const doubt = doubts.length > 0 ? `; DIFFERS from ${doubts.join(" and ")}` : "";
  console.error(
    `${commit.slice(0, 8)} ${counts(plain.tests)}${doubt}; ${skipped} files skipped; ${whole.reason}`,
  );
}

console.log(
  `${history.length} commits, of which ${tally.failing} fail. Plain runs took ${seconds.plain.toFixed(0)} s.`,
);
console.log(`once --trace skipped ${tally.suitesSkipped} runs, and took ${seconds.whole.toFixed(0)} s.`);
console.log(
  `each --once --trace skipped ${tally.filesSkipped} of ${tally.files} runs, and took ${seconds.each.toFixed(0)} s.`,
);
console.log(`${tally.doubted} skips differ from the plain run.`);
