//! Identifies programs by what they are, not where they are, so that two machines with one set-up agree: a
//! runtime by its version, and any other program by its content.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use bytes::Bytes;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::runtimes::*;
use crate::file_status::Status;
use crate::once::question::{Allowance, Printed, Question};
use crate::once::tree::{FileEntry, HashedFiles, RepositoryFiles, Role, WorkTree, slashed};
use crate::once::{CannotSkip, Environment};

const PROBE_ALLOWANCE: Allowance = Allowance { time: Duration::from_secs(10), bytes: 16 << 20 };
/// For more names than this, reading the directories of PATH is cheaper than trying each name in each.
const NAMES_WORTH_A_LISTING: usize = 48;
const SHEBANG_BYTES: u64 = 256;
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolIdentity {
    /// To show. The digest decides.
    pub version: Option<String>,
    pub digest: String,
}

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
type Probe = (PathBuf, Vec<String>);

/// Asks each program once, and all of them side by side.
#[derive(Default)]
pub struct Toolbox {
    asked: HashMap<Probe, Question>,
    answered: HashMap<Probe, Printed>,
    packages: HashMap<PathBuf, HashedFiles>,
}

/// A program that was found, under the name that it is shown by.
struct Located {
    label: String,
    path: PathBuf,
    /// For a runtime.
    arguments: Option<Vec<String>>,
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

