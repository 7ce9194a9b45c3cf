// Evidence that everything ran, through the API. Its rules are tested on the command.

import fs from "node:fs";
import path from "node:path";
import { each, evidence, report, run } from "@megapixel99/didrun";
import test from "ava";
import { scratch, sh } from "./support.mjs";

const onLinux = process.platform === "linux" ? test : test.skip;
const sources = { "p/a/index.js": "", "p/b/index.js": "", "p/b/skip.js": "" };

test("mentions and wroteEach name what is missing", async (t) => {
  const checks = [evidence.mentions(["p/*/*.js", "!**/skip.js"]), evidence.wroteEach("p/*/dist")];
  const result = await run(sh("echo p/a/index.js | tee p/b/dist"), {
    evidence: checks,
    cwd: scratch(t, sources),
  });
  t.like(result, { state: "did-not-run", cause: "missing-evidence" });
  t.regex(report(result), /never named: p\/b\/index\.js\n.*not written for p\/a\n/);
});

test("a RegExp with named groups counts tests", async (t) => {
  const pattern = /(?<passed>\d+) good(, (?<skipped>\d+) off)?/;
  const judged = (options) =>
    run(["echo", "3 good, 2 off"], { evidence: [evidence.testsPattern(pattern, options)] });
  t.like(await judged({ maxSkipped: 2 }), { cause: "passed", parts: [{ passed: 3, skipped: 2 }] });
  t.is((await judged({ maxSkipped: 1 })).state, "did-not-run");
  t.throws(() => evidence.tests({ maxSkipped: -1 }), {
    instanceOf: TypeError,
    message: /maxSkipped must be/,
  });
});

test("the variable in env updates a baseline by part", async (t) => {
  const cwd = scratch(t, { "a.sh": "echo x; echo x", "b.sh": "echo x" });
  const options = { evidence: [evidence.count("x", { by: "matches" })], cwd, baseline: "b.json" };
  t.true((await each("*.sh", ["sh"], { ...options, env: { DIDRUN_BASELINE: "update", CI: undefined } })).ok);
  fs.writeFileSync(path.join(cwd, "a.sh"), "echo x");
  t.regex(report(await each("*.sh", ["sh"], options)), /a\.sh: 2, now 1/);
});

onLinux("runs that overlap each have their own trace", async (t) => {
  const cwd = scratch(t, sources);
  const reading = (file) => run(["cat", file], { evidence: [evidence.reads("p/a/*.js")], cwd });
  const files = Array.from({ length: 20 }, (_, n) => `p/${n % 2 ? "a" : "b"}/index.js`);
  const results = await Promise.all(files.map(reading));
  t.deepEqual(
    results.map(({ ok }) => ok),
    files.map((file) => file.startsWith("p/a")),
  );
});
