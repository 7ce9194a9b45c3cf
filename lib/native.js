"use strict";
// Loads the addon, and carries values and errors to and from it.

const { fileURLToPath } = require("node:url");
const { inspect, types } = require("node:util");

/** @returns {typeof import("./binding.js")} */
function load() {
  try {
    return require("./binding.js");
  } catch (cause) {
    /** @type {{ name: string, optionalDependencies?: object }} */
    const { name, optionalDependencies } = require("../package.json");
    const here = `${process.platform}-${process.arch}`;
    const cure = !optionalDependencies
      ? "This copy was built from source, for another platform or not at all: run `npm run build` in its repository."
      : Object.keys(optionalDependencies).some((platform) => platform.startsWith(`${name}-${here}`))
        ? `Its platform package (${name}-${here}*) is an optional dependency: delete node_modules and install ` +
          "again with `npm install --include=optional`. If the lock file does not list it, delete that too."
        : "No binary is published for this platform: install it from its git repository, with Rust.";
    throw new Error(`didrun cannot load its native code for ${here}. ${cure}`, { cause });
  }
}

const addon = load();

/**
 * JSON that keeps what plain JSON would silently drop or change, so that the core can refuse it by name.
 * @param {unknown} data
 * @returns {string}
 */
function encode(data) {
  return JSON.stringify(data, function (key, value) {
    switch (typeof value) {
      case "undefined":
        return null;
      case "boolean":
        return value;
      case "string":
        return this[key] instanceof URL ? fileURLToPath(value) : value.toWellFormed();
      case "object":
        if (types.isRegExp(value)) return { source: value.source, flags: value.flags, dialect: "javascript" };
        return types.isSet(value) ? [...value] : value;
      default:
        return Number.isFinite(value) ? value : { unfit: inspect(value) };
    }
  });
}

/**
 * @typedef {{ value?: any, error?: { kind: string, message: string, code: string | null } }} Envelope
 * @param {Envelope} envelope
 * @returns {any}
 */
function unwrap({ value, error }) {
  if (!error) return value;
  if (error.kind === "usage") throw new TypeError(error.message);
  throw Object.assign(new Error(error.message), error.code && { code: error.code });
}

module.exports = { addon, encode, unwrap };
