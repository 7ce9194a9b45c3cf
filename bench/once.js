"use strict";
// Deciding to skip, in repositories of several sizes and in a real project.

const fs = require("node:fs");
const path = require("node:path");
const { spawnSync } = require("node:child_process");
const { didrun, execute, made, npmPeer, table, time, viteTask } = require("./harness.js");

const CHECK = "echo checked";
/** Together they install about 6,000 files. */
const PACKAGES = ["eslint@9", "express@5", "lodash@4", "mocha@11", "nyc@17", "typescript@5"];
const GIT = ["user.name=bench", "user.email=bench@example.invalid", "commit.gpgSign=false", "gc.auto=0"];

const MANIFESTS = {
  ".gitignore": ".turbo\nnode_modules\n*.log\n",
  "package.json": JSON.stringify({ name: "bench", packageManager: "npm@11.0.0", scripts: { check: CHECK } }),
  "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: {} }),
  "turbo.json": JSON.stringify({ tasks: { check: {} } }),
};

const env = {
  ...process.env,
  DIDRUN_BACKEND: undefined,
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
};

/**
 * @param {string} cwd
 * @param {string[]} command
 */
function runIn(cwd, [program = "", ...args]) {
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${program} exited ${status}: ${stderr}`);
  return stdout + stderr;
}

/**
 * @param {string} root
 * @param {Record<string, string>} files
 */
function commit(root, files) {
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(root, name), text);
  const git = ["git", ...GIT.flatMap((setting) => ["-c", setting])];
  for (const args of [["init"], ["add", "-A"], ["commit", "-qm", "Start"]]) runIn(root, [...git, ...args]);
}

/**
 * As many ignored files as committed ones, twenty to a directory.
 * @param {number} files
 * @param {number} bytes
 */
function repository(files, bytes) {
  return made(`repository-twice-${files}`, (root) => {
    for (const top of ["packages", "node_modules"]) {
      for (let n = 0; n < files; n++) {
        const directory = path.join(root, top, `p${Math.floor(n / 1000)}/src/m${Math.floor(n / 20) % 50}`);
        if (n % 20 === 0) fs.mkdirSync(directory, { recursive: true });
        fs.writeFileSync(path.join(directory, `file-${n}.js`), Buffer.alloc(bytes, `// file ${n}\n`));
      }
    }
    commit(root, MANIFESTS);
  });
}

/** A small server with its tests and their real dependencies. */
function project() {
  return made("repository-project", (root) => {
    fs.mkdirSync(path.join(root, "test"), { recursive: true });
    fs.writeFileSync(
      path.join(root, "package.json"),
      JSON.stringify({ name: "bench", scripts: { check: "mocha" } }),
    );
    execute("npm", "install", "--prefix", root, ...PACKAGES);
    commit(root, {
      ".gitignore": "node_modules\n",
      "app.js": 'module.exports = require("express")().get("/", (_, response) => response.send("ok"));',
      "test/app.js": 'it("is checked", () => require("node:assert").ok(require("../app.js").listen));',
    });
  });
}

/**
 * Each test file has a module of its own.
 * @param {number} count
 */
function suiteOfFiles(count) {
  return made(`repository-suite-${count}`, (root) => {
    for (const directory of ["src", "test"]) fs.mkdirSync(path.join(root, directory), { recursive: true });
    const files = Array.from({ length: count }, (_, n) => [
      [`src/${n}.js`, `module.exports = ${n};`],
      [
        `test/${n}.js`,
        `require("node:test")("is ${n}", () => require("node:assert").equal(require("../src/${n}.js"), ${n}));`,
      ],
    ]);
    commit(root, { ...Object.fromEntries(files.flat()), "package.json": "{}" });
  });
}

/**
 * Times the commands once each cache is warm.
 * @param {string} title
 * @param {string} cwd
 * @param {Record<string, string[]>} floor
 * @param {Record<string, string[]>} cached
 * @param {number} rounds
 */
function compare(title, cwd, floor, cached, rounds) {
  const commands = Object.values(cached);
  for (const command of [...Object.values(floor), ...commands, ...commands]) runIn(cwd, command);
  const rows = time({ ...floor, ...cached }, { cwd, env, rounds });
  for (const [name, command] of Object.entries(cached)) {
    if (!/ skipped: |cache hit/.test(runIn(cwd, command))) throw new Error(`${name} ran the check`);
  }
  table(title, rows);
}

/** Its native binary, as the launcher would add Node's start-up to its figure. */
function turbo() {
  const platforms = path.join(npmPeer("turbo", "2.11"), "..", "@turbo");
  return path.join(platforms, fs.readdirSync(platforms)[0] ?? "", "bin", "turbo");
}

module.exports = () => {
  const once = [didrun, "once", "--expect", "checked", "--", "sh", "-c", CHECK];
  const warm = { "`once`, warm": once };
  const cold = {
    "`once`, no cached hash": ["sh", "-c", 'rm -rf .git/didrun/v1/hashes; exec "$@"', "sh", ...once],
  };
  const peer = { "turbo's hit": [turbo(), "run", "check", "--cache=local:rw"] };
  const floor = {
    "`git status`, then `find node_modules`": [
      "sh",
      "-c",
      "git status --porcelain -uall && find node_modules",
    ],
  };
  const statting = {
    "the same, with `find -size`, which stats each file": [
      "sh",
      "-c",
      "git status --porcelain -uall && find node_modules -size +0",
    ],
  };
  compare("A skip, 400 tracked and 400 ignored files", repository(400, 3000), floor, warm, 101);
  compare("A skip, 4,000 and 4,000 files", repository(4000, 3000), floor, warm, 41);
  compare(
    "A skip, 40,000 and 40,000 files (240 MB)",
    repository(40_000, 3000),
    { ...floor, ...statting },
    { ...warm, ...peer },
    21,
  );
  compare("The same, with nothing cached", repository(40_000, 3000), floor, cold, 5);
  compare("A skip, 400,000 and 400,000 files (240 MB)", repository(400_000, 300), floor, warm, 5);

  const suite = { "`once`, warm": [didrun, "once", "--tests", "--", "npm", "run", "check"] };
  const traced = {
    "`once --trace`, warm": [didrun, "once", "--trace", "--tests", "--", "npm", "run", "check"],
  };
  const task = { "Vite Task's hit": [...viteTask(), "--cache", "check"] };
  compare("A skip in a real project", project(), floor, { ...suite, ...traced, ...task }, 41);

  const each = [
    didrun,
    "each",
    "test/*.js",
    "--once",
    "--trace",
    "--tap",
    "--",
    "node",
    "--test-reporter=tap",
  ];
  const files = suiteOfFiles(1000);
  runIn(files, each);
  const [bare] = time({ "`node --test`": ["node", "--test"] }, { cwd: files, env, rounds: 1 });
  if (!runIn(files, each).includes("Skipped 1000 files")) throw new Error("each ran some files");
  const skipping = time({ "`each --once --trace`, nothing changed": each }, { cwd: files, env });
  table("1,000 test files", bare ? [bare, ...skipping] : skipping);
};
