//! Some runners can be set to report passes without running anything, and their results do not show it. So this
//! looks where such an option could be: in the command, the scripts that it leads to, and the runner's settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use bstr::ByteSlice;
use regex::Regex;

use super::setting::Setting;
use crate::formats::TestRun;
use crate::paths::{PathPattern, without_dots};
use crate::scripts::{self, Script, text_of};
use crate::spec::Spec;
use crate::words::{has_flag, simple_commands};

struct Rehearsable {
    name: &'static str,
    flags: &'static [&'static str],
    variable: &'static str,
    /// In its directory or any above it.
    files: &'static [&'static str],
}

#[rustfmt::skip]
const RUNNERS: &[Rehearsable] = &[
    Rehearsable {
        name: "mocha",
        flags: &["--dry-run", "--dry-run=true"],
        variable: "MOCHA_OPTIONS",
        files: &[".mocharc.cjs", ".mocharc.js", ".mocharc.mjs", ".mocharc.yaml", ".mocharc.yml", ".mocharc.jsonc", ".mocharc.json", "package.json"],
    },
    Rehearsable { name: "rspec", flags: &["--dry-run"], variable: "SPEC_OPTS", files: &[".rspec", ".rspec-local", "spec/spec_helper.rb"] },
    Rehearsable {
        name: "pytest",
        flags: &["--setup-plan", "--setup-only"],
        variable: "PYTEST_ADDOPTS",
        files: &["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"],
    },
];
const MAX_EXTENDED: usize = 8;
const GO_FLAGS: &str = "GOFLAGS";
const NAMES_A_SETTINGS_FILE: [&str; 4] = ["--config", "--options", "-O", "-c"];

static TURNS_IT_ON: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)dry[-_]?[rR]un["']?\s*[:=]\s*true"#).expect("the pattern is valid"));

pub fn variables(spec: &Spec) -> BTreeMap<&'static str, String> {
    let names = RUNNERS.iter().map(|runner| runner.variable).chain([GO_FLAGS]);
    names.filter_map(|name| Some((name, spec.variable(name)?.to_string_lossy().into_owned()))).collect()
}

/// How a command was started. No file is read until a question needs it.
pub struct Invocation {
    command: String,
    directory: PathBuf,
    variables: BTreeMap<&'static str, String>,
    /// Each simple command of the scripts, with its directory.
    steps: OnceLock<Vec<(String, PathBuf)>>,
}

impl Invocation {
    pub fn new(Setting { command, directory, variables, .. }: &Setting) -> Invocation {
        Invocation {
            command: command.clone(),
            directory: directory.clone(),
            variables: variables.clone(),
            steps: OnceLock::new(),
        }
    }

    /// For results that do not name their runner. It says where the option is.
    pub fn dry_run(&self) -> Option<String> {
        let mut started = RUNNERS.iter().filter(|runner| self.steps_of(runner.name).next().is_some());
        started.find_map(|runner| self.dry_run_of(runner.name))
    }

    pub fn dry_run_of(&self, name: &str) -> Option<String> {
        let runner = RUNNERS.iter().find(|runner| runner.name == name)?;
        let steps = || self.steps_of(name);
        if steps().next().is_some() && steps().all(|(step, _)| has_flag(step, "--no-dry-run")) {
            return None;
        }
        let by_flag = || steps().find_map(|(step, _)| runner.flag_in(step)).map(String::from);
        let by_variable =
            || runner.flag_in(self.variables.get(runner.variable)?).map(|_| format!("${}", runner.variable));
        let by_file = || {
            // pytest starts from its arguments, and not from where it runs.
            let arguments = steps()
                .flat_map(|(step, directory)| {
                    step.split(' ').filter(|word| !word.ends_with(name)).map(|word| directory.join(word))
                })
                .filter(|path| path.exists());
            let starts: Vec<_> = arguments
                .chain(steps().map(|(_, directory)| directory.clone()))
                .chain([absolute(&self.directory)])
                .collect();
            let above: BTreeSet<_> = starts.iter().flat_map(|start| start.ancestors()).collect();
            let is_read = |file: &&&str| {
                !file.starts_with(".mocharc") || !steps().any(|(step, _)| has_flag(step, "--no-config"))
            };
            let usual = above
                .into_iter()
                .flat_map(|directory| runner.files.iter().filter(is_read).map(|file| directory.join(file)));
            let named = steps().filter_map(|(step, directory)| Some(directory.join(settings_file_in(step)?)));
            named
                .chain(usual)
                .find(|file| runner.is_dry_by(file, MAX_EXTENDED))
                .map(|file| without_dots(&file).display().to_string())
        };
        let place = by_flag().or_else(by_variable).or_else(by_file)?;
        Some(format!("{name} is set to a dry run by {place}, so it executes no test"))
    }

