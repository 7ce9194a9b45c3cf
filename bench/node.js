"use strict";
// The Node API.

const { spawn } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { monitorEventLoopDelay } = require("node:perf_hooks");
const { setTimeout: sleep } = require("node:timers/promises");
const { npmPeer, table, time, timeCalls } = require("./harness.js");
/** @type {typeof import("../index.js")} */
const { run, evidence } = require("../index.js");

/** @param {string[]} command */
async function judge(command) {
  const result = await run(command, { evidence: [evidence.count(/(\d+) passed/)] });
  if (!result.ok) throw new Error(`${command.join(" ")} came to ${result.state}`);
}

function collect() {
  return new Promise((resolve) => {
    const child = spawn("echo", ["1 passed"]);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    child.on("close", () => resolve(output));
  });
}

async function oneRun() {
  const load = (/** @type {string} */ file) => import(pathToFileURL(file).href);
  const { execa } = await load(`${npmPeer("execa", "9")}/index.js`);
  const { x } = await load(require.resolve("tinyexec", { paths: [npmPeer("tinyexec", "1")] }));
  const ours = { "`run()`": () => judge(["echo", "1 passed"]) };
  const peers = { tinyexec: () => x("echo", ["1 passed"]), execa: () => execa("echo", ["1 passed"]) };
  const rows = [
    ...(await timeCalls({ "`child_process.spawn`": collect, ...ours, ...peers }, 1001)),
    // After each of their forks, every page that this process writes to faults once.
    ...(await timeCalls({ "`run()`, with no forks in between": () => judge(["echo", "1 passed"]) }, 1001)),
    ...time({ "`posix_spawn` and wait, from Rust": ["echo", "1 passed"] }, { rounds: 1001 }).map(
      ({ name, ms }) => ({ name, ms }),
    ),
  ];
  const ballast = Array.from({ length: 100 }, () => Buffer.alloc(10_000_000, 1));
  const burdened = [
    ...(await timeCalls(ours, 1001)),
    ...(await timeCalls({ "`child_process.spawn`": collect }, 101)),
  ];
  const live = ballast.reduce((bytes, buffer) => bytes + buffer.length, 0) / 1e9;
  table("One run of `echo` from Node", [
    ...rows,
    ...burdened.map(({ name, ms }) => ({ name: `${name}, ${live} GB of Buffers live`, ms })),
  ]);
}

async function crowd() {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await sleep(10);
  await Promise.all(Array.from({ length: 500 }, () => judge(["sh", "-c", "sleep 0.5; echo 1 passed"])));
  delay.disable();
  console.log(
    `\nThe longest event-loop delay while 500 runs start together and end: ${(delay.max / 1e6).toFixed(1)} ms`,
  );
}

module.exports = async () => {
  await crowd();
  await oneRun();
};
