// docs/getting-started.md, followed from top to bottom: its files, its commands and its workflow.

import fs from "node:fs";
import path from "node:path";
import test from "ava";
import { native, root, scratch, sh, start } from "./support.mjs";

const page = fs.readFileSync(path.join(root, "docs/getting-started.md"), "utf8");
/** A block is a file if the sentence before it ends with the file's path. */
const BLOCKS = /(?:`([^`\n]+)`:\n\n)?^```(\w+)\n([^]*?)^```/gm;
const INSTALLS = ["npm install --save-dev @megapixel99/didrun", "npm ci"];
const INSTALL_OFFLINE = 'mkdir -p node_modules/.bin && ln -s "$BUILT_DIDRUN" node_modules/.bin/didrun';

/** The reader's shell, which knows nothing of the npm, ava or CI job that runs this test. */
const shellEnv = (home) => ({
  PATH: process.env.PATH,
  HOME: home,
  BUILT_DIDRUN: native,
  GIT_AUTHOR_NAME: "Reader",
  GIT_AUTHOR_EMAIL: "reader@example.com",
  GIT_COMMITTER_NAME: "Reader",
  GIT_COMMITTER_EMAIL: "reader@example.com",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
});

/** Runs a line and returns both of its streams. Where the page expects a failure, the line echoes `$?`. */
async function type(t, line, options) {
  const script = `exec 2>&1 </dev/null; ${INSTALLS.includes(line) ? INSTALL_OFFLINE : line}`;
  const { code, stdout } = await start(sh(script), options).ended;
  t.is(code, 0, `${line}\n${stdout}`);
  return stdout;
}

/** The output must be what the page shows, apart from durations. A line of `…` stands for any lines. */
function assertShown(t, output, shown) {
  const untimed = (text) => text.replace(/\b[\d.]+m?s\b/g, "TIME");
  const pieces = untimed(shown)
    .split(/^…\n/m)
    .map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  t.regex(untimed(output), new RegExp(`^${pieces.join("(?:.*\\n)*")}$`));
}

function stepsOf(language, text) {
  if (language === "sh") return text.match(/.+/g).map((line) => ({ line }));
  return [...text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, line, shown]) => ({ line, shown }));
}

/** Returns the directory in which the reader ends up. */
async function followPage(t, env) {
  let cwd = scratch(t);
  for (const [, file, language, text] of page.matchAll(BLOCKS)) {
    if (language !== "sh" && language !== "console") {
      fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      fs.writeFileSync(path.join(cwd, file), text);
      continue;
    }
    for (const { line, shown } of stepsOf(language, text)) {
      const output = await type(t, line, { cwd, env });
      if (shown !== undefined) assertShown(t, output, shown);
      cwd = path.join(cwd, /\bcd (\S+)/.exec(line)?.[1] ?? "");
    }
  }
  return cwd;
}

/** Runs the workflow's `run:` steps in a fresh clone. Only the cached path comes from an earlier job. */
async function runJob(t, repository, cache) {
  const [cwd, temp, home] = [scratch(t), scratch(t), scratch(t)];
  const env = { ...shellEnv(home), CI: "true", GITHUB_ACTIONS: "true", REPOSITORY: repository };
  await type(t, 'git clone --quiet "$REPOSITORY" .', { cwd, env });
  const workflow = fs
    .readFileSync(path.join(cwd, ".github/workflows/ci.yml"), "utf8")
    .replaceAll("${{ runner.temp }}", temp);
  const [, cached] = /^ +path: (.*)/m.exec(workflow);

  fs.cpSync(cache, cached, { recursive: true });
  let log = "";
  for (const [, line, rest] of workflow.matchAll(/^ +- run: (.*)\n((?: +[^ -].*\n)*)/gm)) {
    const variables = [...rest.matchAll(/(\w+): (.+)/g)].map(([, name, value]) => [name, value]);
    log += await type(t, line, { cwd, env: { ...env, ...Object.fromEntries(variables) } });
  }
  fs.cpSync(cached, cache, { recursive: true });
  return log;
}

// The page shows what --reads prints, which takes Linux.
const onLinux = process.platform === "linux" ? test : test.skip;

onLinux("the page works as written, and its CI job skips the tests in a second clone", async (t) => {
  const repository = await followPage(t, shellEnv(scratch(t)));
  const cache = scratch(t);

  const first = await runJob(t, repository, cache);
  t.regex(first, /written for all of 2 matches/);
  t.regex(first, /3 against a baseline of 3/);
  t.regex(first, /\[didrun\] test passed/);

  const second = await runJob(t, repository, cache);
  t.regex(second, /written for all of 2 matches/);
  t.regex(second, /\[didrun\] test skipped: .* 3 tests/);
});
