import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const isWindows = process.platform === "win32";
export const native = path.join(root, "lib", isWindows ? "didrun.exe" : "didrun");
export const sh = (script) => ["sh", "-c", script];
export const js = (code) => [process.execPath, "-e", code];

export function scratch(t, files = {}) {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "didrun-")));
  t.teardown(() => fs.rmSync(directory, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), content);
  }
  return directory;
}

/** A hang is caught by ava's own timeout. */
export async function eventually(happened) {
  for (;;) {
    const value = happened();
    if (value) return value;
    await sleep(5);
  }
}

export function pidIn(directory, name = "pid") {
  const file = path.join(directory, name);
  return eventually(() => fs.existsSync(file) && Number(fs.readFileSync(file, "utf8")));
}

export function isAlive(pid) {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

export function start([program, ...args], options) {
  const child = spawn(program, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output))
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = new Promise((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal, ...output })),
  );
  return { child, ended };
}

/** Runs a script in a Node process of its own, with the API in scope. */
export function host(code, options, flags = []) {
  const prelude = `const { run, each, evidence } = require(${JSON.stringify(root)});
    const sh = (script) => ["sh", "-c", script];
    const ran = { evidence: [evidence.matches("ran")] };`;
  return start([process.execPath, ...flags, "-e", `${prelude} (async () => { ${code} })()`], options);
}
