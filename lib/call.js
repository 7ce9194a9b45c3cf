"use strict";
// One call of the core as a Promise, with its questions answered and its AbortSignal heeded.

const { types } = require("node:util");
const { environment } = require("./environment.js");
const { addon, encode, unwrap } = require("./native.js");
const { pace } = require("./pace.js");
const { EvidenceList } = require("./predicates.js");

/** @type {import("./binding.js").Calls | undefined} */
let calls;
let lastId = 0;

function openCalls() {
  const opened = new addon.Calls();
  process.on("exit", () => opened.killAll());
  return opened;
}

/** @param {AbortSignal | undefined} signal */
function throwIfAborted(signal) {
  if (!signal?.aborted) return;
  const error = new Error("The operation was aborted", { cause: signal.reason });
  throw Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

/**
 * Takes all that the call depends on as it is at this moment. The core checks the rest of the options.
 * @param {{ task: string, command: unknown, globs?: unknown }} what
 * @param {any} given
 */
function prepare(what, given) {
  if (typeof given !== "object" || Array.isArray(given)) {
    throw new TypeError("the options must be an object, with at least one evidence predicate in `evidence`");
  }
  const { evidence, signal, input, ...options } = given;
  const { onFile } = options;
  if (what.task === "each") delete options.onFile;
  if (onFile != null && typeof onFile !== "function") throw new TypeError("onFile must be a function");
  if (signal != null && !signal.addEventListener) throw new TypeError("signal must be an AbortSignal");
  const bytes = typeof input === "string" ? Buffer.from(input) : (input ?? undefined);
  if (bytes !== undefined && !types.isUint8Array(bytes)) {
    throw new TypeError("input must be a string, a Buffer or a Uint8Array");
  }
  const predicates = new EvidenceList(evidence ?? undefined);
  const rest = encode({ ...what, base: process.cwd(), onFile: Boolean(onFile), options });
  const request = `{"evidence":${predicates.json},${rest.slice(1)}`;
  return { request, variables: environment(), bytes, predicates, onFile, signal };
}

/**
 * @param {ReturnType<typeof prepare>} prepared
 * @returns {Promise<any>}
 */
async function start({ request, variables, bytes, predicates, onFile, signal }) {
  throwIfAborted(signal);
  const [id, live] = [++lastId, (calls ??= openCalls())];
  /** @type {unknown[]} */
  const thrown = [];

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

  const abort = () => live.abort(id);
  const envelope = await new Promise((resolve) => {
    unwrap(
      live.start(id, request, variables, bytes, (message) =>
        message.ask ? void answer(message) : resolve(message),
      ),
    );
    signal?.addEventListener("abort", abort);
  });
  signal?.removeEventListener("abort", abort);
  live.forget(id);
  throwIfAborted(signal);
  if (thrown.length > 0) throw thrown[0];
  return unwrap(envelope);
}

/**
 * @param {Parameters<typeof prepare>[0]} what
 * @param {unknown} options
 */
function call(what, options) {
  return new Promise((resolve) => {
    const prepared = prepare(what, options ?? {});
    pace(() => resolve(start(prepared)));
  });
}

module.exports = { call };
