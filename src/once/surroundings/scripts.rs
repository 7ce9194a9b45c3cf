//! Follows a command line into the package scripts, make rules and files that it names. It goes by words alone,
//! and so may reach more than the command does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bytes::Bytes;

use super::mentions::{SourceKind, package_scripts, text_of};
use crate::file_status::Status;
use crate::once::CannotSkip;
use crate::once::tree::{FileEntry, HashedFiles, Role, WorkTree, slashed};
use crate::once::wildcard::{is_listed, matches};
use crate::os_text::OsText;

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
    /// Where it runs, from the root.
    directory: PathBuf,
    /// The repository's files that it names.
    pub files: Vec<Bytes>,
}

/// A package script, or a rule or variable of a Makefile.
struct Task {
    names: Vec<String>,
    script: Script,
    /// It runs if no other of its file is named.
    is_default: bool,
}

/// The first is the command line.
pub fn reached_scripts(
    command: &[OsText],
    tree: &WorkTree,
    sources: &HashedFiles,
) -> Result<Vec<Script>, CannotSkip> {
    let line = bstr::join(" ", command.iter().map(|word| word.0.as_encoded_bytes()));
    let mut follower = Follower { tree, sources, read: BTreeSet::new(), tasks: Vec::new() };
    let (mut pending, mut reached) = (vec![Script::shell(line, tree.directory.as_ref())], Vec::new());
    while let Some(mut script) = pending.pop() {
        tree.cancel().check()?;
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
}

struct Follower<'a> {
    tree: &'a WorkTree,
    sources: &'a HashedFiles,
    read: BTreeSet<Bytes>,
    /// Those of the files that were read which nothing has named yet.
    tasks: Vec<Task>,
}

impl Follower<'_> {
    fn follow(&mut self, script: &mut Script) -> Result<Vec<Script>, CannotSkip> {
        let words = words(&script.text);
        let has = |names: &[&str]| {
            words.iter().any(|word| is_listed(names, word.rsplit('/').next().unwrap_or(word)))
        };
        let mut next = Vec::new();
        let mut unnamed_tasks = false;
        if has(SCRIPT_RUNNERS) {
            self.read_packages(&script.directory, has(WORKSPACE_SIGNS))?;
        }
        for (_, names) in RULE_FILES.iter().filter(|(program, _)| has(&[program])) {
            for path in names.iter().map(|name| slashed(&script.directory.join(name))) {
                let text = self.read_once(&path)?;
                self.tasks.extend(rules(&text, &script.directory));
                unnamed_tasks |= !text.is_empty();
            }
        }
        next.extend(self.tasks.extract_if(.., |task| task.is_among(&words)).map(|task| task.script));
        if unnamed_tasks && next.is_empty() {
            next.extend(self.tasks.extract_if(.., |task| task.is_default).map(|task| task.script));
        }
        for word in &words {
            let path = self.tree.root.join(&script.directory).join(word);
            let Some(status) = Status::of_target(&path).ok().filter(Status::is_file) else { continue };
            let Some(path) = self.tree.path_inside(&path) else { continue };
            script.files.push(path.clone());
            let kind =
                SourceKind::of(&FileEntry { path: path.clone(), status, role: Role::Untracked, hash: None });
            if matches!(kind, SourceKind::Script | SourceKind::Code) {
                let named = Script::shell(self.read_once(&path)?, &script.directory);
                next.push(Script {
                    is_shell: kind == SourceKind::Script && !named.text.contains(&0),
                    ..named
                });
            }
        }
        Ok(next)
    }

    fn read_packages(&mut self, directory: &Path, is_any: bool) -> Result<(), CannotSkip> {
        let manifests: Vec<Bytes> = match is_any {
            true => self
                .sources
                .entries
                .iter()
                .filter(|entry| entry.name() == b"package.json")
                .map(|entry| entry.path.clone())
                .collect(),
            false => {
                let mut above = directory.ancestors().map(|above| slashed(&above.join("package.json")));
                Vec::from_iter(above.find(|path| self.tree.root.join(path.to_path_lossy()).is_file()))
            }
        };
        for manifest in manifests {
            let scripts = package_scripts(&self.read_once(&manifest)?).unwrap_or_default();
            let path = manifest.to_path_lossy();
            self.tasks.extend(scripts.into_iter().map(|(name, line)| {
                Task {
                    // `pretest` runs with `test`.
                    names: ["pre", "post", ""]
                        .iter()
                        .filter_map(|start| name.strip_prefix(start))
                        .map(String::from)
                        .collect(),
                    script: Script::shell(line.into(), path.parent().unwrap_or(directory)),
                    is_default: false,
                }
            }));
        }
        Ok(())
    }

    fn read_once(&mut self, path: &Bytes) -> Result<Vec<u8>, CannotSkip> {
        if self.read.insert(path.clone()) { text_of(&self.tree.root, path) } else { Ok(Vec::new()) }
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

fn words(text: &[u8]) -> BTreeSet<String> {
    let lines = text.lines().filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    let words =
        lines.flat_map(|line| line.fields_with(|c| c.is_whitespace() || "\"'`;&|<>(){}$=,".contains(c)));
    words.map(|word| word.to_str_lossy().trim_start_matches('@').to_owned()).collect()
}

/// A line that is not indented starts a rule or sets a variable, and the indented lines after it belong to it.
fn rules(text: &[u8], directory: &Path) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    let mut has_default = false;
    for line in text.lines_with_terminator().filter(|line| !line.starts_with(b"#")) {
        match (line.find_byteset(":="), tasks.last_mut()) {
            (Some(end), _) if !line[0].is_ascii_whitespace() => {
                let is_rule =
                    line[end] == b':' && !line[end..].trim_start_with(|c| c == ':').starts_with(b"=");
                let is_default = is_rule && !has_default && !line.starts_with(b".");
                has_default |= is_default;
                let names = words(line[..end].trim_end_with(|c| "?+!".contains(c))).into_iter().collect();
                tasks.push(Task {
                    names,
                    script: Script::shell(line[end + 1..].into(), directory),
                    is_default,
                });
            }
            (_, Some(task)) => task.script.text.extend_from_slice(line),
            (_, None) => {}
        }
    }
    tasks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_makefile_is_cut_into_its_rules_and_variables() {
        let text = "# a: b\nFILES := $(shell ls)\r\n.PHONY: all\nall lint: deps\n\tone: 1\n\n\ttwo\nV?=1\n";
        let shown = |task: Task| {
            format!("{} {} {:?}", task.names.join("+"), task.is_default, task.script.text.as_bstr())
        };
        let tasks: Vec<_> = rules(text.as_bytes(), Path::new("")).into_iter().map(shown).collect();
        let expected = [
            r#"FILES false "= $(shell ls)\r\n""#,
            r#".PHONY false " all\n""#,
            r#"all+lint true " deps\n\tone: 1\n\n\ttwo\n""#,
            r#"V false "1\n""#,
        ];
        assert_eq!(tasks, expected);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn no_line_of_a_recipe_is_lost(lines in prop::collection::vec("[a:=. ]{0,6}|\t[a:=]{0,4}", 0..8)) {
            let text = format!("first:\n{}\n\tlast", lines.join("\n"));
            let tasks = rules(text.as_bytes(), Path::new(""));
            prop_assert!(tasks[0].is_default && tasks[1..].iter().all(|task| !task.is_default));
            let tabs = |text: &[u8]| text.iter().filter(|byte| **byte == b'\t').count();
            prop_assert_eq!(tasks.iter().map(|task| tabs(&task.script.text)).sum::<usize>(), tabs(text.as_bytes()));
        }
    }
}
