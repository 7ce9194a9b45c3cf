"use strict";
// Output through the evidence and on to /dev/null, in shapes that differ as much as they can.

const { catCat, didrun, log, root, table, time } = require("./harness.js");
const { COUNT, colouredLog, ordinaryLog, pythonPeers } = require("./inputs.js");

const count = ["--expect-count", COUNT];

/**
 * @param {string} file
 * @param {string[]} flags
 */
const judged = (file, flags = count) => [didrun, ...flags, "--", "cat", file];

function patterns() {
  const file = ordinaryLog();
  const words = [
    "FATAL",
    "panicked",
    "segfault",
    "Traceback",
    "no tests",
    "OOM",
    "denied",
    "(?i)deprecated",
    "E\\d{4}",
  ];
  const ours = time({
    "`cat log | cat`": catCat(file),
    "`--expect-count`": judged(file),
    "coloured log": judged(colouredLog()),
    "on stderr": [didrun, ...count, "--", "sh", "-c", 'exec cat "$0" >&2', file],
    "into a pipe": ["sh", "-c", '"$@" | cat', "sh", ...judged(file)],
    "with `--json`": judged(file, ["--json", ...count]),
    "through the Node launcher": ["node", `${root}/bin/didrun`, ...judged(file).slice(1)],
    "a match on every line": judged(file, ["--expect-count", String.raw`in (\d+) ms`]),
    "ten patterns": judged(file, [...count, ...words.flatMap((word) => ["--reject", word])]),
    "a pattern that spans lines": judged(file, ["--expect-count", String.raw`ms\s+(\d+)\s+passed`]),
    "look-ahead": judged(file, ["--expect-count", String.raw`\d+(?= passed)`]),
    "look-behind": judged(file, ["--expect", String.raw`(?<=\d )passed`]),
  });
  const peer = time({ "didrun 0.1.6": [`${pythonPeers()}/didrun`, ...judged(file).slice(1)] }, { rounds: 1 });
  table("256 MiB of log", [...ours, ...peer]);
}

function shapes() {
  const files = {
    "short lines": log("short", 256, (n) => `${n % 100}\n`),
    "non-ASCII text": log("wide", 256, (n) => `✓ тест ${n} 通过 — größe ${n % 977} 🙂\n`),
    "a colour on every character": log("rainbow", 256, (n) => `\x1b[38;5;${n % 256}m${n % 80 ? "x" : "\n"}`),
    "a progress bar, redrawn with CR": log(
      "progress",
      256,
      (n) => `\r\x1b[K[${"=".repeat(n % 30)}>] ${n % 100}%`,
    ),
    "one line of 1 GiB": log("one-line", 1024, (n) => `word${n} `),
    "ten times the log": ordinaryLog(2560),
  };
  for (const [name, file] of Object.entries(files)) {
    table(name, time({ "`cat log | cat`": catCat(file), "`--expect-count`": judged(file) }, { rounds: 3 }));
  }
  const dribble = `dd if=${ordinaryLog()} bs=1 count=1000000; echo 1 passed`;
  const commands = {
    "`dd | cat`": ["sh", "-c", `(${dribble}) | cat`],
    "`--expect-count`": [didrun, ...count, "--", "sh", "-c", dribble],
  };
  table("one byte a write, 1,000,000 times", time(commands, { rounds: 3 }));
}

module.exports = () => {
  patterns();
  shapes();
};
