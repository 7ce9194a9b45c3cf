//! Identifies programs by what they are, not where they are, so that two machines with one set-up agree: a
//! runtime by its version, and any other program by its content.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use bytes::Bytes;

use super::contents::{ToolIdentity, hash_programs, settings};
use super::locate::{Located, interpreter, locate, locate_runtime, locate_words, owned, program_name};
use super::mentions::Mentions;
use super::runtimes::{
    ENVIRONMENT_MANAGERS, PACKAGES_MARK, RUNTIMES, Runtime, UNSET_WHILE_ASKING, WHILE_ASKING,
};
use crate::once::question::{AnswerLimits, Printed, Question};
use crate::once::tree::{HashedFiles, RepositoryFiles, Role, WorkTree, slashed};
use crate::once::{CannotSkip, Environment};

const INQUIRY_LIMITS: AnswerLimits = AnswerLimits { time: Duration::from_secs(10), bytes: 16 << 20 };
/// In one directory of packages outside the repository.
const MAX_PACKAGE_FILES: usize = 1_000_000;
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };

#[derive(Clone, Default)]
pub struct FoundTools {
    /// By the name that each is called.
    pub identities: BTreeMap<String, ToolIdentity>,
    /// Programs inside the repository. They count as files, since a run may build them.
    pub inside: BTreeSet<Bytes>,
    /// Installed packages that the repository's files do not cover.
    pub packages: Vec<(PathBuf, HashedFiles)>,
}

/// A program and its arguments.
type Inquiry = (PathBuf, Vec<String>);

/// Asks each program once, and all of them side by side.
#[derive(Default)]
pub struct Toolbox {
    asked: HashMap<Inquiry, Question>,
    answered: HashMap<Inquiry, Printed>,
    packages: HashMap<PathBuf, HashedFiles>,
}

impl Toolbox {
    /// Starts on the runtimes that the root's files call for, so that they answer while the rest is listed.
    pub fn start_early(&mut self, tree: &WorkTree, environment: &Environment) -> Result<(), CannotSkip> {
        let is_marked =
            |runtime: &&&Runtime| runtime.markers.iter().any(|marker| tree.root.join(marker).exists());
        for runtime in RUNTIMES.iter().filter(is_marked) {
            let outside =
                locate_runtime(runtime, environment).filter(|found| tree.path_inside(&found.path).is_none());
            for Located { path, arguments, .. } in outside {
                self.ask(tree, environment, &(path, arguments.unwrap_or_default()))?;
            }
        }
        Ok(())
    }

    /// The runtimes of the repository's languages, and the programs that its files name.
    pub fn of_repository(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        files: &RepositoryFiles,
        mentions: &Mentions,
    ) -> Result<FoundTools, CannotSkip> {
        let runtimes = RUNTIMES.iter().filter(|runtime| mentions.runtimes.contains(runtime.programs[0]));
        let mut located =
            runtimes.flat_map(|runtime| locate_runtime(runtime, environment)).collect::<Vec<_>>();
        located.extend(locate_words(&mentions.programs, tree, environment));
        self.identify(tree, environment, files, located)
    }

    /// The command's program, the interpreter that its first line names, and the programs among `words`.
    pub fn of_command(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        files: &RepositoryFiles,
        program: &Path,
        words: &BTreeSet<String>,
    ) -> Result<FoundTools, CannotSkip> {
        let mut located =
            Vec::from_iter(locate(&program.to_string_lossy(), environment.find_program(program)));
        if let Some(script) = located.first()
            && let Some(name) = interpreter(&script.path).map_err(CannotSkip::unreadable(&script.path))?
        {
            located
                .extend(locate(&format!("{}'s interpreter", script.label), environment.find_program(name)));
        }
        located.extend(locate_words(words, tree, environment));
        self.identify(tree, environment, files, located)
    }

    /// The hash of what each shell line prints.
    pub fn outputs(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        lines: &[String],
    ) -> Result<BTreeMap<String, String>, CannotSkip> {
        let inquiry = |line: &String| (PathBuf::from(SHELL[0]), vec![SHELL[1].into(), line.clone()]);
        lines.iter().try_for_each(|line| self.ask(tree, environment, &inquiry(line)))?;
        let mut outputs = BTreeMap::new();
        for line in lines {
            let Printed { status, stdout, stderr } = self.answer(tree, environment, inquiry(line))?;
            if !status.success() {
                return Err(CannotSkip::CommandFailed { command: line.clone(), cause: status.to_string() });
            }
            outputs.insert(
                line.clone(),
                blake3::keyed_hash(blake3::hash(stdout).as_bytes(), stderr).to_string(),
            );
        }
        Ok(outputs)
    }