    /// With `-v`, a package that says only `ok` has a TestMain that ran nothing. A pipe may have hidden the tests.
    pub fn discount_silent_go_packages(&self, run: &mut TestRun) {
        if run.runner != "go-test" || run.weakness.is_none() {
            return;
        }
        let is_verbose = |words: &str| has_flag(words, "-v") || has_flag(words, "-v=true");
        let always = self.variables.get(GO_FLAGS).is_some_and(|flags| is_verbose(flags));
        let mut tests =
            self.steps_of("go").map(|(step, _)| step).filter(|step| has_flag(step, "test")).peekable();
        if tests.peek().is_some() && tests.all(|step| (always || is_verbose(step)) && !step.contains('|')) {
            (run.tally.passed, run.parts) = Default::default();
            run.weakness = Some("go test was given -v and showed no test: does TestMain call m.Run?".into());
        }
    }

    fn steps_of(&self, program: &str) -> impl Iterator<Item = &(String, PathBuf)> {
        let starts_it = move |step: &str| {
            step.split([' ', '\t', '/', '\\', '@', '"', '\''])
                .any(|word| word.trim_start_matches('_').split('.').next() == Some(program))
        };
        self.steps.get_or_init(|| self.find_steps()).iter().filter(move |(step, _)| starts_it(step))
    }

    /// If the scripts cannot be followed, the command line still counts.
    fn find_steps(&self) -> Vec<(String, PathBuf)> {
        let directory = absolute(&self.directory);
        let workspace = || {
            let mut is_own = |path: &Path, _| !path.ends_with("node_modules");
            let found = ["*/package.json", "*/*/package.json"]
                .map(|glob| PathPattern::new(glob.as_ref(), &directory).matches(&mut is_own));
            found.into_iter().flatten().flatten().map(|found| directory.join(found.path)).collect()
        };
        let mut steps = Vec::new();
        let line = || self.command.clone().into_bytes();
        let reached = scripts::reached_by(line(), &directory, &workspace)
            .unwrap_or_else(|_| vec![Script::shell(line(), &directory)]);
        for script in reached.iter().filter(|script| script.is_shell) {
            let text = bstr::join("\n", script.lines());
            steps.extend(
                simple_commands(&text.to_str_lossy()).map(|step| (step.to_owned(), script.directory.clone())),
            );
        }
        steps
    }
}

impl Rehearsable {
    fn flag_in(&self, words: &str) -> Option<&'static str> {
        self.flags.iter().copied().find(|flag| has_flag(words, flag))
    }

    /// `depth` is how many files that one extends are still followed.
    fn is_dry_by(&self, file: &Path, depth: usize) -> bool {
        let text = text_of(file).unwrap_or_default();
        let text = match file.ends_with("package.json") {
            true => serde_json::from_slice::<serde_json::Value>(&text)
                .map_or(String::new(), |package| package[self.name].to_string()),
            false => text.to_str_lossy().into_owned(),
        };
        let lines: Vec<_> = text
            .lines()
            .map(str::trim_start)
            .filter(|line| !line.starts_with(['#', ';', '/', '*']))
            .collect();
        // A line that starts the runner is some other task's command, as in tox.ini.
        let has_option = |line: &&str| self.flag_in(line).is_some() && !has_flag(line, self.name);
        let has_key = |text: &str| {
            self.flags.contains(&"--dry-run") && text.contains("dry") && TURNS_IT_ON.is_match(text)
        };
        let text = lines.join("\n");
        let extended = text
            .split_once("extends")
            .and_then(|(_, rest)| rest.split(['"', '\'', ':', ' ', ',', '\n']).find(|word| !word.is_empty()));
        lines.iter().any(has_option)
            || has_key(&text)
            || extended.is_some_and(|base| {
                depth > 0 && self.is_dry_by(&file.parent().unwrap_or(file).join(base), depth - 1)
            })
    }
}

fn settings_file_in(step: &str) -> Option<&str> {
    let words = step.split([' ', '=', '"', '\'']).filter(|word| !word.is_empty());
    words.skip_while(|word| !NAMES_A_SETTINGS_FILE.contains(word)).nth(1)
}

fn absolute(directory: &Path) -> PathBuf {
    std::path::absolute(directory).unwrap_or_else(|_| directory.into())
}
