"use strict";
// Deciding to skip, in repositories of three sizes.

const fs = require("node:fs");
const path = require("node:path");
const { execFileSync } = require("node:child_process");
const { didrun, made, npmPeer, table, time } = require("./harness.js");

/** While this file exists the check fails, so a timed command that runs it is an error. */
const TIMING = ".git/timing";
const CHECK = `test ! -e ${TIMING} && echo checked`;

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
  execFileSync(program, args, { cwd, env, stdio: "pipe" });
}

/**
 * Committed files, twenty to a directory.
 * @param {number} files
 * @param {number} bytes
 */
function repository(files, bytes) {
  return made(`repository-${files}`, (root) => {
    for (let n = 0; n < files; n++) {
      const directory = path.join(root, `packages/p${Math.floor(n / 1000)}/src/m${Math.floor(n / 20) % 50}`);
      if (n % 20 === 0) fs.mkdirSync(directory, { recursive: true });
      fs.writeFileSync(path.join(directory, `file-${n}.js`), Buffer.alloc(bytes, `// file ${n}\n`));
    }
    for (const [name, text] of Object.entries(MANIFESTS)) fs.writeFileSync(path.join(root, name), text);
    const settings = [
      "user.name=bench",
      "user.email=bench@example.invalid",
      "commit.gpgSign=false",
      "gc.auto=0",
    ];
    const git = ["git", ...settings.flatMap((setting) => ["-c", setting])];
    for (const args of [["init"], ["add", "-A"], ["commit", "-qm", "Start"]]) runIn(root, [...git, ...args]);
  });
}

/**
 * @param {string} title
 * @param {string} cwd
 * @param {Record<string, string[]>} commands
 * @param {number} rounds
 */
function compare(title, cwd, commands, rounds) {
  const all = { "`git status --porcelain -uall`": ["git", "status", "--porcelain", "-uall"], ...commands };
  fs.rmSync(path.join(cwd, TIMING), { force: true });
  for (const command of Object.values(all)) runIn(cwd, command);
  fs.writeFileSync(path.join(cwd, TIMING), "");
  table(title, time(all, { cwd, env, rounds }));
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
  compare("A skip, 500 files", repository(500, 6000), warm, 101);
  compare("A skip, 50,000 files (300 MB)", repository(50_000, 6000), { ...warm, ...cold, ...peer }, 15);
  compare("A skip, 500,000 files (300 MB)", repository(500_000, 600), warm, 5);
};
