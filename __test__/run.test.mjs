import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import * as didrun from "@megapixel99/didrun";
import { count } from "@megapixel99/didrun/evidence";
import test from "ava";
import { host, isAlive, js, pidIn, scratch, sh } from "./support.mjs";

const { run, evidence, exitCodeFor, report } = didrun;
const ran = { evidence: [evidence.matches("ran")] };

test("the result is a plain object with exactly the documented fields", async (t) => {
  const command = js("process.stdout.write('\\x1b[1m3 passed\\r\\n'); console.error('aside')");
  const { durationMs, ...result } = await run(command, { evidence: [count(/(\d+) passed/)] });
  t.true(Number.isInteger(durationMs));
  const name = String.raw`output reports at least 1 via /(\d+) passed/`;
  t.deepEqual(result, {
    command,
    state: "ran-and-passed",
    cause: "passed",
    ok: true,
    code: 0,
    signal: null,
    killed: false,
    stdout: "\x1b[1m3 passed\r\n",
    stderr: "aside\n",
    truncated: false,
    checks: [{ name, satisfied: true, detail: "3 (needed 1), from 1 match", weak: false }],
  });
});

test("import and require give the same things", (t) => {
  const required = createRequire(import.meta.url)("@megapixel99/didrun");
  for (const name of Object.keys(required)) t.is(didrun[name], required[name]);
  t.is(count, evidence.count);
  const { DID_NOT_RUN, RAN_AND_PASSED, RAN_AND_FAILED, RAN_AND_FAILED_WRONGLY } = didrun;
  t.deepEqual(
    [
      DID_NOT_RUN,
      RAN_AND_PASSED,
      RAN_AND_FAILED,
      RAN_AND_FAILED_WRONGLY,
      didrun.EXIT_DID_NOT_RUN,
      didrun.EXIT_WRONG_FAILURE,
    ],
    ["did-not-run", "ran-and-passed", "ran-and-failed", "ran-and-failed-wrongly", 3, 4],
  );
});

test("exitCodeFor and report answer at once, through JSON, and for a Promise", async (t) => {
  const pending = run(js("console.log('ran'); process.exitCode = 3"), ran);
  const result = JSON.parse(JSON.stringify(await pending));
  t.is(exitCodeFor(result), 1);
  t.regex(
    report(result),
    /^ran, and failed {2}\(exit 3, \d+ms\)\n {2}ok {2}output matches \/ran\/: matched 'ran'\n/,
  );
  t.is(await exitCodeFor(pending), 1);
  t.is(await report(pending), report(result));
  for (const other of [undefined, {}, { state: "fine" }, { ok: true }]) {
    t.throws(() => exitCodeFor(other), { instanceOf: TypeError });
  }
});

test("a bad call rejects with a TypeError that names the mistake", async (t) => {
  const mistakes = [
    [undefined, /at least one evidence predicate/],
    [{ evidence: [] }, /at least one evidence predicate/],
    [{ evidence: [/ran/] }, /evidence\[0\] is not a predicate/],
    [{ evidence: [evidence.rejects("x")] }, /not evidence/],
    [{ ...ran, timout: 5 }, /unknown option timout; there are .*timeout/],
    [{ ...ran, onFile() {} }, /unknown option onFile/],
    [{ ...ran, timeout: "5" }, /timeout must be a number of milliseconds, 0 or more, not "5"/],
    [{ ...ran, timeout: NaN }, /not NaN/],
    [{ ...ran, timeout: -1 }, /not -1/],
    [{ ...ran, expectFailure: "(" }, /bad regex/],
    [{ ...ran, env: { A: {} } }, /env must be/],
    [{ ...ran, env: { A: "\0" } }, /NUL/],
    [{ ...ran, input: 5 }, /input must be/],
    [{ ...ran, signal: {} }, /AbortSignal/],
    [{ ...ran, maxCapture: 1.5 }, /whole number/],
  ];
  for (const [options, message] of mistakes)
    await t.throwsAsync(run(js(""), options), { instanceOf: TypeError, message });
  for (const command of ["echo ran", [], [1], undefined])
    await t.throwsAsync(run(command, ran), { instanceOf: TypeError });
});

