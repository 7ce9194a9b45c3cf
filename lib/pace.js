"use strict";
// Spreads a burst of starts over turns of the event loop, so that it is never held up for long.

// Taken from the module, as a test framework's fake timers replace the global.
const { setImmediate } = require("node:timers");

const STARTS_PER_TURN = 16;

/** @type {(() => void)[]} */
const waiting = [];
let startedThisTurn = 0;

function nextTurn() {
  startedThisTurn = 0;
  waiting.splice(0, STARTS_PER_TURN).forEach(pace);
}

/** @param {() => void} start Called at once, unless this turn has had its share. It must not throw. */
function pace(start) {
  if (startedThisTurn === STARTS_PER_TURN) return void waiting.push(start);
  if (startedThisTurn++ === 0) setImmediate(nextTurn);
  start();
}

module.exports = { pace };
