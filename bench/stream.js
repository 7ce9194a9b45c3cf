"use strict";
// Output through a count and on to /dev/null.

const fs = require("node:fs");
const path = require("node:path");
const { catCat, didrun, log, made, table, time } = require("./harness.js");
const { COUNT, colouredLog, ordinaryLog, pythonPeers } = require("./inputs.js");

/**
 * @param {string} file
 * @param {string[]} flags
 */
const judged = (file, ...flags) => [didrun, "--expect-count", COUNT, ...flags, "--", "cat", file];

const cyrillicLog = () =>
  log(
    "russian",
    256,
    (n) => `10:00:${n % 60} рабочий-${n % 8} собрал модуль ${n} за ${n % 977} мс\n`,
    "412 пройдено\n",
  );

/** A log with a path on every line, in which the last of the files is named only at the very end. */
function manyPaths() {
  const paths = Array.from({ length: 50_000 }, (_, n) => `src/area${n % 50}/part${n % 1000}/file-${n}.ts`);
  const cwd = made("many-paths", (root) => {
    for (const file of paths.map((name) => path.join(root, name))) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, "");
    }
  });
  /** @param {number} n */
  const line = (n) =>
    `12:00:${n % 60} checked ${paths[(n * 7919) % paths.length]} in ${n % 97} ms, no problems\n`;
  return { cwd, named: log("paths", 256, line, paths.join("\n")) };
}

module.exports = () => {
  const file = ordinaryLog();
  const ours = {
    "`cat log | cat`": catCat(file),
    "`--expect-count`": judged(file),
    "coloured log": judged(colouredLog()),
    "a match on every line": [didrun, "--expect-count", String.raw`in (\d+) ms`, "--", "cat", file],
    "Cyrillic text": [didrun, "--expect-count", String.raw`(\d+) пройдено`, "--", "cat", cyrillicLog()],
    "into a further pipe": ["sh", "-c", '"$@" | cat', "sh", ...judged(file)],
    "with `--json`": judged(file, "--json"),
  };
  const peer = { "didrun 0.1.6": [`${pythonPeers()}/didrun`, ...judged(file).slice(1)] };
  table("256 MiB of log", [...time(ours, { rounds: 11 }), ...time(peer, { rounds: 1 })]);

  const { cwd, named } = manyPaths();
  const mentions = [didrun, "--mentions", "src/**/*.ts", "--", "cat", named];
  table(
    "50,000 paths in 256 MiB",
    time({ "`cat log | cat`": catCat(named), "`--mentions`": mentions }, { cwd }),
  );

  const large = {
    "Ten times the log": ordinaryLog(2560),
    "One line of 1 GiB": log("one-line", 1024, (n) => `word${n} `),
  };
  for (const [name, file] of Object.entries(large)) {
    table(name, time({ "`cat log | cat`": catCat(file), "`--expect-count`": judged(file) }, { rounds: 3 }));
  }
};
