"use strict";
// What tracing costs real tools, on a generated project.

const fs = require("node:fs");
const path = require("node:path");
const { didrun, execute, made, pythonWith, time, viteTask } = require("./harness.js");

const PACKAGES = ["eslint@9", "typescript@7", "oxlint@1", "prettier@3", "jest@30", "mocha@11"];
const [SOURCES, TESTS] = [300, 20];

/** @param {number} n */
function source(n) {
  const functions = Array.from(
    { length: 12 },
    (_, k) => `function step${k}(items) {\n  return items.filter((item) => item > ${n}).length + ${k};\n}\n`,
  );
  return `${functions.join("\n")}\nmodule.exports = { step0, step1 };\n`;
}

const project = () =>
  made("traced-project", (root) => {
    /** @type {(name: string, text: string) => void} */
    const write = (name, text) => {
      fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
      fs.writeFileSync(path.join(root, name), text);
    };
    for (let n = 0; n < SOURCES; n++) write(`src/m${n % 10}/f${n}.js`, source(n));
    for (let n = 0; n < TESTS; n++) {
      const body = `require("node:assert").equal(require("../src/m${n % 10}/f${n}.js").step1([]), 1)`;
      write(`test/f${n}.test.js`, `for (let k = 0; k < 20; k++) it("steps " + k, () => ${body});\n`);
    }
    write("package.json", "{}");
    write("eslint.config.js", `module.exports = [{ rules: { eqeqeq: "error" } }];`);
    write(
      "tsconfig.json",
      JSON.stringify({ compilerOptions: { allowJs: true, noEmit: true }, include: ["src"] }),
    );
    write(".gitignore", "node_modules\n");
    execute("npm", "install", "--prefix", root, ...PACKAGES);
    execute("git", "init", "--quiet", root);
  });

const pythonProject = () =>
  made("traced-python", (root) => {
    execute("git", "init", "--quiet", root);
    fs.mkdirSync(path.join(root, "test"));
    fs.writeFileSync(path.join(root, ".gitignore"), "node_modules\n");
    const tests = "import pytest\n@pytest.mark.parametrize('k', range(20))\ndef test_k(k): assert k >= 0\n";
    for (let n = 0; n < TESTS; n++) fs.writeFileSync(path.join(root, `test/test_f${n}.py`), tests);
  });

module.exports = () => {
  const tools = {
    ESLint: ["src", "eslint", "src"],
    tsc: ["src", "tsc"],
    oxlint: ["src", "oxlint", "--silent", "src"],
    Prettier: ["src", "prettier", "--check", "src"],
    jest: ["test", "jest"],
    // Its cached bytecode would keep pytest from opening the sources.
    pytest: ["test", "python", "-B", "-m", "pytest", "-q", "--assert=plain", "-p", "no:cacheprovider"],
    mocha: ["test", "mocha"],
  };
  const programs = [path.join(project(), "node_modules", ".bin"), pythonWith("pytest", "pytest")];
  const env = { ...process.env, PATH: [...programs, process.env.PATH].join(path.delimiter) };
  console.log(
    "\n### Tracing\n\n| | bare, ms | `--reads` | `once --trace` | Vite Task's tracked run |\n|---|--:|--:|--:|--:|",
  );
  let products = [1, 1, 1];
  for (const [name, [files = "", ...command]] of Object.entries(tools)) {
    const cwd = name === "pytest" ? pythonProject() : project();
    fs.writeFileSync(
      path.join(cwd, "package.json"),
      JSON.stringify({ scripts: { check: command.join(" ") } }),
    );
    const commands = {
      bare: command,
      reads: [didrun, "--reads", files, "--", ...command],
      traced: [didrun, "once", "--trace", "--force", "--expect-exit", "0", "--", ...command],
      peer: ["sh", "-c", 'rm -rf node_modules/.vite; exec "$@"', "sh", ...viteTask(), "--cache", "check"],
    };
    const [bare = NaN, ...others] = time(commands, { cwd, env, rounds: 7 }).map(({ ms }) => ms);
    const ratios = others.map((ms) => ms / bare);
    products = products.map((product, at) => product * (ratios[at] ?? NaN));
    console.log(`| ${name} | ${bare.toFixed(0)} | ${ratios.map((ratio) => ratio.toFixed(2)).join(" | ")} |`);
  }
  const means = products.map((product) => (product ** (1 / Object.keys(tools).length)).toFixed(2));
  console.log(`| geometric mean | | ${means.join(" | ")} |`);
};
