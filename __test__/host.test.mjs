// The addon inside somebody else's process.

import fs from "node:fs";
import test from "ava";
import { eventually, host, isAlive, js, pidIn, root, scratch, start } from "./support.mjs";

const onLinux = process.platform === "linux" ? test : test.skip;
const LINGERING = `run(sh("trap '' INT TERM; sleep 600 & echo $! >pid; wait"), ran);`;

onLinux("the host's signals are left as they were, and the command's are the defaults", async (t) => {
  const code = `const signals = () => fs.readFileSync("/proc/self/status", "utf8").match(/^Sig(Ign|Blk).*/gm).join();
    const before = signals();
    const { stdout } = await run(["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"], { evidence: [evidence.matches("Sig")] });
    console.log(before === signals(), /[1-9a-f]\\w*$/m.test(stdout.replace(/^\\w+/gm, "")));`;
  t.like(await host(code).ended, { stdout: "true false\n", stderr: "" });
});

test("it takes turns with child_process, and only a pending run keeps Node alive", async (t) => {
  const code = `const { spawnSync, exec } = require("node:child_process");
    for (let turn = 0; turn < 20; turn++) {
      const pending = run(sh("echo ran; exit 7"), ran);
      const theirs = new Promise((resolve) => exec("exit 9", (error) => resolve(error.code)));
      assert.deepEqual([spawnSync("sh", ["-c", "exit 8"]).status, (await pending).code, await theirs], [8, 7, 9]);
    }
    run(sh("sleep 0.2; echo ran"), ran).then(({ state }) => console.log(state));`;
  t.like(await host(code).ended, { code: 0, stdout: "ran-and-passed\n", stderr: "" });
});

test("a worker's run gets that worker's environment", async (t) => {
  const inWorker = `const { run, evidence } = require(${JSON.stringify(root)});
    run(["sh", "-c", "echo $WHOSE"], { evidence: [evidence.matches("its own")] }).then(({ ok }) => console.log(ok))`;
  const code = `new worker_threads.Worker(${JSON.stringify(inWorker)}, { eval: true, env: { WHOSE: "its own" } })`;
  t.like(await host(code).ended, { stdout: "true\n", stderr: "" });
});

test("ending 50 workers mid-run neither crashes nor leaves a child", async (t) => {
  const cwd = scratch(t);
  const inWorker = `const { run, evidence } = require(${JSON.stringify(root)});
    const { workerData } = require("node:worker_threads");
    const options = { evidence: [evidence.matches("ran")] };
    run(["sh", "-c", "sleep 600 & echo $! >new; mv new " + workerData + "; wait"], options);
    (async () => { for (;;) await run(["echo"], options); })();`;
  const code = `for (let turn = 0; turn < 50; turn++) {
      const worker = new worker_threads.Worker(${JSON.stringify(inWorker)}, { eval: true, workerData: turn });
      while (!fs.existsSync(String(turn))) await timers.promises.setTimeout(1);
      await worker.terminate();
    }
    console.log("ended"); process.stdin.resume();`;
  // The addon is loaded by the workers alone, so that it could be unloaded with each of them.
  const { child, ended } = start(js(`(async () => { ${code} })()`), { cwd });
  await Promise.race([new Promise((resolve) => child.stdout.once("data", resolve)), ended]);
  for (const name of fs.readdirSync(cwd)) {
    const pid = await pidIn(cwd, name);
    await eventually(() => !isAlive(pid));
  }
  child.stdin.end();
  t.like(await ended, { code: 0, stdout: "ended\n", stderr: "" });
});

for (const [how, end, expected] of [
  ["process.exit", "process.exit(5)", { code: 5 }],
  ["an uncaught error", "throw new Error('mine')", { code: 1 }],
  ["Ctrl-C", "process.kill(process.pid, 'SIGINT')", { signal: "SIGINT" }],
  ["SIGKILL", "process.kill(process.pid, 'SIGKILL')", { signal: "SIGKILL" }],
]) {
  test(`a script that ends by ${how} leaves no child`, async (t) => {
    const cwd = scratch(t);
    const { child, ended } = host(`${LINGERING} process.stdin.on("data", () => { ${end} })`, { cwd });
    const pid = await pidIn(cwd);
    child.stdin.write("end");
    t.like(await ended, expected);
    await eventually(() => !isAlive(pid));
  });
}

test("500 concurrent runs each get their own result", async (t) => {
  const code = `const numbers = [...Array(500).keys()];
    const results = await Promise.all(numbers.map((n) => run(sh("sleep 0.2; echo ran " + n + "; exit " + n % 2), ran)));
    assert.deepEqual(results.map(({ stdout, code }) => stdout + code), numbers.map((n) => "ran " + n + "\\n" + n % 2));
    const late = await Promise.all(numbers.map(() => run(sh("sleep 600"), { ...ran, timeout: 500 })));
    assert(late.every(({ killed }) => killed));`;
  t.like(await host(code).ended, { code: 0, stderr: "" });
});

onLinux("10,000 runs in a row leak nothing", async (t) => {
  const code = `const many = async (count) => { while (count--) assert((await run(["echo", "ran"], ran)).ok); };
    const tasks = () => fs.readdirSync("/proc/self/task");
    await many(1000); gc();
    const [descriptors, threads, memory] = [fs.readdirSync("/proc/self/fd").length, tasks().length, process.memoryUsage.rss()];
    await many(10000); gc();
    assert.equal(fs.readdirSync("/proc/self/fd").length, descriptors);
    assert(process.memoryUsage.rss() - memory < 16e6);
    while (tasks().length > threads) await timers.promises.setTimeout(10);
    assert.equal(child_process.execSync("ps -o comm= --ppid $PPID", { encoding: "utf8" }).replace(/^(sh|ps)\\n/, ""), "");`;
  t.like(await host(code, {}, ["--expose-gc", "--max-semi-space-size=1"]).ended, { code: 0, stderr: "" });
});

test("running out of descriptors is a clear rejection, and passes", async (t) => {
  const code = `const held = [];
    try { for (;;) held.push(fs.openSync("/dev/null")); } catch {}
    let result;
    while (!(result = await run(sh("echo ran"), ran).catch((error) => assert.equal(error.code, "EMFILE")))) {
      fs.closeSync(held.pop());
    }
    console.log(result.state);`;
  t.like(await host(code).ended, { stdout: "ran-and-passed\n", stderr: "" });
});
