"use strict";
// Writes starting inputs for each parser into the directory that is named.

const fs = require("node:fs");
const path = require("node:path");

let written = 0;
function seed(parser, ...inputs) {
  const directory = path.join(process.argv[2], parser);
  fs.mkdirSync(directory, { recursive: true });
  for (const input of inputs) fs.writeFileSync(path.join(directory, `seed-${written++}`), input);
}

const fixtures = path.join(__dirname, "../fixtures/runner-output");
for (const file of fs.readdirSync(fixtures).filter((name) => name.endsWith(".jsonl"))) {
  for (const line of fs.readFileSync(path.join(fixtures, file), "utf8").split("\n").filter(Boolean)) {
    const { via, stdout, stderr, junit } = JSON.parse(line);
    if (via === "tests") seed("runners", `${stdout}\0${stderr}`);
    if (via === "tap") seed("tap", stdout);
    if (junit) seed("junit", junit);
    if (stdout.includes("\x1b")) seed("text", stdout);
  }
}
seed(
  "coverage",
  "TN:\nSF:a.js\nDA:1,3\nDA:2,0\nLF:2\nLH:1\nend_of_record\n",
  "mode: set\na.go:1.1,2.2 1 1\n",
  '<coverage><packages><package><classes><class><lines><line number="1" hits="2"/></lines></class></classes></package></packages></coverage>',
);
const sources = String.raw`(\d+)\s+ok$ (?<=a)(?<n>[^\W-]){1,2}?\k<n>(?!b) (?P<n>x|é)(?P=n)(?(1)a|b) \b[\p{L}--[a-c]]\u{1F600}\cJ\101 (?i:^.)\1`;
for (const flags of ["", "i", "u", "v", "ax", "ms", "imsu"]) {
  seed("pattern", ...sources.split(" ").map((source) => `${flags}\n${source}\n1,024.5 ok\naxxa é😀`));
}
seed("mentions", 'src/a.ts,é b/c\n./src/a.ts:3 /shop/src/../src/a.ts {"path":"\\u00e9 b\\/c"} src\\\\a.ts');
seed(
  "baseline",
  '{"version":1,"count":12}',
  '{"version":2,"parts":{\n<<<<<<< a\n"web › a.js":3,\n=======\n>>>>>>> b\n"b":null,"(other tests)":1}}',
);
const summary = {
  state: "ran-and-passed",
  durationMs: 5,
  tests: { runner: "tap", passed: 1, failed: 0, skipped: 0 },
  count: 1,
  weak: [false],
};
const body = { key: "key", summary, finishedAtMs: 1, flaky: false, outputs: "" };
seed("record", JSON.stringify(body), JSON.stringify({ version: 1, checksum: "", body }));
