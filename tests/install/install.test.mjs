// Every way of getting didrun, tried outside the checkout. It needs `npm run build`, `npm ci` here, and
// in NODE_24 the path of that Node, for the installers that have left Node 20 behind.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import shipped from "../../scripts/platforms.js";

import {
  execute,
  inherited,
  installGlobally,
  installLocally,
  npmVersions,
  project,
  scratch,
  smoke,
  tool,
  asUser,
  withNpm,
} from "./support.mjs";

const { root, manifest } = shipped;
// These tests are about installing, so what is compiled for them need not be fast.
const withRust = {
  ...inherited,
  CARGO_TARGET_DIR: path.join(root, "target/from-source"),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
  CARGO_PROFILE_RELEASE_LTO: "off",
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
};

describe("the tarball of a built checkout gives the native command", () => {
  const tarball = path.join(scratch, `megapixel99-didrun-${manifest.version}.tgz`);
  before(() => execute(["npm", "pack", "--pack-destination", scratch], root, withNpm(12, inherited)));

  for (const version of npmVersions) {
    test(`npm ${version}, globally`, () => installGlobally([tarball], true, withNpm(version, asUser)));
    test(`npm ${version}, locally`, () => {
      const env = withNpm(version, asUser);
      const cwd = installLocally(["npm", "install", tarball], true, env);
      for (const step of ["ci", "rebuild", "test"]) execute(["npm", step], cwd, env);
    });
  }
  test("pnpm", () => {
    const cwd = installLocally([tool("pnpm"), "add", tarball], false, withNpm(12, asUser));
    assert.doesNotMatch(fs.readFileSync(path.join(cwd, "node_modules/.bin/didrun"), "utf8"), /exec node/);
  });
});

describe("npm's own lines", () => {
  for (const version of npmVersions) {
    test(`of npm ${version} name a workspace's packages, and do not mention a file`, () => {
      const cwd = project();
      const scripts = { cart: "node --test", docs: "echo skipped # a.test.js", text: "node --test" };
      fs.writeFileSync(path.join(cwd, "package.json"), JSON.stringify({ workspaces: Object.keys(scripts) }));
      for (const [name, test] of Object.entries(scripts)) {
        fs.mkdirSync(path.join(cwd, name));
        fs.writeFileSync(
          path.join(cwd, name, "package.json"),
          JSON.stringify({ name, version: "1.0.0", scripts: { test } }),
        );
        fs.writeFileSync(path.join(cwd, name, "a.test.js"), "require('node:test')('adds', () => {});");
      }
      const judged = (directory, ...words) => {
        const options = { cwd: path.join(cwd, directory), env: withNpm(version, asUser) };
        return JSON.parse(spawnSync(path.join(root, "lib/didrun"), ["--json", ...words], options).stdout);
      };
      const { parts, notes } = judged(".", "--tests", "--", "npm", "test", "--workspaces");
      assert.deepEqual(
        parts.map(({ task, passed }) => [task, passed]),
        [
          ["cart", 1],
          ["text", 1],
        ],
      );
      assert.match(notes.join(), /no test runner, or were skipped: docs\./);
      assert.equal(judged("docs", "--mentions", "*.js", "--", "npm", "test").state, "did-not-run");
    });
  }
});

describe("from source", () => {
  const url = `git+${pathToFileURL(root)}`;
  test("a git URL, under npm 12", () =>
    installLocally(["npm", "install", "--allow-git=root", url], true, withNpm(12, withRust)));
  test("a clone, globally, under npm 12", () => {
    const clone = path.join(scratch, "clone");
    execute(["git", "clone", root, clone], scratch);
    installGlobally(["--install-links", clone], true, withNpm(12, withRust));
  });
  test("cargo install", () => {
    const prefix = project();
    execute(["cargo", "install", "--locked", "--path", root, "--root", prefix], root, withRust);
    smoke(prefix, path.join(prefix, "bin/didrun"), true, asUser, root);
  });
});
