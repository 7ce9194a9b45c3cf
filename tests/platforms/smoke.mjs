// The main job, by command and by API, with nothing but Node: for any platform and any way of installing.
//
//   node smoke.mjs PACKAGE COMMAND...   PACKAGE is resolved from the working directory

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

const [name, program, ...leading] = process.argv.slice(2);
const js = (code) => [process.execPath, "-e", code];
const didrun = (...args) => spawnSync(program, [...leading, ...args], { encoding: "utf8" });
const judged = (code) => didrun("--expect-count", "([0-9]+) passed", "--", ...js(code)).status;

assert.equal(judged("console.log('3 passed')"), 0);
assert.equal(judged("console.log('0 passed')"), 3);
assert.equal(judged("console.log('3 passed'); process.exitCode = 7"), 7);
assert.equal(didrun("--", ...js("")).status, 2);

const { run, evidence } = createRequire(path.resolve("index.js"))(name);
const counted = { evidence: [evidence.count(/(\d+) passed/)] };
assert.equal((await run(js("console.log('3 passed')"), counted)).state, "ran-and-passed");
assert.equal((await run(js("console.log('0 passed')"), counted)).state, "did-not-run");

const spawnsGrandchild = `const forever = "setInterval(() => {}, 1000)";
  console.log(child_process.spawn(process.execPath, ["-e", forever], { stdio: "inherit" }).pid + " passed");`;
const timedOut = await run(js(spawnsGrandchild), { ...counted, timeout: 1500 });
assert.deepEqual([timedOut.code, timedOut.killed, timedOut.notes], [124, true, undefined]);

if (process.platform === "win32") {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "didrun-"));
  fs.writeFileSync(path.join(cwd, "show.js"), "console.log(JSON.stringify(process.argv.slice(2)))");
  fs.writeFileSync(path.join(cwd, "show.cmd"), `@"${process.execPath}" "%~dp0show.js" %*`);
  const awkward = ["a b", 'say "hi"', "a&b", "%PATH%", ""];
  const shown = await run(["show", ...awkward], { evidence: [evidence.matches("a")], cwd });
  assert.deepEqual(JSON.parse(shown.stdout), awkward);
  assert.ok((await run(["npm", "--version"], { evidence: [evidence.matches(/^\d+\./)] })).ok);
}
console.log("smoke: 1 passed, 0 failed");
