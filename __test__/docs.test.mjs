// The examples in the README and the guides, run as they are written.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "ava";
import { root, scratch, sh, start } from "./support.mjs";

const GUIDES = ["command", "api", "each", "processes", "baselines", "reports"];
const PAGES = ["README.md", ...GUIDES.map((name) => `docs/${name}.md`)];
const env = { ...process.env, PATH: `${path.join(root, "lib")}:${process.env.PATH}` };
delete env.GITHUB_ACTIONS;
delete env.DIDRUN_BACKEND;

function project(t) {
  const scripts = {
    test: "node --test",
    build: "mkdir -p dist && echo built > dist/app.js",
    lint: "echo 9 files",
  };
  const cwd = scratch(t, {
    "package.json": JSON.stringify({ scripts }),
    "test/shop.test.js": "for (const name of ['adds', 'parses']) require('node:test')(name, () => {});",
  });
  fs.mkdirSync(path.join(cwd, "node_modules/@megapixel99"), { recursive: true });
  fs.symlinkSync(root, path.join(cwd, "node_modules/@megapixel99/didrun"));
  fs.writeFileSync(path.join(cwd, ".gitignore"), "node_modules\n");
  execFileSync("git", ["init", "--quiet"], { cwd });
  return cwd;
}

const runners = {
  /** Each line exits 0, unless its comment says otherwise. */
  async sh(t, example) {
    const cwd = project(t);
    for (const line of example.split("\n").filter(Boolean)) {
      const { code, stderr } = await start(sh(line), { cwd, env }).ended;
      t.is(code, Number(/# exit (\d+)/.exec(line)?.[1] ?? 0), `${line}\n${stderr}`);
    }
  },
  async js(t, example) {
    const { code, stderr } = await start([process.execPath, "--input-type=module", "-e", example], {
      cwd: project(t),
      env,
    }).ended;
    t.is(code, 0, stderr);
  },
  /** In an empty directory, with the output compared. */
  async console(t, example) {
    const untimed = (text) => text.replace(/\d+ms/g, "");
    for (const step of example.split(/^\$ /m).slice(1)) {
      const [command, ...shown] = step.split("\n");
      const { stdout } = await start(sh(`exec 2>&1; ${command}`), { cwd: scratch(t), env }).ended;
      t.is(untimed(stdout), untimed(shown.join("\n")));
    }
  },
};

for (const page of PAGES) {
  const examples = fs
    .readFileSync(path.join(root, page), "utf8")
    .matchAll(/^```(sh|js|console)\n([^]*?)^```/gm);
  for (const [index, [, language, example]] of [...examples].entries()) {
    test(`${page}, example ${index + 1}`, (t) => runners[language](t, example));
  }
}

test("every link between the pages leads somewhere", (t) => {
  const pages = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    ...fs.readdirSync(path.join(root, "docs")).map((name) => `docs/${name}`),
  ];
  for (const page of pages.filter((name) => name.endsWith(".md")).map((name) => path.join(root, name))) {
    for (const [link, file, anchor] of fs
      .readFileSync(page, "utf8")
      .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.join(path.dirname(page), file) : page;
      t.true(fs.existsSync(target), `${link} in ${page}`);
      const headings = anchor ? fs.readFileSync(target, "utf8").match(/^#+ .*/gm) : [];
      const slugs = headings.map((line) =>
        line
          .replace(/^#+ /, "")
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
      t.true(!anchor || slugs.includes(anchor), `${link} in ${page}`);
    }
  }
});
