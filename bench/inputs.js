"use strict";
// What more than one suite needs.

const fs = require("node:fs");
const { log, made, pythonWith, root } = require("./harness.js");

/** @param {number} n */
const ordinary = (n) =>
  `2027-01-02T10:00:${n % 60} INFO worker-${n % 8} compiled src/module_${n}.rs in ${n % 977} ms\n`;

/** @param {number} n */
const coloured = (n) =>
  `\x1b[2m10:00:${n % 60}\x1b[0m \x1b[32mINFO\x1b[0m worker-${n % 8} compiled \x1b[1msrc/module_${n}.rs\x1b[22m in ${n % 977} ms\n`;

/** @param {number} cases */
function suite(cases) {
  const one = (/** @type {number} */ n) =>
    `<testcase classname="shop.Cart${n % 500}" name="adds item ${n}" time="0.001"/>\n`;
  return `<testsuite name="shop">\n${Array.from({ length: cases }, (_, n) => one(n)).join("")}</testsuite>\n`;
}

/**
 * @param {number} count
 * @param {(n: number) => string} line
 */
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("");

/** Each of these is a whole run of 2,000 tests, in files or packages of 100. */
const pytestRun = () =>
  "===== test session starts =====\ncollecting ... collected 2000 items\n\n" +
  times(
    2000,
    (n) => `tests/test_cart${Math.floor(n / 100)}.py::test_adds[${n}] PASSED${" ".repeat(24)}[ 50%]\n`,
  ) +
  "\n===== 2000 passed in 1.00s =====\n";

const jestRun = () =>
  times(
    20,
    (file) =>
      `PASS test/cart${file}.test.js\n  cart\n${times(100, (n) => `    ✓ adds item ${n} to the cart (${n % 9} ms)\n`)}\n`,
  ) +
  "Test Suites: 20 passed, 20 total\nTests:       2000 passed, 2000 total\nSnapshots:   0 total\nTime:        1 s\n";

const goRun = () =>
  times(
    20,
    (at) =>
      times(100, (n) => `=== RUN   TestAddsItem${n}\n--- PASS: TestAddsItem${n} (0.00s)\n`) +
      `PASS\nok  \texample.com/shop/cart${at}\t1.000s\n`,
  );

const nodeTapRun = () =>
  "TAP version 13\n" +
  times(
    2000,
    (n) =>
      `# Subtest: adds item ${n} to the cart\nok ${n + 1} - adds item ${n} to the cart\n  ---\n  duration_ms: 0.${n}\n  type: 'test'\n  ...\n`,
  ) +
  "1..2000\n# tests 2000\n# suites 0\n# pass 2000\n# fail 0\n# cancelled 0\n# skipped 0\n# todo 0\n# duration_ms 1\n";

/** Eight of turbo's tasks run jest, and take turns line by line. */
const labelledRuns = () =>
  jestRun().replace(/.*\n/g, (line) => times(8, (task) => `@shop/package-${task}:test: ${line}`));

function runnerLogs() {
  return {
    pytest: log("pytest-runs", 256, pytestRun, ""),
    jest: log("jest-runs", 256, jestRun, ""),
    go: log("go-runs", 256, goRun, ""),
    "Node's TAP": log("node-tap-runs", 256, nodeTapRun, ""),
    labelled: log("labelled-runs", 256, labelledRuns, ""),
  };
}

function smallReports() {
  return made("reports", (directory) => {
    fs.mkdirSync(directory);
    for (let n = 0; n < 5000; n++) fs.writeFileSync(`${directory}/${n}.xml`, suite(10));
  });
}

/** @param {number} count */
function trivialFiles(count) {
  return made(`files-${count}`, (directory) => {
    fs.mkdirSync(directory);
    const names = Array.from({ length: count }, (_, n) => `${String(n).padStart(5, "0")}.t`);
    for (const name of names) fs.writeFileSync(`${directory}/${name}`, "1..1\nok 1 - adds\n");
    fs.writeFileSync(`${directory}/list`, names.join("\n") + "\n");
  });
}

module.exports = {
  suite,
  runnerLogs,
  smallReports,
  trivialFiles,
  /** DIDRUN_PYTHON names an interpreter that has the wheel. Otherwise one is built, once. */
  ourPython: () => process.env.DIDRUN_PYTHON ?? `${pythonWith("python-ours", root)}/python`,
  COUNT: String.raw`(\d+) passed`,
  ordinaryLog: (mebibytes = 256) => log("ordinary", mebibytes, ordinary),
  colouredLog: () => log("coloured", 256, coloured),
  pythonPeers: () => pythonWith("python-peers", "didrun==0.1.6", "zerocase"),
};
