"use strict";
// The Node API.

const { spawn } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { monitorEventLoopDelay } = require("node:perf_hooks");
const { setTimeout: sleep } = require("node:timers/promises");
const { catCat, npmPeer, table, time, timeCalls } = require("./harness.js");
const { colouredLog, ordinaryLog } = require("./inputs.js");
/** @type {typeof import("../index.js")} */
const { run, evidence } = require("../index.js");

/** @param {string[]} command */
async function judge(command, options = {}) {
  const result = await run(command, { evidence: [evidence.count(/(\d+) passed/)], ...options });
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
  const calls = { "`child_process.spawn`": collect, "`run()`": () => judge(["echo", "1 passed"]) };
  const peers = { tinyexec: () => x("echo", ["1 passed"]), execa: () => execa("echo", ["1 passed"]) };
  table("One run of `echo` from Node", await timeCalls({ ...calls, ...peers }, 1001));

  const ballast = Array.from({ length: 100 }, () => Buffer.alloc(10_000_000, 1));
  const alone = await timeCalls({ "`run()`, not in turn with the fork": calls["`run()`"] }, 1001);
  table(`The same with ${ballast.length / 100} GB of Buffers live`, [
    ...(await timeCalls(calls, 101)),
    ...alone,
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

async function streaming() {
  const calls = {
    "`run()`": () => judge(["cat", ordinaryLog()]),
    "`maxCapture: 65536`": () => judge(["cat", ordinaryLog()], { maxCapture: 65536 }),
    "coloured log": () => judge(["cat", colouredLog()]),
  };
  table("256 MiB of log from Node", [
    ...time({ "`cat log | cat`": catCat(ordinaryLog()) }),
    ...(await timeCalls(calls, 5)),
  ]);
}

module.exports = async () => {
  await crowd();
  await oneRun();
  await streaming();
};
