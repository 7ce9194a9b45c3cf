// A RegExp means here what it means to V8: seeded random patterns, on seeded random text.

import { evidence } from "@megapixel99/didrun";
import test from "ava";

const PATTERNS = Number(process.env.DIDRUN_PROPERTY_CASES ?? 1500);
const LETTERS = [..."aabbAB019 _-.\n\t{]kKsSéÉßſKσς٣😀😁\u00a0\u2028\ufeff\u0085"];
const ATOMS =
  String.raw`a a b b A k s 1 é ß σ 😀 - _ . . \d \D \w \W \s \S \n \t \. \x41 \u0062 \cJ \0 \ud83d \ud83d\ude00
  \u{1F600} \p{Lu} \P{Ll} \p{Script=Greek} [ab] [^a] [a-k] [^\W] [\d\s] [^] [] [\w-.] [[a] [a&&b] [\b] [😀b] [^😀] [K-S]
  [\w--b] [[a-z]&&[^k]] { ] \< \A \z \8 \101 \k \c`.split(/\s+/);
const ASSERTIONS = ["^", "$", "\\b", "\\B"];
const REPEATS = ["*", "+", "?", "{2}", "{1,2}", "{0,}", "*?", "+?", "{,2}"];

function generator(seed) {
  const below = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % limit;
  const pick = (choices) => choices[below(choices.length)];
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const sequence = (depth) => some(3, () => term(depth)).join("");
  const alternatives = (depth) => some(below(3) ? 1 : 2, () => sequence(depth)).join("|");
  function term(depth) {
    const kind = below(depth > 0 ? 12 : 8);
    if (kind === 7) return pick(ASSERTIONS);
    if (kind === 8)
      return `(${pick(["?=", "?!", "?<=", "?<!"])}${alternatives(0)})${pick(["", "", "", "?", "+"])}`;
    if (kind === 9)
      return `(?<n${below(99)}>${sequence(0)})${pick(["", "?"])}${pick(["\\1", "\\2", "\\1+"])}`;
    const atom = kind > 9 ? `(${pick(["", "?:"])}${alternatives(depth - 1)})` : pick(ATOMS);
    return below(3) ? atom : atom + pick(REPEATS);
  }
  const flags = () => [..."imsg"].filter(() => !below(3)).join("") + pick(["", "", "", "u", "u", "v", "y"]);
  return {
    source: () => alternatives(1),
    flags,
    text: () => `a${some(8, () => pick(LETTERS)).join("")}`.slice(below(2)),
  };
}

/** The specification steps over whole characters under /u; V8 also tries between two surrogates. */
function v8Matches(pattern, text) {
  if (pattern.sticky || !/[uv]/.test(pattern.flags)) return new RegExp(pattern).test(text);
  const sticky = new RegExp(pattern.source, `${pattern.flags}y`);
  let at = 0;
  return [...text, ""].some((letter) => {
    [sticky.lastIndex, at] = [at, at + letter.length];
    return sticky.test(text);
  });
}

test("random patterns agree with V8", (t) => {
  const random = generator(2027);
  const [disagreements, outcomes] = [[], { true: 0, false: 0 }];
  for (let made = 0; made < PATTERNS;) {
    let pattern;
    try {
      pattern = new RegExp(random.source(), random.flags());
    } catch {
      continue;
    }
    // V8 11 folds case under /v in ways that the specification and later versions do not, and reads [^] as [].
    if (pattern.flags.includes("v") && (pattern.ignoreCase || pattern.source.includes("[^]"))) continue;
    made++;
    if (v8Matches(pattern, "")) {
      t.throws(() => evidence.matches(pattern), { message: /cannot fail/ }, String(pattern));
      continue;
    }
    const predicate = evidence.matches(pattern);
    for (let texts = 0; texts < 12; texts++) {
      const stdout = random.text().replace(/^\ufeff+/, "");
      const expected = v8Matches(pattern, stdout);
      outcomes[expected]++;
      if (predicate.check({ stdout }).satisfied !== expected)
        disagreements.push(`${pattern} ${JSON.stringify(stdout)}`);
    }
  }
  t.deepEqual(disagreements.slice(0, 20), []);
  t.true(outcomes.true > PATTERNS && outcomes.false > PATTERNS);
});

test("a back-reference ignores case as V8 does", (t) => {
  for (const pattern of [/(s)\1/i, /(s)\1/iu]) {
    t.is(evidence.matches(pattern).check({ stdout: "sſ" }).satisfied, pattern.test("sſ"));
  }
});

test("a count is what V8 would capture", (t) => {
  const cases = [
    [/(?<n>\d+) 😀/, "12 😀", 12],
    [/^total: (\d+)$/im, "x\nTOTAL: 7\ny", 7],
    [/(?<=(\d+)) ok/, "345 ok", 345],
    [/a.*?(\d)\b/s, "a\n1 2", 1],
  ];
  for (const [pattern, stdout, count] of cases) {
    t.is(Number(pattern.exec(stdout)[1]), count);
    t.regex(evidence.count(pattern).check({ stdout }).detail, new RegExp(`^${count} `));
  }
});
