// Runs each real runner under `didrun --tests`. A runner that is not installed fails every case.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { describe, test } from "node:test";

import { runners } from "./runners.js";

const env = {
  ...process.env,
  PATH: join(import.meta.dirname, "node_modules", ".bin") + delimiter + process.env.PATH,
  // With this set, an inner `node --test` takes itself for a child of ours and runs nothing.
  NODE_TEST_CONTEXT: undefined,
};

const plain = (runner) => runner.command;
const scenarios = [
  { title: "passes", tests: ["passed", "passed", "skipped"], state: "ran-and-passed", counts: [2, 0] },
  { title: "fails", tests: ["passed", "failed"], state: "ran-and-failed", counts: [1, 1] },
  { title: "skips every test", tests: ["skipped", "skipped"], state: "did-not-run", counts: [0, 0] },
  {
    title: "has a typo in its filter",
    tests: ["passed"],
    command: (runner) => [...runner.command, ...runner.typo],
    state: "did-not-run",
    counts: [0, 0],
  },
  {
    title: "fails behind a pipe",
    tests: ["passed", "failed"],
    command: (runner) => ["sh", "-c", '"$@" 2>&1 | cat', "sh", ...runner.command],
    state: "ran-and-failed",
    counts: [1, 1],
  },
];

function writeProject(context, runner, tests) {
  const folder = mkdtempSync(join(tmpdir(), "didrun-live-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const source = tests.map((outcome, index) => `${runner[outcome](`case_${index}`)}\n`).join("");
  for (const [file, text] of Object.entries(runner.files(source))) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  return folder;
}

for (const runner of runners) {
  describe(runner.command.join(" "), () => {
    for (const { title, tests, command = plain, state, counts } of scenarios) {
      test(title, (context) => {
        const cwd = writeProject(context, runner, tests);
        const argv = ["--tests", "--json", "--timeout", "5m", "--", ...command(runner)];
        const { stdout, stderr, status } = spawnSync(process.env.DIDRUN, argv, {
          cwd,
          env,
          encoding: "utf8",
        });
        assert.notEqual(status, 2, stdout + stderr);
        const result = JSON.parse(stdout);
        const seen = [result.state, result.tests?.runner, result.tests?.passed, result.tests?.failed];
        assert.deepEqual(seen, [state, runner.name, ...counts], stdout);
      });
    }
  });
}
