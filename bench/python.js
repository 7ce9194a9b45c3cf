"use strict";
// The Python API. DIDRUN_PYTHON names an interpreter that has the wheel; otherwise one is built.

const { catCat, execute, pythonWith, root, table, time } = require("./harness.js");
const { ordinaryLog, pythonPeers } = require("./inputs.js");

/**
 * @param {string} python
 * @param {number} rounds
 * @param {string[]} command
 * @returns {number[]} The medians of `subprocess.run` and of `didrun.run`.
 */
const medians = (python, rounds, ...command) =>
  JSON.parse(execute(python, `${__dirname}/time_runs.py`, String(rounds), ...command));

module.exports = () => {
  const ours = process.env.DIDRUN_PYTHON ?? `${pythonWith("python-ours", root)}/python`;
  const peer = `${pythonPeers()}/python`;
  const [plain = NaN, echo = NaN] = medians(ours, 1001, "echo", "1 passed");
  table("One run of `echo` from Python", [
    { name: "`subprocess.run`", ms: plain },
    { name: "`run()`", ms: echo },
  ]);
  table("256 MiB of log from Python", [
    ...time({ "`cat log | cat`": catCat(ordinaryLog()) }),
    { name: "`run()`", ms: medians(ours, 5, "cat", ordinaryLog())[1] ?? NaN },
    { name: "didrun 0.1.6", ms: medians(peer, 1, "cat", ordinaryLog())[1] ?? NaN },
  ]);
};
