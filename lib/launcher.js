"use strict";
// The `didrun` command where the native executable could not take its place. The addon holds the same
// command line, so this process becomes didrun: there is no second one to pass signals to.

try {
  require("./native.js").addon.main(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
