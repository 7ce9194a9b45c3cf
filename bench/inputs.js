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

function runnerLogs() {
  const jestEnd =
    "Test Suites: 1 passed, 1 total\nTests:       9 passed, 9 total\nSnapshots:   0 total\nTime:        1 s\n";
  return {
    pytest: log(
      "pytest",
      256,
      (n) => `tests/test_cart.py::test_adds[${n}] PASSED${" ".repeat(24)}[ 50%]\n`,
      "===== 9 passed in 1.00s =====\n",
    ),
    jest: log("jest", 256, (n) => `    ✓ adds item ${n} to the cart (${n % 9} ms)\n`, jestEnd),
    go: log(
      "go",
      256,
      (n) => `=== RUN   TestAdds${n}\n--- PASS: TestAdds${n} (0.00s)\n`,
      "PASS\nok  \tshop\t1.000s\n",
    ),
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
