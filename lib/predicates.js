"use strict";
// Built-in predicates are descriptions that the core acts on. Custom ones are called here on its behalf.

const { addon, encode, unwrap } = require("./native.js");

/** @typedef {import("../index.js").Predicate<any>} Predicate */

/** @type {WeakMap<object, string>} */
const descriptions = new WeakMap();
const CUSTOM = encode({ kind: "custom" });

/**
 * It is frozen, because a run acts on the description alone. A copy counts as a custom predicate.
 * @param {{ kind: string } & Record<string, unknown>} given
 * @returns {import("../index.js").BuiltInPredicate}
 */
function builtIn(given) {
  const description = encode(given);
  /** @type {import("../index.js").BuiltInPredicate} */
  const predicate = {
    ...unwrap(addon.describe(description)),
    before: () => unwrap(addon.before(description)),
    check: (result, before) =>
      unwrap(addon.check(description, encode(result), typeof before === "string" ? before : undefined)),
  };
  descriptions.set(predicate, description);
  return Object.freeze(predicate);
}

/** The evidence of one call. */
class EvidenceList {
  /** @type {Predicate[]} */
  #custom = [];
  /** @type {Map<number, unknown[]>} What the custom ones saw before each run that is under way. */
  #seen = new Map();
  #tickets = 0;

  /** @param {unknown} evidence */
  constructor(evidence = []) {
    if (!Array.isArray(evidence))
      throw new TypeError("evidence must be a list of at least one evidence predicate");
    const described = Array.from(evidence, (predicate, index) => {
      const description = descriptions.get(predicate);
      if (description) return description;
      if (typeof predicate?.check !== "function") {
        throw new TypeError(`evidence[${index}] is not a predicate: it has no check()`);
      }
      this.#custom.push(predicate);
      return CUSTOM;
    });
    this.json = `[${described.join()}]`;
  }

  /** @returns {Promise<number>} */
  async before() {
    const seen = [];
    for (const predicate of this.#custom) seen.push(await predicate.before?.());
    this.#seen.set(++this.#tickets, seen);
    return this.#tickets;
  }

  /**
   * @param {number} ticket
   * @param {import("../index.js").Observed} result
   * @returns {Promise<import("../index.js").Check[]>}
   */
  async check(ticket, result) {
    const seen = this.#seen.get(ticket) ?? [];
    this.#seen.delete(ticket);
    const checks = [];
    for (const [index, predicate] of this.#custom.entries()) {
      const answer = await predicate.check(result, seen[index]);
      if (!("satisfied" in Object(answer))) {
        throw new TypeError(`check() of '${predicate.name}' must return { satisfied, detail }`);
      }
      checks.push({
        name: String(answer.name ?? predicate.name ?? "a custom predicate"),
        // Awaited, as a forgotten Promise would be truthy.
        satisfied: Boolean(await answer.satisfied),
        detail: String(answer.detail ?? ""),
        weak: Boolean(answer.weak ?? predicate.weak),
      });
    }
    return checks;
  }
}

module.exports = { builtIn, EvidenceList };
