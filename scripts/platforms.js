"use strict";
// The platforms that are shipped, from the one list in package.json.

const path = require("node:path");
const manifest = require("../package.json");

const root = path.dirname(__dirname);

/**
 * As napi-rs names it: `linux-x64-gnu` for `x86_64-unknown-linux-gnu`.
 * @param {string} target
 */
function platformOf(target) {
  const [cpu = "", , system = "", abi] = target.split("-");
  const names = [
    system === "windows" ? "win32" : system,
    { x86_64: "x64", aarch64: "arm64" }[cpu] ?? cpu,
    abi,
  ];
  return names.filter(Boolean).join("-");
}

/** @param {string} platform */
function filesOf(platform) {
  return {
    addon: `didrun.${platform}.node`,
    executable: platform.startsWith("win32") ? "didrun.exe" : "didrun",
  };
}

module.exports = { root, manifest, platformOf, filesOf, platforms: manifest.napi.targets.map(platformOf) };
