"use strict";
// Inputs that differ as much as they can, through each of the four interfaces, as ratios to their floor.

const { catCat, didrun, execute, log, root, time, timeCalls } = require("./harness.js");
const {
  COUNT,
  colouredLog,
  ordinaryLog,
  ourPython,
  runnerLogs,
  smallReports,
  trivialFiles,
} = require("./inputs.js");
const api = require("../index.js");

/**
 * @typedef {[kind: string, ...values: string[]][]} Evidence
 * @typedef {{ command: string[], floor: string[], evidence?: Evidence, cwd?: string, task?: "each" | "once" }} Case
 */

/** @type {Record<string, string>} */
const FLAGS = { count: "expect-count", matches: "expect", rejects: "reject" };
const REJECTED = String.raw`FATAL panicked segfault Traceback timeout OOM denied (?i)deprecated E\d{4}`.split(
  " ",
);

/**
 * @param {string} file
 * @param {Evidence} [evidence]
 * @returns {Case}
 */
const streamed = (file, evidence) => ({
  command: ["cat", file],
  floor: catCat(file),
  ...(evidence && { evidence }),
});

/** @returns {Record<string, Case>} */
function cases() {
  const file = ordinaryLog();
  const dribble = `dd if=${file} bs=1 count=300000; echo 1 passed`;
  const reports = { command: ["sh", "-c", "touch *.xml"], floor: ["sh", "-c", "touch *.xml; cat *.xml"] };
  return {
    "ordinary log": streamed(file),
    "short lines": streamed(log("short", 256, (n) => `${n % 100}\n`)),
    "one line": streamed(log("one-line", 256, (n) => `word${n} `)),
    "coloured log": streamed(colouredLog()),
    "a colour on every character": streamed(
      log("rainbow", 256, (n) => `\x1b[38;5;${n % 256}m${n % 80 ? "x" : "\n"}`),
    ),
    "a bar redrawn with CR": streamed(
      log("progress", 256, (n) => `\r\x1b[K[${"=".repeat(n % 30)}>] ${n % 100}%`),
    ),
    "non-ASCII text": streamed(log("wide", 256, (n) => `✓ тест ${n} 通过 — größe ${n % 977} 🙂\n`)),
    "on stderr": { ...streamed(file), command: ["sh", "-c", 'exec cat "$0" >&2', file] },
    "a match on every line": streamed(file, [["count", String.raw`in (\d+) ms`]]),
    "ten patterns": streamed(file, [
      ["count", COUNT],
      .../** @type {Evidence} */ (REJECTED.map((word) => ["rejects", word])),
    ]),
    "a pattern that spans lines": streamed(file, [["count", String.raw`ms\s+(\d+)\s+passed`]]),
    "look-ahead": streamed(file, [["count", String.raw`\d+(?= passed)`]]),
    "look-behind": streamed(file, [["matches", String.raw`(?<=\d )passed`]]),
    "one byte a write, 300,000 times": {
      command: ["sh", "-c", dribble],
      floor: ["sh", "-c", `(${dribble}) | cat`],
    },
    "`--tests` on pytest output": streamed(runnerLogs().pytest, [["tests"]]),
    "5,000 small JUnit reports": { ...reports, evidence: [["junit", "*.xml"]], cwd: smallReports() },
    "`each` on 1,000 files": {
      task: "each",
      command: ["cat"],
      floor: ["xargs", "-a", "list", "-P2", "-n1", "cat"],
      evidence: [["tap"]],
      cwd: trivialFiles(1000),
    },
    "`once`, skipping in this repository": {
      task: "once",
      command: ["echo", "1 passed"],
      floor: ["git", "status", "--porcelain", "-uall"],
      cwd: root,
    },
  };
}

/** @param {Case} given */
async function measure({ task, command, floor, cwd = root, evidence = [["count", COUNT]] }) {
  const rounds = 3;
  const flags = evidence.flatMap(([kind, ...values]) => [`--${FLAGS[kind] ?? kind}`, ...values]);
  const words = [
    ...(task === "each" ? [task, "*.t", "-j2"] : task ? [task] : []),
    ...flags,
    "--",
    ...command,
  ];
  const commands = { floor, command: [didrun, ...words], launcher: ["node", `${root}/bin/didrun`, ...words] };

  const options = {
    cwd,
    evidence: evidence.map(([kind, ...values]) => Reflect.get(api.evidence, kind)(...values)),
  };
  /** @type {() => Promise<any>} */
  const start = () =>
    task === "each"
      ? api.each("*.t", command, { ...options, jobs: 2 })
      : api[task ?? "run"](command, options);
  const fromNode = async () => require("node:assert").ok((await start()).ok);
  const request = JSON.stringify({ task, command, evidence, cwd, rounds });
  return [
    ...[...time(commands, { rounds, cwd }), ...(await timeCalls({ fromNode }, rounds))].map(({ ms }) => ms),
    JSON.parse(execute(ourPython(), `${__dirname}/time_runs.py`, request))[0],
  ];
}

module.exports = async () => {
  console.log(
    "\n### Through every interface\n\n| | floor, ms | command | launcher | Node | Python |\n|---|--:|--:|--:|--:|--:|",
  );
  for (const [name, given] of Object.entries(cases())) {
    const [floor = NaN, ...times] = await measure(given);
    console.log(
      `| ${name} | ${floor.toFixed(0)} | ${times.map((ms) => (ms / floor).toFixed(1)).join(" | ")} |`,
    );
  }
};
