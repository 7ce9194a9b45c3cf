"use strict";
// Lets `npm test` work on a fresh clone, and never test a stale build.

const { execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { root } = require("./platforms.js");

const isInstalled = fs.existsSync(path.join(root, "node_modules", "ava"));
execSync(isInstalled ? "npm run build" : "npm ci --include=dev", { cwd: root, stdio: "inherit" });
