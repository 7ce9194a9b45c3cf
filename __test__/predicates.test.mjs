import { evidence, run } from "@megapixel99/didrun";
import test from "ava";
import path from "node:path";
import { js, scratch } from "./support.mjs";

const hello = js("console.log('hello')");
const custom = (check, more) => ({ name: "mine", check, ...more });

test("a custom predicate may be sync or async, and keeps its place among the others", async (t) => {
  const predicates = [
    custom((result, before) => ({ satisfied: result.stdout === before, detail: "seen" }), {
      before: async () => "hello\n",
    }),
    evidence.matches("hello"),
    custom(async ({ code }) => ({ name: "renamed", satisfied: code === 1 }), { weak: true }),
  ];
  const { state, checks } = await run(hello, { evidence: predicates });
  t.is(state, "did-not-run");
  t.deepEqual(checks, [
    { name: "mine", satisfied: true, detail: "seen", weak: false },
    { name: "output matches /hello/", satisfied: true, detail: "matched 'hello'", weak: false },
    { name: "renamed", satisfied: false, detail: "", weak: true },
  ]);
});

test("what a custom predicate throws is the rejection, and no slip of its passes", async (t) => {
  const error = new RangeError("mine");
  const fail = () => Promise.reject(error);
  await t.throwsAsync(run(hello, { evidence: [custom(fail)] }), { is: error });
  await t.throwsAsync(run(hello, { evidence: [custom(() => {}, { before: fail })] }), { is: error });
  for (const answer of [true, undefined, {}]) {
    await t.throwsAsync(run(hello, { evidence: [custom(() => answer)] }), { instanceOf: TypeError });
  }
  t.false((await run(hello, { evidence: [custom(() => ({ satisfied: Promise.resolve(false) }))] })).ok);
});

test("an abort does not wait for a custom predicate", async (t) => {
  const controller = new AbortController();
  const stuck = custom(() => new Promise(() => controller.abort()));
  await t.throwsAsync(run(hello, { evidence: [stuck], signal: controller.signal }), { name: "AbortError" });
});

test("a custom predicate never passes on truncated text", async (t) => {
  const { ok, checks } = await run(hello, { evidence: [custom(() => ({ satisfied: true }))], maxCapture: 2 });
  t.false(ok);
  t.regex(checks[0].detail, /truncated/);
  t.false(evidence.rejects("FAIL").check({ stdout: "fine", truncated: true }).satisfied);
});

test("a custom predicate can delegate to a built-in one", async (t) => {
  const file = path.join(scratch(t, { report: "old" }), "report");
  const wrote = evidence.wrote(file);
  const delegating = custom((result, before) => wrote.check(result, before), {
    before: () => wrote.before(),
  });
  t.false((await run(hello, { evidence: [delegating] })).ok);
  t.true(
    (await run([...js("fs.writeFileSync(process.argv[1], 'new')"), file], { evidence: [delegating] })).ok,
  );
  t.throws(() => wrote.check({}), { instanceOf: TypeError, message: /before\(\)/ });
  t.like(evidence.count("(\\d+) ok", { min: 3 }).check({ stdout: "2 ok", stderr: "" }), { satisfied: false });
  t.false(
    (await run(hello, { evidence: [{ ...evidence.matches("hello"), check: () => ({ satisfied: false }) }] }))
      .ok,
  );
});

test("a copy of a test predicate does not pass failures that exit 0", async (t) => {
  const copy = { evidence: [{ ...evidence.tap(), name: "renamed" }] };
  const states = [];
  for (const [point, code] of [
    ["ok", 0],
    ["not ok", 0],
    ["not ok", 1],
  ]) {
    states.push((await run(js(`console.log("1..1\\n${point} 1"); process.exitCode = ${code}`), copy)).state);
  }
  t.deepEqual(states, ["ran-and-passed", "did-not-run", "ran-and-failed"]);
});

test("predicates are reused across concurrent runs", async (t) => {
  let ticket = 0;
  const seen = [];
  const shared = [evidence.count(/(\d+) ok/g), evidence.wrote("out")];
  shared.push(custom((_, before) => ({ satisfied: seen.push(before) > 0 }), { before: () => ticket++ }));
  const numbers = [0, 1, 2, 3, 4, 5];
  const runs = numbers.map((n) =>
    run(js(`console.log('${n} ok'); if (${n} < 5) fs.writeFileSync('out', 'x')`), {
      evidence: shared,
      cwd: scratch(t),
    }),
  );
  t.deepEqual(
    (await Promise.all(runs)).map(({ ok }) => ok),
    [false, true, true, true, true, false],
  );
  t.deepEqual(seen.sort(), numbers);
});

test("a constructor refuses a bad argument", (t) => {
  const mistakes = [
    [() => evidence.matches(undefined), /pattern is missing/],
    [() => evidence.matches(/x?/), /cannot fail/],
    [() => evidence.matches("a", "stdin"), /output, stdout or stderr, not "stdin"/],
    [() => evidence.count("a", { minimum: 5 }), /unknown option minimum/],
    [() => evidence.count("a", 5), /must be an object/],
    [() => evidence.count("a", { min: NaN }), /whole number/],
    [() => evidence.wrote(""), /empty/],
    [() => evidence.tookAtLeast(-1), /negative/],
    [() => evidence.exits([]), /empty/],
    [() => evidence.tests({ runner: "nonesuch" }), /jest/],
    [() => evidence.tap(5), /must be an object/],
  ];
  for (const [make, message] of mistakes) t.throws(make, { instanceOf: TypeError, message });
});

test("tap takes its options with or without a glob", (t) => {
  t.is(evidence.tap({ min: 2 }).name, evidence.tap(undefined, { min: 2 }).name);
  t.is(evidence.tap("*.tap", { min: 2 }).name, "*.tap reports at least 2 tests executed");
});
