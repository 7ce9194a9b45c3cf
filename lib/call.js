"use strict";
// One call of the core as a Promise, with its questions answered and its AbortSignal heeded.

const { types } = require("node:util");
const { addon, encode, unwrap } = require("./native.js");
const { EvidenceList } = require("./predicates.js");

/** @type {import("./binding.js").Calls | undefined} */
let calls;
let lastId = 0;

function openCalls() {
  const opened = new addon.Calls();
  process.on("exit", () => opened.killAll());
  return opened;
}

/** @param {AbortSignal} signal */
function abortError(signal) {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

/** A worker has a `process.env` of its own, and test frameworks replace it, so the core cannot look it up. */
function environment() {
  const { env } = process;
  let pairs = "";
  for (const name of Object.keys(env)) {
    const value = env[name];
    if (value !== undefined) pairs += `${name}\0${value}\0`;
  }
  return pairs;
}

/**
 * @param {{ task: string, command: unknown, globs?: unknown }} what
 * @param {any} given
 * @returns {Promise<any>}
 */
function call(what, given) {
  return new Promise((resolve, reject) => {
    if (typeof (given ??= {}) !== "object" || Array.isArray(given)) {
      throw new TypeError(
        "the options must be an object, with at least one evidence predicate in `evidence`",
      );
    }
    const { evidence, signal, input, ...options } = given;
    const { onFile } = options;
    if (what.task === "each") delete options.onFile;
    if (onFile != null && typeof onFile !== "function") throw new TypeError("onFile must be a function");
    if (signal != null && typeof signal.addEventListener !== "function")
      throw new TypeError("signal must be an AbortSignal");
    const bytes = typeof input === "string" ? Buffer.from(input) : (input ?? undefined);
    if (bytes !== undefined && !types.isUint8Array(bytes)) {
      throw new TypeError("input must be a string, a Buffer or a Uint8Array");
    }
    const predicates = new EvidenceList(evidence ?? undefined);
    const request = `{"evidence":${predicates.json},${encode({ ...what, onFile: Boolean(onFile), options }).slice(1)}`;
    if (signal?.aborted) throw abortError(signal);

    const [id, live] = [++lastId, (calls ??= openCalls())];
    /** @type {unknown[]} */
    const thrown = [];
    const abort = () => live.abort(id);

    /** @param {any} question */
    async function answer({ ask, number, ticket, result, file }) {
      try {
        if (ask === "file") await onFile(file);
        const asked =
          ask === "before" ? predicates.before() : ask === "check" && predicates.check(ticket, result);
        live.answer(id, number, encode(await asked));
      } catch (error) {
        thrown.push(error);
        live.answer(id, number);
      }
    }

    /** @param {import("./native.js").Envelope} envelope */
    function settle(envelope) {
      live.forget(id);
      signal?.removeEventListener("abort", abort);
      if (signal?.aborted) throw abortError(signal);
      if (thrown.length > 0) throw thrown[0];
      return unwrap(envelope);
    }

    unwrap(
      live.start(id, request, environment(), bytes, (message) => {
        if (message.ask) return void answer(message);
        try {
          resolve(settle(message));
        } catch (error) {
          reject(error);
        }
      }),
    );
    signal?.addEventListener("abort", abort);
  });
}

module.exports = { call };
