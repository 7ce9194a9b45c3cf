// Every way of getting didrun, tried outside the checkout. It needs `npm run build`, and `npm ci` here.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import shipped from "../../scripts/platforms.js";

const { root, manifest, platforms, platformOf, filesOf } = shipped;
const { name } = manifest;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "didrun-install-"));
const tool = (program) => path.join(root, "tests/install/node_modules/.bin", program);
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([key]) => !/^(npm_|NODE_TEST)/i.test(key)),
);
const withoutCargo = process.env.PATH.split(":").filter((entry) => !fs.existsSync(path.join(entry, "cargo")));
const asUser = { ...inherited, PATH: withoutCargo.join(":") };
// These tests are about installing, so what is compiled for them need not be fast.
const withRust = {
  ...inherited,
  CARGO_TARGET_DIR: path.join(root, "target/from-source"),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
};
after(() => fs.rmSync(scratch, { recursive: true, force: true }));

function execute([program, ...args], cwd, env = asUser) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout;
}

function project() {
  const directory = fs.mkdtempSync(path.join(scratch, "project-"));
  const scripts = { test: "didrun --expect-count '([0-9]+) passed' -- echo 3 passed" };
  fs.writeFileSync(path.join(directory, "package.json"), JSON.stringify({ private: true, scripts }));
  return directory;
}

function smoke(cwd, command, isNative, module = name) {
  assert.equal(fs.readFileSync(command, "latin1").startsWith("#!"), !isNative);
  execute(["node", path.join(root, "tests/platforms/smoke.mjs"), module, command], cwd);
}

function installLocally(command, isNative, env) {
  const cwd = project();
  execute(command, cwd, env);
  smoke(cwd, path.join(cwd, "node_modules/.bin/didrun"), isNative);
  return cwd;
}

function installGlobally(what, env) {
  const prefix = project();
  execute(["npm", "install", "--global", "--prefix", prefix, ...what], prefix, env);
  smoke(prefix, path.join(prefix, "bin/didrun"), true, path.join(prefix, "lib/node_modules", name));
}

describe("the tarball of a built checkout", () => {
  const tarball = path.join(scratch, `megapixel99-didrun-${manifest.version}.tgz`);
  before(() => execute(["npm", "pack", "--pack-destination", scratch], root, inherited));

  test("installed globally", () => installGlobally([tarball]));
  test("installed locally", () => {
    const cwd = installLocally(["npm", "install", tarball], true);
    assert.match(execute(["npx", "didrun", "--version"], cwd), new RegExp(manifest.version));
    execute(["npm", "rebuild"], cwd);
    execute(["npm", "test"], cwd);
  });
  test("has types that resolve", () => {
    execute(["npx", "publint", "--strict", tarball], root);
    execute(["npx", "attw", tarball], root);
  });
});

describe("a rehearsed release", () => {
  let registry, env;
  const platform = platformOf(execute(["rustc", "--print", "host-tuple"], root, inherited).trim());

  before(async () => {
    const probe = net.createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const address = `127.0.0.1:${probe.address().port}`;
    await once(probe.close(), "close");
    const [settings, npmrc, url] = [
      path.join(scratch, "verdaccio.yaml"),
      path.join(scratch, "npmrc"),
      `http://${address}/`,
    ];
    const anyone = { "**": { access: "$all", publish: "$all" } };
    const config = {
      storage: "storage",
      uplinks: {},
      packages: anyone,
      max_body_size: "100mb",
      web: { enable: false },
    };
    fs.writeFileSync(settings, JSON.stringify(config));
    registry = spawn(tool("verdaccio"), ["--config", settings, "--listen", address], { stdio: "ignore" });
    while (!(await fetch(`${url}-/ping`).catch(() => assert.equal(registry.exitCode, null)))) await sleep(50);

    fs.writeFileSync(
      npmrc,
      `registry=${url}\n//${address}/:_authToken=rehearsal\naudit=false\nupdate-notifier=false\n`,
    );
    const caches = {
      npm_config_cache: `${scratch}/cache`,
      XDG_CACHE_HOME: `${scratch}/cache`,
      XDG_DATA_HOME: `${scratch}/data`,
    };
    const registries = { npm_config_registry: url, BUN_CONFIG_REGISTRY: url, YARN_REGISTRY: url };
    env = {
      ...asUser,
      ...caches,
      ...registries,
      npm_config_userconfig: npmrc,
      BUN_INSTALL_CACHE_DIR: `${scratch}/bun`,
      DO_NOT_TRACK: "1",
    };
    for (const file of Object.values(filesOf(platform))) {
      fs.copyFileSync(path.join(root, "lib", file), path.join(root, "npm", platform, file));
    }
    execute(["node", "scripts/stage.js", "--partial"], root);
    // The other platforms go out without their binaries: Yarn needs them all to exist.
    const packages = platforms.map((other) =>
      other === platform ? `dist/platforms/${other}` : `npm/${other}`,
    );
    for (const staged of [...packages, "dist/main"])
      execute(["npm", "publish"], path.join(root, staged), env);
  });
  after(() => registry.kill());

  test("npm, globally", () => installGlobally([name], env));
  test("npm, locally", () => installLocally(["npm", "install", name], true, env));
  test("npx", () =>
    assert.match(
      execute(["npx", "--yes", name, "--expect", "ran", "--", "echo", "ran"], project(), env),
      /ran/,
    ));
  test("npm without scripts", () => installLocally(["npm", "install", "--ignore-scripts", name], false, env));
  test("pnpm", () => installLocally([tool("pnpm"), "add", `--allow-build=${name}`, name], false, env));
  test("Yarn", () =>
    installLocally([tool("yarn"), "add", "--non-interactive", name], false, {
      ...env,
      YARN_DISABLE_SELF_UPDATE_CHECK: "true",
    }));
  test("Bun", () => {
    const cwd = installLocally([tool("bun"), "add", name], false, env);
    execute([tool("bun"), "--bun", "run", "test"], cwd, env);
  });
  test("without its platform package, it names the cure", () => {
    const cwd = project();
    execute(["npm", "install", "--omit=optional", name], cwd, env);
    const { status, stderr } = spawnSync("node_modules/.bin/didrun", ["--version"], {
      cwd,
      env,
      encoding: "utf8",
    });
    assert.equal(status, 2);
    assert.match(stderr, /^didrun cannot load .* `npm install --include=optional`.*\n$/);
  });
});

describe("from source", () => {
  const url = `git+${pathToFileURL(root)}`;
  test("a git URL, locally", () => installLocally(["npm", "install", url], true, withRust));
  test("a git URL, globally", () => installGlobally(["--install-links", url], withRust));
  test("cargo install", () => {
    const prefix = project();
    execute(["cargo", "install", "--locked", "--path", root, "--root", prefix], root, withRust);
    smoke(prefix, path.join(prefix, "bin/didrun"), true, root);
  });
});
