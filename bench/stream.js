"use strict";
// Output through a count and on to /dev/null.

const { catCat, didrun, log, table, time } = require("./harness.js");
const { COUNT, colouredLog, ordinaryLog, pythonPeers } = require("./inputs.js");

/**
 * @param {string} file
 * @param {string[]} flags
 */
const judged = (file, ...flags) => [didrun, "--expect-count", COUNT, ...flags, "--", "cat", file];

module.exports = () => {
  const file = ordinaryLog();
  const ours = {
    "`cat log | cat`": catCat(file),
    "`--expect-count`": judged(file),
    "coloured log": judged(colouredLog()),
    "into a further pipe": ["sh", "-c", '"$@" | cat', "sh", ...judged(file)],
    "with `--json`": judged(file, "--json"),
  };
  const peer = { "didrun 0.1.6": [`${pythonPeers()}/didrun`, ...judged(file).slice(1)] };
  table("256 MiB of log", [...time(ours, { rounds: 11 }), ...time(peer, { rounds: 1 })]);

  const large = {
    "Ten times the log": ordinaryLog(2560),
    "One line of 1 GiB": log("one-line", 1024, (n) => `word${n} `),
  };
  for (const [name, file] of Object.entries(large)) {
    table(name, time({ "`cat log | cat`": catCat(file), "`--expect-count`": judged(file) }, { rounds: 3 }));
  }
};
