// For each runner: its command, a filter that matches nothing, and how to write a project for it.

const javascript = ({ file, header = "", test }) => ({
  files: (tests) => ({ "package.json": "{}", [file]: `${header}\n${tests}` }),
  passed: (name) => `${test}('${name}', () => {})`,
  failed: (name) => `${test}('${name}', () => { throw new Error('got 3, want 4') })`,
  skipped: (name) => `${test}.skip('${name}', () => {})`,
});

const go = {
  files: (tests) => ({
    "go.mod": "module example.com/shop\n",
    "shop_test.go": `package shop\nimport "testing"\n${tests}`,
  }),
  passed: (name) => `func Test_${name}(t *testing.T) {}`,
  failed: (name) => `func Test_${name}(t *testing.T) { t.Error("got 3, want 4") }`,
  skipped: (name) => `func Test_${name}(t *testing.T) { t.Skip() }`,
  typo: ["-run", "Typo"],
};

const node = {
  ...javascript({ file: "shop.test.js", header: "const test = require('node:test')", test: "test" }),
  typo: ["--test-name-pattern=typo"],
};

export const runners = [
  { name: "go-test", command: ["go", "test", "-v", "./..."], ...go },
  { name: "go-test", command: ["go", "test", "-json", "./..."], ...go },
  {
    name: "cargo-test",
    command: ["cargo", "test", "--offline", "--target-dir", "target"],
    typo: ["typo"],
    files: (tests) => ({ "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n', "src/lib.rs": tests }),
    passed: (name) => `#[test] fn ${name}() {}`,
    failed: (name) => `#[test] fn ${name}() { assert_eq!(3, 4) }`,
    skipped: (name) => `#[test] #[ignore] fn ${name}() {}`,
  },
  {
    name: "pytest",
    command: ["pytest"],
    typo: ["-k", "typo"],
    files: (tests) => ({ "test_shop.py": `import pytest\n${tests}` }),
    passed: (name) => `def test_${name}(): pass`,
    failed: (name) => `def test_${name}(): assert 3 == 4`,
    skipped: (name) => `def test_${name}(): pytest.skip()`,
  },
  {
    name: "jest",
    command: ["jest"],
    typo: ["-t", "typo"],
    ...javascript({ file: "shop.test.js", test: "test" }),
  },
  {
    name: "vitest",
    command: ["vitest", "run", "--globals"],
    typo: ["-t", "typo"],
    ...javascript({ file: "shop.test.js", test: "test" }),
  },
  {
    name: "mocha",
    command: ["mocha"],
    typo: ["--grep", "typo"],
    ...javascript({ file: "test/shop.js", test: "it" }),
  },
  { name: "node-test", command: ["node", "--test", "--test-reporter=tap"], ...node },
  { name: "node-test", command: ["node", "--test", "--test-reporter=spec"], ...node },
];
