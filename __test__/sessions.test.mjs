// `each` and `once` through the API. Their rules are tested on the command.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { each, evidence, exitCodeFor, once, report } from "@megapixel99/didrun";
import test from "ava";
import { isAlive, js, native, pidIn, scratch, start } from "./support.mjs";

const files = { "a.sh": "echo 1..1; echo ok 1 - adds", "b.sh": "echo 1..1; echo not ok 1 - parses" };
const tap = [evidence.tap()];
const untimed = (value) =>
  JSON.parse(JSON.stringify(value, (key, part) => (key === "durationMs" ? 0 : part)));

test("each resolves to what --json prints, and tells of every file in order", async (t) => {
  const [cwd, told] = [scratch(t, files), []];
  const session = await each(["*.sh", "*.none"], ["sh"], {
    evidence: tap,
    cwd,
    jobs: 2,
    onFile: (file) => told.push(file),
  });
  t.deepEqual(told, session.files);
  const printed = await start([native, "each", "*.sh", "*.none", "--tap", "-j2", "--json", "--", "sh"], {
    cwd,
  }).ended;
  t.deepEqual(untimed(session), untimed(JSON.parse(printed.stdout)));
  t.is(exitCodeFor(untimed(session)), printed.code);
  t.regex(
    report(session),
    /✓ adds\n[^]*✗ parses\n[^]*\n3 files: 1 passed, 1 failed, 1 infrastructure-failure\n/,
  );
});

test("each takes custom predicates", async (t) => {
  const adds = { name: "adds", check: ({ stdout }) => ({ satisfied: stdout.includes("adds") }) };
  const session = await each("*.sh", ["sh"], { evidence: [adds], cwd: scratch(t, files) });
  t.deepEqual(
    session.files.map(({ outcome }) => outcome),
    ["passed", "did-not-run"],
  );
});

test("a throwing onFile stops the other jobs", async (t) => {
  const cwd = scratch(t, { ...files, "b.sh": "echo $$ >pid; exec sleep 600" });
  const onFile = async () => Promise.reject(new RangeError(await pidIn(cwd)));
  await t.throwsAsync(each("*.sh", ["sh"], { evidence: tap, cwd, jobs: 2, onFile }), {
    instanceOf: RangeError,
  });
  t.false(isAlive(await pidIn(cwd)));
});

test("once skips a pass, and runs again after a change", async (t) => {
  const cwd = scratch(t, { "source.txt": "one" });
  execFileSync("git", ["init", "--quiet"], { cwd });
  const check = (more) =>
    once(js("console.log('1..1\\nok 1')"), {
      evidence: tap,
      cwd,
      name: "unit",
      env: { DIDRUN_BACKEND: undefined },
      ...more,
    });
  t.like(await check(), { ok: true, skipped: false, recorded: true });
  const skipped = await check();
  t.like(skipped, { ok: true, skipped: true, tests: { passed: 1 } });
  t.regex(report(skipped), /^unit skipped: this exact code passed/);
  t.is(exitCodeFor(skipped), 0);
  t.false((await check({ force: true })).skipped);
  const custom = { evidence: [{ name: "mine", check: () => ({ satisfied: true }) }] };
  t.deepEqual([(await check(custom)).skipped, (await check(custom)).skipped], [false, false]);
  fs.writeFileSync(path.join(cwd, "source.txt"), "two");
  t.false((await check()).skipped);
  await t.throwsAsync(check({ keyenv: ["A"] }), { instanceOf: TypeError, message: /keyEnv/ });
});

(process.platform === "linux" ? test : test.skip)(
  "each skips the files that an edit did not touch",
  async (t) => {
    const cwd = scratch(t, { "a.sh": files["a.sh"], "b.sh": `. ./shared; ${files["a.sh"]}`, shared: "" });
    execFileSync("git", ["init", "--quiet"], { cwd });
    const check = () =>
      each("*.sh", ["sh"], {
        evidence: tap,
        cwd,
        once: true,
        trace: true,
        env: { DIDRUN_BACKEND: undefined },
      });
    await check();
    fs.writeFileSync(path.join(cwd, "shared"), "# edited");
    const session = await check();
    t.deepEqual(
      session.files.map(({ skipped }) => Boolean(skipped)),
      [true, false],
    );
    t.like(session.totals, { skippedFiles: 1, tests: { passed: 2 } });
  },
);
