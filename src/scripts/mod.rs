//! Follows a command line into the package scripts, make rules and files that it names. It goes by words alone,
//! and so may reach more than the command does.

mod files;
mod rules;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub use self::files::{MAX_SCRIPT_BYTES, SourceKind, decoded, package_scripts, text_of};
use crate::file_status::Status;
use crate::paths::{Unreadable, without_dots};
use crate::wildcard::{is_listed, matches};

#[rustfmt::skip]
const SCRIPT_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "vp", "--run", "run-s", "run-p", "npm-run-all*", "concurrently", "turbo", "nx", "lerna",
];
/// With one of these, the script may be any package's.
#[rustfmt::skip]
const WORKSPACE_SIGNS: &[&str] = &[
    "turbo", "nx", "lerna", "-r", "--recursive", "-w", "-ws", "--workspace*", "workspace*", "--filter", "-F", "--prefix",
    "--cwd", "--dir", "-C", "cd",
];
const RULE_FILES: &[(&str, &[&str])] =
    &[("make", &["GNUmakefile", "Makefile"]), ("just", &["justfile", "Justfile"])];

pub struct Script {
    pub text: Vec<u8>,
    /// Otherwise it is code, whose words are not followed.
    pub is_shell: bool,
    /// Where it runs.
    pub directory: PathBuf,
    /// The files that it names.
    pub files: Vec<PathBuf>,
}

/// A package script, or a rule or variable of a Makefile.
struct Task {
    names: Vec<String>,
    script: Script,
    /// It runs if no other of its file is named.
    is_default: bool,
}

/// Gives the package.json of each package of the workspace.
pub type Workspace<'a> = &'a dyn Fn() -> Vec<PathBuf>;

/// The first is the command line. `directory` is absolute.
pub fn reached_by(line: Vec<u8>, directory: &Path, workspace: Workspace) -> Result<Vec<Script>, Unreadable> {
    let mut follower =
        Follower { workspace, has_read_workspace: false, read: BTreeSet::new(), tasks: Vec::new() };
    let (mut pending, mut reached) = (vec![Script::shell(line, directory)], Vec::new());
    while let Some(mut script) = pending.pop() {
        if script.is_shell {
            pending.extend(follower.follow(&mut script)?);
        }
        reached.push(script);
    }
    Ok(reached)
}

impl Script {
    fn shell(text: Vec<u8>, directory: &Path) -> Script {
        Script { text, is_shell: true, directory: directory.into(), files: Vec::new() }
    }

    /// Less the comments.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.text.lines().filter(|line| !line.trim_ascii_start().starts_with(b"#"))
    }
}

struct Follower<'a> {
    workspace: Workspace<'a>,
    has_read_workspace: bool,
    read: BTreeSet<PathBuf>,
    /// Those of the files that were read which nothing has named yet.
    tasks: Vec<Task>,
}

impl Follower<'_> {
    fn follow(&mut self, script: &mut Script) -> Result<Vec<Script>, Unreadable> {
        let words: BTreeSet<String> = script.lines().flat_map(words).collect();
        let has = |names: &[&str]| {
            words.iter().any(|word| is_listed(names, word.rsplit('/').next().unwrap_or(word)))
        };
        if has(SCRIPT_RUNNERS) {
            self.read_packages(&script.directory, has(WORKSPACE_SIGNS))?;
        }
        let mut has_read_rules = false;
        for name in RULE_FILES.iter().filter(|(program, _)| has(&[program])).flat_map(|(_, names)| *names) {
            let text = self.read_once(&script.directory.join(name))?;
            self.tasks.extend(rules::read(&text, &script.directory));
            has_read_rules |= !text.is_empty();
        }
        let mut next: Vec<_> =
            self.tasks.extract_if(.., |task| task.is_among(&words)).map(|task| task.script).collect();
        if has_read_rules && next.is_empty() {
            next.extend(self.tasks.extract_if(.., |task| task.is_default).map(|task| task.script));
        }
        for path in words.iter().map(|word| without_dots(&script.directory.join(word))) {
            let Some(status) = Status::of_target(&path).ok().filter(Status::is_file) else { continue };
            let kind = SourceKind::of(path.file_name().unwrap_or_default().as_encoded_bytes(), &status);
            if matches!(kind, SourceKind::Script | SourceKind::Code) {
                let text = self.read_once(&path)?;
                let interpreter = text.strip_prefix(b"#!").and_then(|rest| rest.lines().next());
                let is_shell = kind == SourceKind::Script
                    && !text.contains(&0)
                    && interpreter.is_none_or(|line| line.contains_str("sh"));
                next.push(Script { is_shell, ..Script::shell(text, &script.directory) });
            }
            script.files.push(path);
        }
        Ok(next)
    }

    fn read_packages(&mut self, directory: &Path, is_any: bool) -> Result<(), Unreadable> {
        let nearest =
            directory.ancestors().map(|above| above.join("package.json")).find(|path| path.is_file());
        let others = (is_any && !std::mem::replace(&mut self.has_read_workspace, true)).then(self.workspace);
        for manifest in nearest.into_iter().chain(others.into_iter().flatten()) {
            let scripts = package_scripts(&self.read_once(&manifest)?).unwrap_or_default();
            self.tasks.extend(scripts.into_iter().map(|(name, line)| {
                Task {
                    // `pretest` runs with `test`.
                    names: ["pre", "post", ""]
                        .iter()
                        .filter_map(|start| name.strip_prefix(start))
                        .map(String::from)
                        .collect(),
                    script: Script::shell(line.into(), manifest.parent().unwrap_or(directory)),
                    is_default: false,
                }
            }));
        }
        Ok(())
    }

    fn read_once(&mut self, path: &Path) -> Result<Vec<u8>, Unreadable> {
        if self.read.insert(path.into()) { text_of(path) } else { Ok(Vec::new()) }
    }
}

impl Task {
    /// By its name, or as in `npm:lint` and `lint:*`.
    fn is_among(&self, words: &BTreeSet<String>) -> bool {
        let mut patterns =
            words.iter().map(|word| word.trim_start_matches("npm:")).filter(|word| !word.starts_with('*'));
        patterns.any(|pattern| self.names.iter().any(|name| matches(pattern, name.as_bytes())))
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = String> {
    let words = line.fields_with(|c| c.is_whitespace() || "\"'`;&|<>(){}$=,".contains(c));
    words.map(|word| word.to_str_lossy().trim_start_matches('@').to_owned())
}
