import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import shipped from "../../scripts/platforms.js";

const { root, manifest } = shipped;
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "didrun-install-"));
after(() => fs.rmSync(scratch, { recursive: true, force: true }));

export const installed = (file) => path.join(root, "tests/install/node_modules", file);
export const tool = (program) => installed(`.bin/${program}`);
export const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([key]) => !/^(npm_|NODE_TEST)/i.test(key)),
);
const withoutCargo = process.env.PATH.split(":").filter((entry) => !fs.existsSync(path.join(entry, "cargo")));
export const asUser = { ...inherited, PATH: withoutCargo.join(":") };

export const npmVersions = [10, 11, 12];

/** Only npm 12 gets Node 24, which has `process.execve`. */
export function withNpm(version, env) {
  const bin = path.join(scratch, `npm${version}`);
  if (!fs.existsSync(bin)) {
    assert.ok(process.env.NODE_24, "NODE_24 is not set");
    fs.mkdirSync(bin);
    fs.symlinkSync(version < 12 ? process.execPath : process.env.NODE_24, path.join(bin, "node"));
    for (const name of ["npm", "npx"]) {
      fs.symlinkSync(installed(`npm${version}/bin/${name}-cli.js`), path.join(bin, name));
    }
  }
  return { ...env, PATH: `${bin}:${env.PATH}` };
}

/** Returns all that it printed. */
export function execute([program, ...args], cwd, env = asUser) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout + stderr;
}

export function project() {
  const directory = fs.mkdtempSync(path.join(scratch, "project-"));
  const scripts = { test: "didrun --expect-count '([0-9]+) passed' -- echo 3 passed" };
  fs.writeFileSync(path.join(directory, "package.json"), JSON.stringify({ private: true, scripts }));
  return directory;
}

export function smoke(cwd, command, isNative, env, module = manifest.name) {
  assert.equal(fs.readFileSync(command, "latin1").startsWith("#!"), !isNative);
  execute(["node", path.join(root, "tests/platforms/smoke.mjs"), module, command], cwd, env);
}

export function installLocally(command, isNative, env) {
  const cwd = project();
  execute(command, cwd, env);
  smoke(cwd, path.join(cwd, "node_modules/.bin/didrun"), isNative, env);
  return cwd;
}

export function installGlobally(what, isNative, env) {
  const prefix = project();
  execute(["npm", "install", "--global", "--prefix", prefix, ...what], prefix, env);
  const module = path.join(prefix, "lib/node_modules", manifest.name);
  smoke(prefix, path.join(prefix, "bin/didrun"), isNative, env, module);
}