    fn identify(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        files: &RepositoryFiles,
        located: Vec<Located>,
    ) -> Result<FoundTools, CannotSkip> {
        let mut found = FoundTools::default();
        let (mut by_version, mut by_content, mut managers) = (Vec::new(), Vec::new(), Vec::new());
        for Located { label, path, arguments } in located {
            let inside = tree.path_inside(&path);
            // A script of the repository's that is called `go` or `python` may do anything when it is run.
            let is_own = inside.as_ref().is_some_and(|inside| files.sources.find(inside).is_some());
            let manager =
                ENVIRONMENT_MANAGERS.iter().find(|(name, _)| !is_own && *name == program_name(&path));
            managers.extend(manager.map(|(_, arguments)| (path.clone(), owned(arguments))));
            by_content.extend(settings(&path, environment));
            found.inside.extend(inside.clone());
            match (arguments.filter(|_| !is_own), inside) {
                (Some(arguments), _) => by_version.push((label, (path, arguments))),
                (None, Some(inside)) => {
                    found
                        .identities
                        .insert(label, ToolIdentity { version: None, digest: inside.to_str_lossy().into() });
                }
                (None, None) => by_content.push((label, path)),
            }
        }
        by_version
            .iter()
            .map(|(_, inquiry)| inquiry)
            .chain(&managers)
            .try_for_each(|inquiry| self.ask(tree, environment, inquiry))?;
        found.identities.extend(hash_programs(tree, by_content)?);

        let mut directories = Vec::new();
        for (label, inquiry) in by_version {
            let (identity, packages) = self.version(tree, environment, inquiry)?;
            found.identities.insert(label, identity);
            directories.extend(packages);
        }
        for inquiry in managers {
            // It prints nothing if there is no environment yet.
            let printed = self.answer(tree, environment, inquiry)?;
            directories
                .extend(printed.stdout.lines().next_back().map(|line| line.to_path_lossy().into_owned()));
        }
        for directory in
            directories.into_iter().filter(|directory| directory.is_absolute() && directory.is_dir())
        {
            let directory = dunce::canonicalize(&directory).map_err(CannotSkip::unreadable(&directory))?;
            if !directory.strip_prefix(&tree.root).is_ok_and(|inside| files.covers(&slashed(inside))) {
                found.add_packages(&directory, self.packages_in(tree, &directory)?);
            }
        }
        Ok(found)
    }

    /// With the directories of packages that it named.
    fn version(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        inquiry: Inquiry,
    ) -> Result<(ToolIdentity, Vec<PathBuf>), CannotSkip> {
        let Printed { status, stdout, stderr } = self.answer(tree, environment, inquiry.clone())?;
        if status.code().is_none() {
            return Err(inquiry_failed(&inquiry, io::Error::other(status.to_string())));
        }
        // A shim with no version to pick fails, as it would for the command. Warnings on stderr come and go.
        let text = if stdout.is_empty() && status.success() { stderr } else { stdout };
        let (packages, lines): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with_str(PACKAGES_MARK));
        let text = format!("{} ({status})", lines.join(&b'\n').to_str_lossy());
        let packages =
            packages.iter().map(|line| line[PACKAGES_MARK.len()..].to_path_lossy().into_owned()).collect();
        let version = first_version(&text);
        // A wrapper may pass on nothing but the usual question.
        if version.is_none() && inquiry.1.len() > 1 && !inquiry.1[0].starts_with('+') {
            return self.version(tree, environment, (inquiry.0, vec!["--version".into()]));
        }
        Ok((ToolIdentity { version, digest: blake3::hash(text.as_bytes()).to_string() }, packages))
    }

    fn packages_in(&mut self, tree: &WorkTree, directory: &Path) -> Result<&HashedFiles, CannotSkip> {
        if !self.packages.contains_key(directory) {
            // Any other is a project that was installed as editable, and has its caches and logs.
            let is_for_packages = directory.as_os_str().as_encoded_bytes().ends_with(b"-packages");
            let role = if is_for_packages { Role::Installed } else { Role::Ignored };
            let (files, _) = tree.directory_apart(directory, role, MAX_PACKAGE_FILES)?;
            self.packages.insert(directory.into(), files);
        }
        Ok(&self.packages[directory])
    }

    fn ask(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        inquiry: &Inquiry,
    ) -> Result<(), CannotSkip> {
        if self.asked.contains_key(inquiry) || self.answered.contains_key(inquiry) {
            return Ok(());
        }
        let mut command = environment.command(&inquiry.0);
        if inquiry.0 == Path::new(SHELL[0]) {
            command.current_dir(&tree.root);
        } else {
            UNSET_WHILE_ASKING.iter().for_each(|name| _ = command.env_remove(name));
        }
        command.args(&inquiry.1).envs(WHILE_ASKING.iter().copied());
        let question = Question::ask(&mut command, None, INQUIRY_LIMITS, tree.cancel());
        self.asked.insert(inquiry.clone(), question.map_err(|error| inquiry_failed(inquiry, error))?);
        Ok(())
    }

    fn answer(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        inquiry: Inquiry,
    ) -> Result<&Printed, CannotSkip> {
        self.ask(tree, environment, &inquiry)?;
        if let Some(question) = self.asked.remove(&inquiry) {
            self.answered
                .insert(inquiry.clone(), question.answer().map_err(|error| inquiry_failed(&inquiry, error))?);
        }
        Ok(&self.answered[&inquiry])
    }
}

impl FoundTools {
    pub fn add(&mut self, other: FoundTools) {
        self.identities.extend(other.identities);
        self.inside.extend(other.inside);
        other.packages.iter().for_each(|(directory, files)| self.add_packages(directory, files));
    }

    fn add_packages(&mut self, directory: &Path, files: &HashedFiles) {
        if !files.entries.is_empty() && self.packages.iter().all(|(known, _)| known != directory) {
            self.packages.push((directory.into(), files.clone()));
        }
    }
}

fn first_version(text: &str) -> Option<String> {
    let numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|number| number.trim_matches('.'));
    numbers.into_iter().find(|number| number.contains('.')).map(String::from)
}

fn inquiry_failed((program, arguments): &Inquiry, error: io::Error) -> CannotSkip {
    match arguments.last().filter(|_| program == Path::new(SHELL[0])) {
        Some(line) => CannotSkip::CommandFailed { command: line.clone(), cause: error.to_string() },
        None => CannotSkip::CommandFailed {
            command: program_name(program),
            cause: format!("asked for its version: {error}"),
        },
    }
}
