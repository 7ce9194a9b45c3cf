//! Follows a command line into the package scripts, make rules and files that it names. It goes by words alone,
//! and so may reach more than the command does.

mod files;
mod rules;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub use self::files::{MAX_SCRIPT_BYTES, SourceKind, decoded, package_scripts, text_of};
use crate::file_status::Status;
use crate::paths::{PathPattern, Unreadable, without_dots};
use crate::wildcard::{is_listed, matches};
use crate::words::simple_commands;

#[rustfmt::skip]
const SCRIPT_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "vp", "run", "--run", "run-s", "run-p", "npm-run-all*", "concurrently", "turbo", "nx", "lerna",
    "NPM", "PNPM", "YARN",
];
/// With one of these, the script may be any package's.
#[rustfmt::skip]
const WORKSPACE_SIGNS: &[&str] = &["turbo", "nx", "lerna", "-r", "--recursive", "-w", "-ws", "--workspace*", "workspace*", "--filter", "-F"];
/// The word after one of these is a directory in which later commands may run.
const MOVES: &[&str] = &["cd", "pushd"];
/// And after one of these, the directory of this command alone.
const DIRECTORY_OPTIONS: &[&str] = &["-C", "--directory", "--prefix", "--cwd", "--dir"];
const RULE_FILES: &[(&[&str], &[&str])] = &[
    (&["make", "gmake", "MAKE"], &["GNUmakefile", "makefile", "Makefile"]),
    (&["just"], &["justfile", "Justfile"]),
];

pub struct Script {
    pub text: Vec<u8>,
    /// Otherwise it is code, whose words are not followed.
    pub is_shell: bool,
    /// Where it runs.
    pub directory: PathBuf,
    /// Where its file is.
    pub home: PathBuf,
    /// The files and directories that it names.
    pub paths: Vec<PathBuf>,
    /// Its first line lists the rules that it depends on.
    is_rule: bool,
}

/// A package script, or a rule or variable of a Makefile.
struct Task {
    names: Vec<String>,
    script: Script,
    /// Any word may name a variable, but only a line that starts tasks names the others.
    is_variable: bool,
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
    pub fn shell(text: Vec<u8>, directory: &Path) -> Script {
        let text = text.replace("\\\n", " ").replace("\\\r\n", " ");
        Script {
            text,
            is_shell: true,
            directory: directory.into(),
            home: directory.into(),
            paths: Vec::new(),
            is_rule: false,
        }
    }

    /// What the words of a command that runs in `directory` may name.
    fn places_of(
        &self,
        words: &[String],
        directory: &Path,
        has_variable: bool,
    ) -> Result<Vec<PathBuf>, Unreadable> {
        let mut places = Vec::new();
        for word in words {
            places.extend([self.directory.join(word), directory.join(word)]);
            // What comes before the first slash may stand for the script's own directory, as in `$HERE/lib.sh`.
            let beside = word.split_once('/').map(|(_, rest)| self.home.join(rest));
            places.extend(beside.filter(|_| self.home != self.directory || has_variable));
            // Any other glob names sources, and to expand each would cost more than the rest of a skip.
            if word.ends_with("*.log") && !word.contains("**") {
                places.extend(
                    PathPattern::new(word.as_ref(), directory).files()?.iter().map(|log| directory.join(log)),
                );
            }
        }
        places.dedup();
        Ok(places.iter().map(|path| without_dots(path)).collect())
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
        let (mut next, mut paths) = (Vec::new(), BTreeSet::new());
        // A subshell may have undone a move, so the script's own directory stays a candidate.
        let (mut current, mut is_lost) = (script.directory.clone(), false);
        for (number, line) in script.lines().enumerate() {
            for command in simple_commands(&line.to_str_lossy()) {
                let words: Vec<String> = words(command.as_bytes()).collect();
                let starts = BTreeSet::from([script.directory.clone(), current.clone()]);
                let after = |signs: &[&str]| {
                    let name = &words.windows(2).rfind(|pair| signs.contains(&&*pair[0]))?[1];
                    let found = [&current, &script.directory].map(|start| without_dots(&start.join(name)));
                    Some(found.into_iter().find(|found| found.is_dir()))
                };
                let (moved, chosen) = (after(MOVES), after(DIRECTORY_OPTIONS));
                is_lost |= moved == Some(None) || chosen == Some(None);
                for directory in chosen.flatten().map_or(starts, |chosen| [chosen].into()) {
                    next.extend(self.tasks_of(&words, &directory, is_lost, script.is_rule && number == 0)?);
                    for path in script.places_of(&words, &directory, command.contains('$'))? {
                        let Ok(status) = Status::of_target(&path) else { continue };
                        if paths.insert(path.clone()) {
                            next.extend(self.script_in(&path, &status, &directory)?);
                        }
                    }
                }
                current = moved.flatten().unwrap_or(current);
            }
        }
        script.paths = paths.into_iter().collect();
        Ok(next)
    }

