import { evidence } from "./index.js";

export const matches: typeof evidence.matches;
export const rejects: typeof evidence.rejects;
export const count: typeof evidence.count;
export const wrote: typeof evidence.wrote;
export const wroteEach: typeof evidence.wroteEach;
export const mentions: typeof evidence.mentions;
export const reads: typeof evidence.reads;
export const tookAtLeast: typeof evidence.tookAtLeast;
export const exits: typeof evidence.exits;
export const tests: typeof evidence.tests;
export const testsPattern: typeof evidence.testsPattern;
export const junit: typeof evidence.junit;
export const tap: typeof evidence.tap;
export const coverage: typeof evidence.coverage;
