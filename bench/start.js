"use strict";
// What wrapping costs when the command does nothing.

const { didrun, root, table, time } = require("./harness.js");
const { COUNT, pythonPeers } = require("./inputs.js");

module.exports = () => {
  const echo = ["echo", "===== 1 passed in 0.01s ====="];
  const count = ["--expect-count", COUNT, "--", ...echo];
  const native = {
    "`timeout 60 echo`": ["timeout", "60", ...echo],
    "`--expect-count`": [didrun, ...count],
    "`--expect-count --timeout`": [didrun, "--timeout", "60", ...count],
    "`--tests`": [didrun, "--tests", "--", ...echo],
    "`--expect '\\w+ passed'`": [didrun, "--expect", String.raw`\b\w+ passed`, "--", ...echo],
  };
  const interpreted = {
    "the Node launcher": ["node", `${root}/bin/didrun`, ...count],
    "`node -e 0`": ["node", "-e", "0"],
    "didrun 0.1.6": [`${pythonPeers()}/didrun`, ...count],
  };
  table("Wrapping `echo`", [...time(native, { rounds: 500 }), ...time(interpreted, { rounds: 21 })]);
};
