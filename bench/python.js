"use strict";
// The Python API.

const { catCat, execute, table, time } = require("./harness.js");
const { COUNT, ordinaryLog, ourPython, pythonPeers } = require("./inputs.js");

/**
 * @param {string} python
 * @param {object} request
 * @returns {number[]}
 */
const medians = (python, request) =>
  JSON.parse(
    execute(
      python,
      `${__dirname}/time_runs.py`,
      JSON.stringify({ evidence: [["count", COUNT]], ...request }),
    ),
  );

module.exports = () => {
  const [echo = NaN, plain = NaN] = medians(ourPython(), {
    command: ["echo", "1 passed"],
    rounds: 1001,
    beside_subprocess: true,
  });
  table("One run of `echo` from Python", [
    { name: "`subprocess.run`", ms: plain },
    { name: "`run()`", ms: echo },
  ]);
  const command = ["cat", ordinaryLog()];
  table("256 MiB of log from Python", [
    ...time({ "`cat log | cat`": catCat(ordinaryLog()) }),
    { name: "`run()`", ms: medians(ourPython(), { command, rounds: 5 })[0] ?? NaN },
    { name: "didrun 0.1.6", ms: medians(`${pythonPeers()}/python`, { command, rounds: 1 })[0] ?? NaN },
  ]);
};
