// A release, rehearsed against a registry on loopback, and then installed. It needs what install.test.mjs does.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import shipped from "../../scripts/platforms.js";
import {
  asUser,
  execute,
  inherited,
  installed,
  installGlobally,
  installLocally,
  npmVersions,
  project,
  scratch,
  tool,
  withNpm,
} from "./support.mjs";

const { root, manifest, platforms, platformOf, filesOf } = shipped;
const { name } = manifest;
const MAX_PLATFORM_BYTES = 12_000_000;
const platform = platformOf(execute(["rustc", "--print", "host-tuple"], root, inherited).trim());
const checkout = path.join(scratch, "checkout");
let registry, url, env;

async function startRegistry() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  url = `http://${address}/`;
  const [settings, npmrc] = [path.join(scratch, "verdaccio.yaml"), path.join(scratch, "npmrc")];
  const packages = { "**": { access: "$all", publish: "$all" } };
  const config = {
    storage: "storage",
    uplinks: {},
    packages,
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
  env = {
    ...Object.fromEntries(Object.entries(asUser).filter(([key]) => !/^(YARN|PNPM|BUN)_/i.test(key))),
    HOME: scratch,
    npm_config_userconfig: npmrc,
    npm_config_registry: url,
    pnpm_config_registry: url,
    BUN_CONFIG_REGISTRY: url,
    DO_NOT_TRACK: "1",
  };
}

/** As the workflow's jobs leave it. The other platforms get empty files. */
function stage() {
  for (const file of ["scripts", "npm", "package.json", "README.md", "LICENSE", ...manifest.files]) {
    fs.cpSync(path.join(root, file), path.join(checkout, file), { recursive: true });
  }
  const place = (platform, file) => path.join(checkout, "npm", platform, file);
  for (const other of platforms) {
    for (const file of Object.values(filesOf(other))) fs.writeFileSync(place(other, file), "");
  }
  const { addon, executable } = filesOf(platform);
  fs.copyFileSync(path.join(root, "lib", addon), place(platform, addon));
  fs.copyFileSync(path.join(root, "target/release/didrun-starter"), place(platform, executable));
  execute(["node", "scripts/stage.js"], checkout);
}

before(() => (stage(), startRegistry()));
after(() => registry.kill());

const isPublished = async (name) => (await fetch(url + encodeURIComponent(name))).ok;
const publish = ["node", "scripts/publish.js"];

test("a release that is killed halfway leaves nothing to install, and can be run again", async () => {
  const options = {
    cwd: checkout,
    env: withNpm(12, env),
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  };
  const first = spawn(publish[0], publish.slice(1), options);
  const ended = once(first, "close");
  for await (const line of createInterface(first.stdout)) {
    if (line.startsWith(`+ ${name}-${platforms[2]}@`)) process.kill(-first.pid, "SIGKILL");
  }
  assert.deepEqual(await ended, [null, "SIGKILL"]);
  assert.equal(await isPublished(name), false);

  assert.equal(execute(publish, checkout, options.env).match(/is published already/g).length, 3);
  assert.equal(await isPublished(name), true);
  assert.equal(
    execute(publish, checkout, options.env).match(/is published already/g).length,
    platforms.length + 1,
  );
});

test("a registry that does not answer stops the release", () => {
  const options = { npm_config_registry: "http://127.0.0.1:1/", npm_config_fetch_retries: "0" };
  const { status, stderr } = spawnSync(publish[0], publish.slice(1), {
    cwd: checkout,
    env: withNpm(12, { ...env, ...options }),
  });
  assert.equal(status, 1);
  assert.match(String(stderr), /^cannot tell whether/);
});

test("the packages are small, and have types that resolve", () => {
  const files = fs.readdirSync(path.join(checkout, "dist/platforms", platform), { withFileTypes: true });
  const bytes = files.reduce((sum, file) => sum + fs.statSync(path.join(file.parentPath, file.name)).size, 0);
  assert.ok(bytes < MAX_PLATFORM_BYTES, `${bytes} bytes`);
  execute(["npx", "publint", "--strict", path.join(checkout, "dist/main")], root);
  execute(["npx", "attw", "--pack", path.join(checkout, "dist/main")], root);
});

for (const version of npmVersions) {
  test(`npm ${version}, globally`, () => installGlobally([name], false, withNpm(version, env)));
  test(`npm ${version}, locally and from the lock file, with no warning`, () => {
    const cwd = installLocally(["npm", "install", name], false, withNpm(version, env));
    for (const step of ["ci", "test"])
      assert.doesNotMatch(execute(["npm", step], cwd, withNpm(version, env)), /warn/i);
  });
}

test("under Node 24 the launcher becomes the native command", () => {
  const showParent = ["sh", "-c", "read -r line; echo $line; readlink /proc/$PPID/exe"];
  const { status, stdout } = spawnSync("npx", ["--yes", name, "--expect", "typed", "--", ...showParent], {
    cwd: project(),
    env: withNpm(12, env),
    input: "typed\n",
  });
  assert.equal(status, 0);
  assert.match(String(stdout), new RegExp(`^typed\n.*${name}-${platform}/didrun\n$`));
});

test("pnpm", () =>
  installLocally([tool("pnpm"), "add", "--config.minimum-release-age=0", name], false, withNpm(12, env)));
test("Yarn 1", () => {
  const settings = { YARN_REGISTRY: url, YARN_DISABLE_SELF_UPDATE_CHECK: "true" };
  installLocally([installed("yarn/bin/yarn.js"), "add", "--non-interactive", name], false, {
    ...env,
    ...settings,
  });
});
test("Yarn 4, with Plug'n'Play", () => {
  const cwd = project();
  const settings = {
    npmRegistryServer: url,
    unsafeHttpWhitelist: ["127.0.0.1"],
    enableTelemetry: false,
    npmMinimalAgeGate: 0,
  };
  fs.writeFileSync(path.join(cwd, ".yarnrc.yml"), JSON.stringify(settings));
  const yarn = (...args) =>
    execute(["node", installed("@yarnpkg/cli-dist/bin/yarn.js"), ...args], cwd, withNpm(12, env));
  yarn("add", name);
  assert.match(yarn("run", "test"), /ran, and passed/);
  assert.match(yarn("node", "-p", `require("${name}").DID_NOT_RUN`), /^did-not-run/);
});
test("Bun", () => {
  const cwd = installLocally([tool("bun"), "add", name], false, env);
  execute([tool("bun"), "--bun", "run", "test"], cwd, env);
});

test("without its platform package, it names the cure", () => {
  const cwd = project();
  execute(["npm", "install", "--omit=optional", name], cwd, withNpm(12, env));
  const { status, stderr } = spawnSync("node_modules/.bin/didrun", ["--version"], {
    cwd,
    env,
    encoding: "utf8",
  });
  assert.equal(status, 2);
  assert.match(stderr, /^didrun cannot load .* `npm install --include=optional`.*\n$/);
});