    /// Those that a line names. `is_lost` says that it moves to a directory which cannot be told.
    fn tasks_of(
        &mut self,
        words: &[String],
        directory: &Path,
        is_lost: bool,
        lists_rules: bool,
    ) -> Result<Vec<Script>, Unreadable> {
        let has = |names: &[&str]| {
            words.iter().any(|word| is_listed(names, word.rsplit('/').next().unwrap_or(word)))
        };
        let (mut starts_tasks, mut starts_rules) = (has(SCRIPT_RUNNERS), false);
        if starts_tasks {
            self.read_packages(directory, is_lost || has(WORKSPACE_SIGNS))?;
        }
        for (_, usual) in RULE_FILES.iter().filter(|(programs, _)| has(programs)) {
            let chosen = words
                .windows(2)
                .filter(|pair| ["-f", "--file", "--justfile"].contains(&&*pair[0]))
                .map(|pair| &*pair[1]);
            chosen
                .chain(usual.iter().copied())
                .try_for_each(|name| self.read_rules(&directory.join(name), directory))?;
            (starts_tasks, starts_rules) = (true, true);
        }
        let is_named =
            |task: &mut Task| (task.is_variable || starts_tasks || lists_rules) && task.is_among(words);
        let mut named: Vec<Task> = self.tasks.extract_if(.., is_named).collect();
        if starts_rules && named.iter().all(|task| task.is_variable) {
            named.extend(
                self.tasks.extract_if(.., |task| task.is_default && task.script.directory == directory),
            );
        }
        Ok(named.into_iter().map(|task| task.script).collect())
    }

    fn script_in(
        &mut self,
        path: &Path,
        status: &Status,
        directory: &Path,
    ) -> Result<Option<Script>, Unreadable> {
        let kind = SourceKind::of(path.file_name().unwrap_or_default().as_encoded_bytes(), status);
        if !status.is_file() || !matches!(kind, SourceKind::Script | SourceKind::Code) {
            return Ok(None);
        }
        let text = self.read_once(path)?;
        let interpreter = text.strip_prefix(b"#!").and_then(|rest| rest.lines().next());
        let is_shell = kind == SourceKind::Script
            && !text.contains(&0)
            && interpreter.is_none_or(|line| line.contains_str("sh"));
        Ok(Some(Script {
            is_shell,
            home: path.parent().unwrap_or(directory).into(),
            ..Script::shell(text, directory)
        }))
    }

    fn read_rules(&mut self, file: &Path, directory: &Path) -> Result<(), Unreadable> {
        let text = self.read_once(file)?;
        self.tasks.extend(rules::read(&text, directory));
        for name in rules::included(&text) {
            let files = PathPattern::new(name.as_ref(), directory).files()?;
            files
                .iter()
                .try_for_each(|file| self.read_rules(&without_dots(&directory.join(file)), directory))?;
        }
        Ok(())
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
                    is_variable: false,
                    is_default: false,
                }
            }));
        }
        Ok(())
    }

    /// By its real path, since a script that moves to `..` and calls itself would be a new one each time.
    fn read_once(&mut self, path: &Path) -> Result<Vec<u8>, Unreadable> {
        if dunce::canonicalize(path).is_ok_and(|real| self.read.insert(real)) {
            text_of(path)
        } else {
            Ok(Vec::new())
        }
    }
}

impl Task {
    /// By its name, or as in `npm:lint`, `lint:*` and pnpm's `/^lint:/`.
    fn is_among(&self, words: &[String]) -> bool {
        let is_it = |word: &str, name: &str| match word.strip_prefix("/^") {
            Some(regex) => {
                regex.split(['/', '.', '[', '\\']).next().is_some_and(|start| name.starts_with(start))
            }
            None => !word.starts_with('*') && matches(word.trim_start_matches("npm:"), name.as_bytes()),
        };
        words.iter().any(|word| self.names.iter().any(|name| is_it(word, name)))
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = String> {
    let words = line.fields_with(|c| c.is_whitespace() || "\"'`;&|<>(){}$=,".contains(c));
    words.map(|word| word.to_str_lossy().trim_start_matches('@').to_owned())
}