test("a failed spawn rejects with its code", async (t) => {
  await t.throwsAsync(run(["no-such-program"], ran), { code: "ENOENT", message: /not found/ });
  await t.throwsAsync(run(js(""), { ...ran, cwd: "no-such-place" }), {
    code: "ENOENT",
    message: /working directory/,
  });
  await t.throwsAsync(run([scratch(t)], ran), { code: "EACCES" });
});

test("env is merged, and cwd is where the command and its paths start", async (t) => {
  const cwd = scratch(t);
  const code =
    "const { A, HOME, PATH } = process.env; fs.writeFileSync('out', JSON.stringify([A, HOME, !PATH]))";
  const options = {
    evidence: [evidence.wrote("out")],
    env: { A: "é", HOME: undefined },
    cwd: pathToFileURL(cwd),
  };
  t.true((await run(js(code), options)).ok);
  t.is(fs.readFileSync(path.join(cwd, "out"), "utf8"), '["é",null,false]');
});

test("the environment and directory are those at the moment of the call", async (t) => {
  const cwd = scratch(t);
  const code = `process.env.A = "ran"; const pending = run(sh("echo $A; pwd -P"), ran);
    process.env.A = "late"; process.chdir("/"); process.stdout.write((await pending).stdout);
    process.env = { PATH: process.env.PATH, A: "ran anew" }; process.stdout.write((await run(sh("echo $A"), ran)).stdout);`;
  t.is((await host(code, { cwd }).ended).stdout, `ran\n${cwd}\nran anew\n`);
});

test("stdin is empty unless there is input, which need not be read", async (t) => {
  const counted = async (input) => {
    const result = await run(js("console.log('ran', fs.readFileSync(0).length)"), { ...ran, input });
    return result.stdout;
  };
  t.deepEqual(await Promise.all([undefined, "é", Buffer.alloc(3e6)].map(counted)), [
    "ran 0\n",
    "ran 2\n",
    "ran 3000000\n",
  ]);
  t.true((await run(js("console.log('ran')"), { ...ran, input: Buffer.alloc(3e6) })).ok);
});

test("capture keeps head and tail, and evidence still sees the middle", async (t) => {
  const result = await run(js("console.log('head' + 'x'.repeat(1e6) + 'ran' + 'x'.repeat(1e6) + 'end')"), {
    ...ran,
    maxCapture: 8,
  });
  t.like(result, { ok: true, truncated: true, stdout: "headend\n" });
});

test("inherit shows the output and keeps it", async (t) => {
  const code = `console.log(JSON.stringify((await run(sh("echo ran; echo aside >&2"), { ...ran, inherit: true })).stdout))`;
  t.like(await host(code).ended, { stdout: 'ran\n"ran\\n"\n', stderr: "aside\n" });
});

test("an abort stops the whole command before it rejects", async (t) => {
  const [cwd, controller] = [scratch(t), new AbortController()];
  const pending = run(sh("trap '' TERM; sleep 600 & echo $! >pid; wait"), {
    ...ran,
    cwd,
    killAfter: 50,
    signal: controller.signal,
  });
  const pid = await pidIn(cwd);
  controller.abort("enough");
  t.is((await t.throwsAsync(pending, { name: "AbortError" })).cause, "enough");
  t.false(isAlive(pid));
  await t.throwsAsync(run(sh("touch late"), { ...ran, cwd, signal: controller.signal }), {
    name: "AbortError",
  });
  t.false(fs.existsSync(path.join(cwd, "late")));
});

test("a timeout finds a descendant that left the group and lost its parent", async (t) => {
  const cwd = scratch(t);
  const escape = `perl -MPOSIX -e 'setsid; open F, ">pid"; print F $$; close F; sleep 600'`;
  const script = process.platform === "linux" ? `(${escape} &)` : `${escape} & :`;
  t.like(await run(sh(`echo ran; ${script}; sleep 600`), { ...ran, cwd, timeout: 1000 }), {
    killed: true,
    code: 124,
  });
  t.false(isAlive(await pidIn(cwd)));
});
