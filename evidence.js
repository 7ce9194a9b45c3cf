"use strict";

const { builtIn } = require("./lib/predicates.js");

/** @typedef {typeof import("./index.js").evidence} Evidence */

/** @param {unknown} globs */
const listOf = (globs) => (typeof globs === "string" ? [globs] : globs);

/** @type {Evidence["matches"]} */
exports.matches = (pattern, where) => builtIn({ kind: "matches", pattern, where });
/** @type {Evidence["rejects"]} */
exports.rejects = (pattern, where) => builtIn({ kind: "rejects", pattern, where });
/** @type {Evidence["count"]} */
exports.count = (pattern, options) => builtIn({ kind: "count", pattern, options });
/** @type {Evidence["wrote"]} */
exports.wrote = (path) => builtIn({ kind: "wrote", path });
/** @type {Evidence["wroteEach"]} */
exports.wroteEach = (path) => builtIn({ kind: "wroteEach", path });
/** @type {Evidence["mentions"]} */
exports.mentions = (globs) => builtIn({ kind: "mentions", globs: listOf(globs) });
/** @type {Evidence["reads"]} */
exports.reads = (globs, options) => builtIn({ kind: "reads", globs: listOf(globs), options });
/** @type {Evidence["tookAtLeast"]} */
exports.tookAtLeast = (ms) => builtIn({ kind: "tookAtLeast", ms });
/** @type {Evidence["exits"]} */
exports.exits = (codes) => builtIn({ kind: "exits", codes: typeof codes === "number" ? [codes] : codes });
/** @type {Evidence["tests"]} */
exports.tests = (options) => builtIn({ kind: "tests", options });
/** @type {Evidence["testsPattern"]} */
exports.testsPattern = (pattern, options) => builtIn({ kind: "testsPattern", pattern, options });
/** @type {Evidence["junit"]} */
exports.junit = (path, options) => builtIn({ kind: "junit", path, options });
/** @type {Evidence["coverage"]} */
exports.coverage = (path) => builtIn({ kind: "coverage", path });
/** @type {(path?: unknown, options?: unknown) => import("./index.js").BuiltInPredicate} */
exports.tap = (path, options) =>
  typeof path === "string" || path instanceof URL || (path != null && options !== undefined)
    ? builtIn({ kind: "tapFile", path, options })
    : builtIn({ kind: "tap", options: path ?? options });
