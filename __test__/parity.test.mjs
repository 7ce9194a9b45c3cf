// One table, through the native command, the launcher and the API. python/tests runs it too.

import fs from "node:fs";
import path from "node:path";
import { evidence, exitCodeFor, run } from "@megapixel99/didrun";
import test from "ava";
import { isAlive, native, pidIn, root, scratch, sh, start } from "./support.mjs";

const cases = JSON.parse(fs.readFileSync(path.join(root, "tests/fixtures/verdicts.json"), "utf8"));
const launcher = [process.execPath, path.join(root, "bin/didrun")];
const FLAGS = {
  matches: "expect",
  rejects: "reject",
  count: "expect-count",
  tookAtLeast: "took-at-least",
  exits: "expect-exit",
};

for (const { script, min, expectFailure, timeoutSeconds, state, code, exit, ...given } of cases) {
  test(`${script} by ${given.evidence} ${min ?? ""}`, async (t) => {
    const place = () => scratch(t, { old: "old" });
    const predicates = given.evidence.map(([kind, ...values]) => evidence[kind](...values, min && { min }));
    const timeout = timeoutSeconds && timeoutSeconds * 1000;
    const result = await run(sh(script), { evidence: predicates, expectFailure, timeout, cwd: place() });
    t.deepEqual([result.state, result.code, exitCodeFor(result)], [state, code, exit]);

    const options = Object.entries({ min, "expect-failure": expectFailure, timeout: timeoutSeconds }).filter(
      ([, value]) => value,
    );
    const flags = [...given.evidence, ...options].flatMap(([kind, ...values]) => [
      `--${FLAGS[kind] ?? kind}`,
      ...values.map(String),
    ]);
    for (const didrun of [[native], launcher]) {
      const ended = await start([...didrun, "--json", ...flags, "--", ...sh(script)], { cwd: place() }).ended;
      const printed = JSON.parse(ended.stdout);
      t.deepEqual([printed.state, printed.code, ended.code], [state, code, exit]);
    }
  });
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) {
  test(`the launcher passes ${signal} on, waits, and ends by it`, async (t) => {
    const cwd = scratch(t);
    const script = `trap 'echo cleaned; exit 0' ${signal.slice(3)}; sleep 600 & echo $! >pid; wait`;
    const { child, ended } = start([...launcher, "--expect", "cleaned", "--", ...sh(script)], {
      cwd,
      detached: true,
    });
    const pid = await pidIn(cwd);
    child.kill(signal);
    t.like(await ended, { signal, stdout: "cleaned\n" });
    t.false(isAlive(pid));
  });
}

test("the launcher passes on an argument that is not UTF-8", async (t) => {
  const script = `"$@" -q --expect e9 -- sh -c 'printf %s "$0" | od -An -tx1' "$(printf '\\351')"`;
  t.like(await start([...sh(script), "sh", ...launcher]).ended, { code: 0 });
});
