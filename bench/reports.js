"use strict";
// Evidence that understands tests.

const fs = require("node:fs");
const { catCat, didrun, log, made, table, time } = require("./harness.js");
const { pythonPeers } = require("./inputs.js");

/** @param {number} cases */
function suite(cases) {
  const one = (/** @type {number} */ n) =>
    `<testcase classname="shop.Cart${n % 500}" name="adds item ${n}" time="0.001"/>\n`;
  return `<testsuite name="shop">\n${Array.from({ length: cases }, (_, n) => one(n)).join("")}</testsuite>\n`;
}

function runners() {
  const jestEnd =
    "Test Suites: 1 passed, 1 total\nTests:       9 passed, 9 total\nSnapshots:   0 total\nTime:        1 s\n";
  const files = {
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
  for (const [name, file] of Object.entries(files)) {
    table(
      `256 MiB of ${name} output`,
      time({ "`cat log | cat`": catCat(file), "`--tests`": [didrun, "--tests", "--", "cat", file] }),
    );
  }
  const tap = made("points.tap", (file) => {
    const points = Array.from({ length: 5_000_000 }, (_, n) => `ok ${n + 1} - adds item ${n} to the cart\n`);
    fs.writeFileSync(file, `1..${points.length}\n${points.join("")}`);
  });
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

  const many = made("reports", (directory) => {
    fs.mkdirSync(directory);
    for (let n = 0; n < 5000; n++) fs.writeFileSync(`${directory}/${n}.xml`, suite(10));
  });
  const small = {
    "`touch *.xml; cat *.xml`": ["sh", "-c", "touch *.xml; cat *.xml"],
    "`--junit '*.xml'`": [didrun, "--junit", "*.xml", "--", "sh", "-c", "touch *.xml"],
    "`--wrote .`": [didrun, "--wrote", ".", "--", "sh", "-c", "touch *.xml"],
  };
  table("5,000 small reports", time(small, { cwd: many }));
}

module.exports = () => {
  runners();
  junit();
};
