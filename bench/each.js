"use strict";
// One run a file, two at a time.

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { didrun, table, time } = require("./harness.js");
const { trivialFiles } = require("./inputs.js");

module.exports = () => {
  const each = [didrun, "each", "*.t", "-j2", "--tap", "--"];
  const commands = {
    "`xargs -P2 -n1`": ["xargs", "-a", "list", "-P2", "-n1", "cat"],
    "`each --tap`": [...each, "cat"],
  };
  const hasParallel = !spawnSync("parallel", ["--version"]).error;
  const peer = hasParallel && { "GNU parallel": ["parallel", "-a", "list", "-j2", "cat"] };
  table("1,000 files, two jobs", time({ ...commands, ...peer }, { cwd: trivialFiles(1000) }));

  const last = "09999.t";
  const slowThenChatty = `case $0 in 00000.t) until [ -e done ]; do sleep 0.2; done; rm done;; ${last}) : >done;; esac
    printf '%020000d\\n' 0; exec cat $0`;
  const large = { ...commands, "the first slow, the rest 20 kB each": [...each, "sh", "-c", slowThenChatty] };
  const reported = [
    didrun,
    "each",
    "*.t",
    "-j2",
    "--tap-file",
    "out/{/.}-*.tap",
    "--",
    "cp",
    "{}",
    "out/{/.}-1.tap",
  ];
  fs.mkdirSync(`${trivialFiles(10_000)}/out`, { recursive: true });
  Object.assign(large, { "a report glob for each": reported });
  table("10,000 files, two jobs", time(large, { rounds: 1, cwd: trivialFiles(10_000) }));
};
