"use strict";
// `process.env` as it is now, in the form that the addon takes.

const { addon } = require("./native.js");

const PROBE = "DIDRUN_ENVIRONMENT_PROBE";
/** @type {WeakMap<object, boolean>} */
const isReal = new WeakMap();

/**
 * A worker has a copy of its own, and test frameworks put one in its place.
 * @param {NodeJS.ProcessEnv} env
 */
function reachesTheProcess(env) {
  const reaches = Reflect.set(env, PROBE, "1") && addon.environment().includes(PROBE);
  Reflect.deleteProperty(env, PROBE);
  isReal.set(env, reaches);
  return reaches;
}

let latest = "";

/** One string serves for as long as nothing changes, however many calls are waiting to start. */
function environment() {
  const now = read();
  return now === latest ? latest : (latest = now);
}

/** @returns {string} */
function read() {
  const { env } = process;
  // Reading the real one name by name from JavaScript takes ten times as long.
  if (isReal.get(env) ?? reachesTheProcess(env)) return addon.environment();
  const defined = Object.entries(env).filter(([, value]) => value !== undefined);
  return defined.map(([name, value]) => `${name}\0${value}\0`).join("");
}

module.exports = { environment };
