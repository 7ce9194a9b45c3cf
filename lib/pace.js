"use strict";
// Spreads a burst of starts over time. All at once they would hold up the event loop, and then the
// commands would compete with it for the processors.

// Taken from their modules, as a test framework's fake timers replace the globals.
const { performance } = require("node:perf_hooks");
const { setTimeout } = require("node:timers");

/** About as many as can be spawned in that time anyway. */
const STARTS_PER_MILLISECOND = 2;

/** @type {(() => void)[]} */
const waiting = [];
let [millisecond, started] = [0, 0];

function startWaiting() {
  const due = waiting.splice(0, STARTS_PER_MILLISECOND);
  if (waiting.length > 0) setTimeout(startWaiting, 1);
  for (const start of due) start();
}

/** @param {() => void} start Called at once, unless others are ahead of it. It must not throw. */
function pace(start) {
  const now = Math.floor(performance.now());
  if (now !== millisecond) [millisecond, started] = [now, 0];
  if (waiting.length === 0 && started++ < STARTS_PER_MILLISECOND) start();
  else if (waiting.push(start) === 1) setTimeout(startWaiting, 1);
}

module.exports = { pace };
