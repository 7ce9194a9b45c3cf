"use strict";
// Evidence that understands tests.

const fs = require("node:fs");
const { catCat, didrun, made, table, time } = require("./harness.js");
const { pythonPeers, runnerLogs, suite } = require("./inputs.js");

function runners() {
  for (const [name, file] of Object.entries(runnerLogs())) {
    table(
      `256 MiB of ${name} output`,
      time({ "`cat log | cat`": catCat(file), "`--tests`": [didrun, "--tests", "--", "cat", file] }),
    );
  }
  const points = (/** @type {number} */ count) =>
    made(`${count}.tap`, (file) => {
      const lines = Array.from({ length: count }, (_, n) => `ok ${n + 1} - adds item ${n} to the cart\n`);
      fs.writeFileSync(file, `1..${count}\n${lines.join("")}`);
    });
  const [tap, million] = [points(5_000_000), points(1_000_000)];
  const named = {
    "`--tap`": [didrun, "--tap", "--", "cat", million],
    "under `each`": [didrun, "each", million, "--tap", "--", "cat"],
    "into `--report-junit`": [didrun, "--tap", "--report-junit", `${million}.xml`, "--", "cat", million],
    both: [didrun, "each", million, "--tap", "--report-junit", `${million}.xml`, "--", "cat"],
  };
  table("1,000,000 TAP points, each by name", time(named, { rounds: 1 }));
  table(
    "5,000,000 TAP points",
    time({ "`cat log | cat`": catCat(tap), "`--tap`": [didrun, "--tap", "--", "cat", tap] }),
  );
}

function junit() {
  const [usual, large] = [500_000, 5_000_000].map((cases) =>
    made(`${cases}.xml`, (file) => fs.writeFileSync(file, suite(cases))),
  );
  const judged = (program = didrun, file = String(usual)) => [program, "--junit", file, "--", "touch", file];
  const commands = {
    "`--junit`": judged(),
    "ten times the cases": judged(didrun, large),
    zerocase: judged(`${pythonPeers()}/zerocase`),
  };
  table("A JUnit report of 500,000 cases", time(commands, { rounds: 3 }));
}

module.exports = () => {
  runners();
  junit();
};
