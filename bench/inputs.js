"use strict";
// The logs that more than one suite streams.

const { log, pythonWith } = require("./harness.js");

/** @param {number} n */
const ordinary = (n) =>
  `2027-01-02T10:00:${n % 60} INFO worker-${n % 8} compiled src/module_${n}.rs in ${n % 977} ms\n`;

/** @param {number} n */
const coloured = (n) =>
  `\x1b[2m10:00:${n % 60}\x1b[0m \x1b[32mINFO\x1b[0m worker-${n % 8} compiled \x1b[1msrc/module_${n}.rs\x1b[22m in ${n % 977} ms\n`;

module.exports = {
  COUNT: String.raw`(\d+) passed`,
  ordinaryLog: (mebibytes = 256) => log("ordinary", mebibytes, ordinary),
  colouredLog: () => log("coloured", 256, coloured),
  pythonPeers: () => pythonWith("python-peers", "didrun==0.1.6", "zerocase"),
};