    /// The runtimes of the repository's languages, and the programs among `words`.
    pub fn of_repository(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        files: &RepositoryFiles,
        words: &BTreeSet<String>,
    ) -> Result<FoundTools, CannotSkip> {
        let languages = languages(&files.sources);
        let mut located =
            languages.iter().flat_map(|runtime| locate_runtime(runtime, environment)).collect::<Vec<_>>();
        located.extend(locate_words(words, tree, environment));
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
        let probe = |line: &String| (PathBuf::from(SHELL[0]), vec![SHELL[1].into(), line.clone()]);
        lines.iter().try_for_each(|line| self.ask(tree, environment, &probe(line)))?;
        let mut outputs = BTreeMap::new();
        for line in lines {
            let Printed { status, stdout, stderr } = self.answer(tree, environment, probe(line))?;
            if !status.success() {
                return Err(CannotSkip::Probe { command: line.clone(), cause: status.to_string() });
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
            .map(|(_, probe)| probe)
            .chain(&managers)
            .try_for_each(|probe| self.ask(tree, environment, probe))?;
        found.identities.extend(hash_programs(tree, by_content)?);

        let mut directories = Vec::new();
        for (label, probe) in by_version {
            let (identity, packages) = self.version(tree, environment, probe)?;
            found.identities.insert(label, identity);
            directories.extend(packages);
        }
        for probe in managers {
            // It prints nothing if there is no environment yet.
            let printed = self.answer(tree, environment, probe)?;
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
        probe: Probe,
    ) -> Result<(ToolIdentity, Vec<PathBuf>), CannotSkip> {
        let Printed { status, stdout, stderr } = self.answer(tree, environment, probe.clone())?;
        if status.code().is_none() {
            return Err(probe_failed(&probe, io::Error::other(status.to_string())));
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
        if version.is_none() && probe.1.len() > 1 && !probe.1[0].starts_with('+') {
            return self.version(tree, environment, (probe.0, vec!["--version".into()]));
        }
        Ok((ToolIdentity { version, digest: blake3::hash(text.as_bytes()).to_string() }, packages))
    }

    fn packages_in(&mut self, tree: &WorkTree, directory: &Path) -> Result<&HashedFiles, CannotSkip> {
        if !self.packages.contains_key(directory) {
            // Any other is a project that was installed as editable, and has its caches and logs.
            let is_for_packages = directory.as_os_str().as_encoded_bytes().ends_with(b"-packages");
            let files = tree
                .directory_apart(directory, if is_for_packages { Role::Installed } else { Role::Ignored })?;
            self.packages.insert(directory.into(), files);
        }
        Ok(&self.packages[directory])
    }

    fn ask(&mut self, tree: &WorkTree, environment: &Environment, probe: &Probe) -> Result<(), CannotSkip> {
        if self.asked.contains_key(probe) || self.answered.contains_key(probe) {
            return Ok(());
        }
        let mut command = environment.command(&probe.0);
        if probe.0 == Path::new(SHELL[0]) {
            command.current_dir(&tree.root);
        } else {
            UNSET_WHILE_ASKING.iter().for_each(|name| _ = command.env_remove(name));
        }
        command.args(&probe.1).envs(WHILE_ASKING.iter().copied());
        let question = Question::ask(&mut command, None, PROBE_ALLOWANCE, tree.cancel());
        self.asked.insert(probe.clone(), question.map_err(|error| probe_failed(probe, error))?);
        Ok(())
    }

    fn answer(
        &mut self,
        tree: &WorkTree,
        environment: &Environment,
        probe: Probe,
    ) -> Result<&Printed, CannotSkip> {
        self.ask(tree, environment, &probe)?;
        if let Some(question) = self.asked.remove(&probe) {
            self.answered
                .insert(probe.clone(), question.answer().map_err(|error| probe_failed(&probe, error))?);
        }
        Ok(&self.answered[&probe])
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

fn languages(sources: &HashedFiles) -> Vec<&'static Runtime> {
    // A source counts by its name if that is a marker, and else by its extension.
    let markers: FxHashSet<&[u8]> =
        RUNTIMES.iter().flat_map(|runtime| runtime.markers).map(|name| name.as_bytes()).collect();
    let signs = sources.entries.iter().map(FileEntry::name).filter_map(|name| match markers.contains(name) {
        true => Some(name),
        false => Some(&name[name.iter().rposition(|byte| *byte == b'.')? + 1..]),
    });
    let signs: FxHashSet<&[u8]> = signs.collect();
    let is_used = |runtime: &&Runtime| {
        runtime.extensions.iter().chain(runtime.markers).any(|sign| signs.contains(sign.as_bytes()))
    };
    RUNTIMES.iter().copied().filter(is_used).collect()
}

fn locate(label: &str, path: Option<PathBuf>) -> Option<Located> {
    let path = path?;
    let arguments = Runtime::called(&program_name(&path)).map(|runtime| owned(runtime.arguments));
    Some(Located { label: label.into(), path, arguments })
}

fn locate_runtime(runtime: &'static Runtime, environment: &Environment) -> impl Iterator<Item = Located> {
    let at_home = runtime.home.and_then(|variable| {
        let program = Path::new(environment.var(variable)?).join("bin").join(runtime.programs[0]);
        locate(&format!("{} of ${variable}", runtime.programs[0]), environment.find_program(program))
    });
    runtime.usual_names().filter_map(|name| locate(name, environment.find_program(name))).chain(at_home)
}

fn locate_words(words: &BTreeSet<String>, tree: &WorkTree, environment: &Environment) -> Vec<Located> {
    let on_path = (words.len() > NAMES_WORTH_A_LISTING).then(|| names_on_path(environment)).flatten();
    let find = |word: &String| match word.strip_prefix('+') {
        // As in `cargo +nightly test`.
        Some(toolchain) if words.contains("cargo") && toolchain.starts_with(char::is_alphanumeric) => {
            let arguments = Some([word.clone()].into_iter().chain(owned(RUSTC.arguments)).collect());
            Some(Located {
                label: format!("rustc {word}"),
                path: environment.find_program("rustc")?,
                arguments,
            })
        }
        // A script is not always started where the command is, and a path may be data: nothing here is run.
        _ if word.contains('/') => {
            let path =
                environment.find_program(word).or_else(|| environment.find_program(tree.root.join(word)))?;
            Some(Located { label: word.clone(), path, arguments: None })
        }
        _ if on_path.as_ref().is_some_and(|names| !names.contains(&word.to_ascii_lowercase())) => None,
        _ => locate(word, environment.find_program(word)),
    };
    words.iter().filter_map(find).collect()
}

/// In lower case, with and without their extensions. `None` if some directory cannot be listed.
fn names_on_path(environment: &Environment) -> Option<HashSet<String>> {
    let mut names = HashSet::new();
    for directory in environment.search_path().into_iter().filter(|directory| directory.is_dir()) {
        for child in fs::read_dir(directory).ok()? {
            let name = child.ok()?.file_name().to_string_lossy().to_ascii_lowercase();
            names.extend(name.rsplit_once('.').map(|(stem, _)| stem.to_owned()));
            names.insert(name);
        }
    }
    Some(names)
}

/// The user's files that decide what `program` does, each with its label.
fn settings(program: &Path, environment: &Environment) -> Vec<(String, PathBuf)> {
    let Some(home) = environment.var("HOME").or(environment.var("USERPROFILE")) else { return Vec::new() };
    let own = Runtime::called(&program_name(program)).map_or(&[][..], |runtime| runtime.settings);
    let of_shim = if program.parent().is_some_and(|directory| directory.ends_with("shims")) {
        SHIM_SETTINGS
    } else {
        &[]
    };
    own.iter().chain(of_shim).map(|file| (format!("~/{file}"), Path::new(home).join(file))).collect()
}

fn hash_programs(
    tree: &WorkTree,
    programs: Vec<(String, PathBuf)>,
) -> Result<BTreeMap<String, ToolIdentity>, CannotSkip> {
    let mut parts = BTreeMap::new();
    for (label, path) in programs {
        let real = crate::once::files::unless_missing(dunce::canonicalize(&path))
            .map_err(CannotSkip::unreadable(&path))?;
        let Some(real) = real else { continue };
        // npm's own program is a few lines that never change, in a package that does.
        let package = real
            .ancestors()
            .skip(1)
            .take_while(|directory| directory.iter().any(|name| name == "node_modules"));
        let manifest =
            package.map(|directory| directory.join("package.json")).find(|manifest| manifest.is_file());
        parts.insert(label, [real].into_iter().chain(manifest).collect::<Vec<_>>());
    }
    // A program that may be run but not read, as sudo is on some systems, counts by its size and date.
    let is_secret =
        |path: &Path| File::open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied);
    let readable = parts.values().flatten().filter(|path| !is_secret(path));
    let hashed = tree.named(readable.map(|path| slashed(path)).collect(), Role::Ignored)?;
    let describe = |path: &PathBuf| match hashed.find(&slashed(path)).and_then(|entry| entry.hash) {
        Some(hash) => Ok(hash.to_string()),
        None => Status::of(path)
            .map(|status| format!("{} {}", status.size, status.modified_ns))
            .map_err(CannotSkip::unreadable(path)),
    };
    let identify = |(label, paths): (String, Vec<PathBuf>)| {
        Ok((
            label,
            ToolIdentity {
                version: None,
                digest: paths.iter().map(describe).collect::<Result<_, CannotSkip>>()?,
            },
        ))
    };
    parts.into_iter().map(identify).collect()
}

/// The program of a `#!` line, or the one that it has `env` start.
fn interpreter(script: &Path) -> io::Result<Option<PathBuf>> {
    let mut start = Vec::new();
    match File::open(script) {
        // A script has to be readable.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
        file => file?.take(SHEBANG_BYTES).read_to_end(&mut start)?,
    };
    let line = start.strip_prefix(b"#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let mut words = line.fields_with(|c| c.is_ascii_whitespace());
    let program =
        words.find(|word| !word.ends_with(b"/env") && !word.starts_with(b"-") && !word.contains(&b'='));
    Ok(program.map(|program| program.to_path_lossy().into_owned()))
}

fn program_name(path: &Path) -> String {
    let name = if cfg!(windows) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn first_version(text: &str) -> Option<String> {
    let numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|number| number.trim_matches('.'));
    numbers.into_iter().find(|number| number.contains('.')).map(String::from)
}

fn probe_failed((program, arguments): &Probe, error: io::Error) -> CannotSkip {
    match arguments.last().filter(|_| program == Path::new(SHELL[0])) {
        Some(line) => CannotSkip::Probe { command: line.clone(), cause: error.to_string() },
        None => CannotSkip::Probe {
            command: program_name(program),
            cause: format!("asked for its version: {error}"),
        },
    }
}

fn owned(arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(|argument| (*argument).into()).collect()
}
