"use strict";

const { call } = require("./lib/call.js");
const { addon, encode, unwrap } = require("./lib/native.js");

/**
 * Makes a function of a result that also takes a Promise of one.
 * @param {(json: string) => import("./lib/native.js").Envelope} ask
 * @returns {(result: any) => any}
 */
function ofResult(ask) {
  // Neither answer depends on the captured text, which can be very long.
  /** @param {any} result */
  const now = (result) => unwrap(ask(encode({ ...result, stdout: "", stderr: "" })));
  return (result) => (typeof result?.then === "function" ? Promise.resolve(result).then(now) : now(result));
}

/** @type {(command: unknown, options: unknown) => Promise<unknown>} */
exports.run = (command, options) => call({ task: "run", command }, options);
/** @type {(globs: unknown, command: unknown, options: unknown) => Promise<unknown>} */
exports.each = (globs, command, options) => call({ task: "each", globs, command }, options);
/** @type {(command: unknown, options: unknown) => Promise<unknown>} */
exports.once = (command, options) => call({ task: "once", command }, options);
exports.exitCodeFor = ofResult(addon.exitCode);
exports.report = ofResult(addon.report);
exports.evidence = require("./evidence.js");

// Assigned one by one, so that `import` can find them by name.
const constants = addon.constants();
exports.DID_NOT_RUN = constants.DID_NOT_RUN;
exports.RAN_AND_PASSED = constants.RAN_AND_PASSED;
exports.RAN_AND_FAILED = constants.RAN_AND_FAILED;
exports.RAN_AND_FAILED_WRONGLY = constants.RAN_AND_FAILED_WRONGLY;
exports.EXIT_DID_NOT_RUN = constants.EXIT_DID_NOT_RUN;
exports.EXIT_WRONG_FAILURE = constants.EXIT_WRONG_FAILURE;
