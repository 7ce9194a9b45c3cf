//! From what a run touched to what its pass depends on.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::marks::PathMark;
use super::reading::{MarkReader, names_in};
use crate::file_status::{Kind, Status};
use crate::once::CannotSkip;
use crate::once::identity::Identity;
use crate::once::tree::{HashedFiles, is_hidden_clutter, is_inert_path, slashed};
use crate::trace::{Access, Trace};
use crate::wildcard::is_listed;

const MAX_MARKS: usize = 200_000;

/// Directories that hold only what is derived from files which the run looks at too, or what it never reads.
#[rustfmt::skip]
const SCRATCH: &[&str] = &[
    "__pycache__", "node-compile-cache", "v8-compile-cache*", "pytest-of-*", "hsperfdata_*", "_logs", "didrun-v1",
];
/// Outside the repository, what a run writes in these is a cache, a lock or a log.
#[rustfmt::skip]
const TOOLS_OWN: &[&str] = &[".cache", ".vite", ".vite-temp", ".npm", ".cargo", ".rustup", ".gradle", ".m2", "state", "telemetry", "jest", "jest_*"];

/// Some tools list each directory above the repository to find these. The other names there are other people's.
#[rustfmt::skip]
const SOUGHT_ABOVE: &[&str] = &[
    "package.json", "node_modules", "tsconfig.json", "jsconfig.json", ".pnp.cjs", "pnpm-workspace.yaml", ".editorconfig",
    ".gitignore", ".ignore", "pyproject.toml", "setup.cfg", "conftest.py", "go.work", "Cargo.toml",
];

/// Sorted marks. The two halves are stored apart, since most checks of a repository share the second.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// The repository's own files.
    pub own: Vec<String>,
    /// Installed packages, and all that is outside.
    pub others: Vec<String>,
}

/// Why a trace gives no key.
pub enum Unusable {
    /// Something may have shaped the result unseen, so the key must cover all files.
    Incomplete(String),
    /// Files changed after the run had looked at them.
    Disturbed(Vec<String>),
    /// The run rewrote files that it had read, and may have changed them. With this footprint, the next run
    /// will know what they held before.
    Rewritten(Vec<String>, Box<[HashedFiles; 2]>),
    Failed(CannotSkip),
}

impl From<CannotSkip> for Unusable {
    fn from(problem: CannotSkip) -> Unusable {
        Unusable::Failed(problem)
    }
}

/// What a mark must be found to be, for the key to describe what the run saw.
enum Expected<'t> {
    Anything,
    /// As the run found it, for it has not been written.
    Unchanged(Status),
    /// The run read it and then wrote it, so the next run reads something else unless the content is the same.
    SameContent(Status),
    /// The names that the run found there, but for those that it wrote.
    Names(&'t Access),
}

impl Footprint {
    /// The two halves of the key of a passing run. `base` has the sources that the run began with, and `before`
    /// the readings that were taken before it.
    pub fn read(
        trace: &Trace,
        base: &Identity,
        before: &[&Identity],
        reading: &MarkReader,
    ) -> Result<[HashedFiles; 2], Unusable> {
        if let Some(clause) = trace.blind_spots.iter().chain(&trace.hindrances).next() {
            return Err(Unusable::Incomplete(clause.clone()));
        }
        // What is in a directory moves with it unseen. pytest moves its old temporary ones before it removes them.
        let is_scratch = |path: &Path| path.iter().any(|name| is_listed(SCRATCH, name.as_encoded_bytes()));
        if let Some(moved) =
            trace.moved_directories.iter().map(|path| Path::new(&path.0)).find(|path| !is_scratch(path))
        {
            return Err(Unusable::Incomplete(format!("it moved the directory {}", moved.display())));
        }
        let written: HashSet<&Path> =
            trace.accesses.iter().filter(|access| access.was_written).map(|access| &*access.path).collect();
        let marks = Marker {
            reading,
            base,
            written_in: written.iter().filter_map(|path| path.parent()).collect(),
            marks: BTreeMap::new(),
            disturbed: Vec::new(),
        }
        .mark_all(trace)?;
        let (mut disturbed, mut rewritten) = (Vec::new(), Vec::new());
        let mut half = |is_own: bool| -> Result<HashedFiles, CannotSkip> {
            let chosen: Vec<String> =
                marks.keys().filter(|mark| PathMark::parse(mark).is_own() == is_own).cloned().collect();
            let now = reading.of(&chosen)?;
            for (mark, entry) in chosen.iter().zip(now.entries.iter()) {
                let had_this_content = |found: Status| {
                    let mut sets = before
                        .iter()
                        .flat_map(|identity| identity.file_sets())
                        .chain([&base.survey.files.sources]);
                    sets.any(|set| {
                        set.find(mark.as_bytes())
                            .is_some_and(|old| (old.status, old.hash) == (found, entry.hash))
                    })
                };
                match marks[mark] {
                    Expected::Unchanged(found) if !is_same(&found, &entry.status) => {
                        disturbed.push(mark.clone())
                    }
                    Expected::Names(access) if !has_same_names(access, &written)? => {
                        disturbed.push(mark.clone())
                    }
                    Expected::SameContent(found) if found != entry.status && !had_this_content(found) => {
                        rewritten.push(mark.clone())
                    }
                    _ => {}
                }
            }
            Ok(now)
        };
        let halves = [half(true)?, half(false)?];
        match (disturbed.is_empty(), rewritten.is_empty()) {
            (true, true) => Ok(halves),
            (true, false) => Err(Unusable::Rewritten(rewritten, halves.into())),
            (false, _) => Err(Unusable::Disturbed(disturbed)),
        }
    }

    pub fn of(identity: &Identity) -> Footprint {
        let marks = |set: &HashedFiles| {
            set.entries.iter().map(|entry| entry.path.to_str_lossy().into_owned()).collect()
        };
        Footprint { own: marks(&identity.files.sources), others: marks(&identity.files.ignored) }
    }
}

struct Marker<'a, 't> {
    reading: &'a MarkReader<'a>,
    base: &'a Identity,
    /// The directories that the run wrote in.
    written_in: HashSet<&'t Path>,
    marks: BTreeMap<String, Expected<'t>>,
    disturbed: Vec<String>,
}

impl<'t> Marker<'_, 't> {
    fn mark_all(mut self, trace: &'t Trace) -> Result<BTreeMap<String, Expected<'t>>, Unusable> {
        let made =
            trace.accesses.iter().filter(|access| access.was_written && access.found.kind == Kind::Absent);
        let made: BTreeSet<&Path> = made.map(|access| &*access.path).collect();
        for access in &trace.accesses {
            let is_in_new_directory = access.path.ancestors().skip(1).any(|above| made.contains(above));
            self.mark(access, is_in_new_directory)?;
        }
        // didrun itself finds the program, and reads the baseline.
        let program = self.base.key.inputs.command.first().and_then(|program| program.0.to_str());
        let program =
            program.filter(|program| !program.contains('/')).map(|name| PathMark::Program(name).spelled());
        let baseline = self
            .base
            .paths
            .baseline
            .iter()
            .map(|path| self.reading.landmarks.root.join(path.to_path_lossy()));
        let baseline = baseline.flat_map(|path| dunce::canonicalize(&path).into_iter().chain([path]));
        for mark in baseline.filter_map(|path| self.reading.landmarks.spell(&path)).chain(program) {
            self.marks.entry(mark).or_insert(Expected::Anything);
        }
        if self.marks.len() > MAX_MARKS {
            return Err(Unusable::Incomplete(format!("it touched over {MAX_MARKS} paths")));
        }
        if self.disturbed.is_empty() { Ok(self.marks) } else { Err(Unusable::Disturbed(self.disturbed)) }
    }

    fn mark(&mut self, access: &'t Access, is_in_new_directory: bool) -> Result<(), Unusable> {
        let (landmarks, path) = (self.reading.landmarks, &*access.path);
        let inside = path.strip_prefix(&landmarks.root).ok().map(slashed);
        let source = inside.as_ref().and_then(|inside| self.base.survey.files.sources.find(inside));
        if source.is_none() && self.is_left_out(access, inside.as_deref(), is_in_new_directory) {
            return Ok(());
        }
        let not_utf8 =
            || Unusable::Incomplete(format!("it touched {}, whose name is not UTF-8", path.display()));
        let spelled = landmarks.spell(path).ok_or_else(not_utf8)?;
        let name = spelled.rsplit('/').next().unwrap_or_default();
        if inside.is_none() && landmarks.root.starts_with(path) {
            let sought = SOUGHT_ABOVE.iter().filter(|_| access.listing.is_some());
            self.marks.extend(sought.map(|name| (PathMark::Above(name).spelled(), Expected::Anything)));
            return Ok(());
        }
        // The variables that count were found in the sources as they were then.
        if source.is_some_and(|source| {
            source.status.is_file() && access.found.is_file() && source.status != access.found
        }) {
            self.disturbed.push(spelled.clone());
        }
        let is_absent = access.found.kind == Kind::Absent && !access.was_written;
        let parent = path.parent().unwrap_or(path);
        if landmarks.search_path.iter().any(|directory| directory == parent) {
            self.marks.insert(PathMark::Program(name).spelled(), Expected::Anything);
        }
        if is_absent && landmarks.above().any(|above| above == parent) {
            self.marks.insert(PathMark::Above(name).spelled(), Expected::Anything);
        }
        if access.found.kind == Kind::Special && access.was_opened {
            return Err(Unusable::Incomplete(format!("it read from {spelled}, which is no file")));
        }
        let was_listed =
            access.listing.is_some() && !landmarks.temporary.iter().any(|directory| directory == path);
        for spelled in landmarks.spell_as_neighbour(path).into_iter().chain([spelled]) {
            if was_listed {
                self.marks.insert(PathMark::Listing(&spelled).spelled(), Expected::Names(access));
            }
            let expected = match access.was_written {
                false if access.is_input => Expected::Unchanged(access.found),
                true if access.is_input && access.was_opened && access.found.is_file() => {
                    Expected::SameContent(access.found)
                }
                // What it wrote in the repository has to be there as it was left. So has a file that it may have
                // read under another name, after a link or a rename.
                _ if inside.is_some() || access.is_input && access.found.is_file() => Expected::Anything,
                _ => continue,
            };
            self.marks.insert(spelled, expected);
        }
        Ok(())
    }

    /// For a path that is not a source.
    fn is_left_out(&self, access: &Access, inside: Option<&[u8]>, is_in_new_directory: bool) -> bool {
        let (landmarks, path) = (self.reading.landmarks, &*access.path);
        let below = inside.map_or(path, |_| path.strip_prefix(&landmarks.root).unwrap_or(path));
        let is_under = |names: &[&str]| below.iter().any(|name| is_listed(names, name.as_encoded_bytes()));
        let is_excluded = |inside: &[u8]| {
            self.base.survey.selection.exclude_ignored.matches(inside)
                || self.base.paths.report.contains(inside)
        };
        if is_under(SCRATCH)
            || path.as_os_str().as_encoded_bytes().contains_str("/.git/didrun")
            || inside.is_some_and(is_excluded)
        {
            return true;
        }
        let is_filled = access.listing.is_some() && self.written_in.contains(path);
        // SQLite, for one, opens a database for writing even to read it.
        let is_untouched = || access.found.is_file() && Status::of(path).is_ok_and(|now| now == access.found);
        if (!access.was_written || is_untouched()) && !is_filled && !is_in_new_directory {
            return false;
        }
        let is_tagged = path
            .ancestors()
            .take_while(|above| !landmarks.root.starts_with(above))
            .any(|above| above.join("CACHEDIR.TAG").exists() && !above.join("pyvenv.cfg").exists());
        match inside {
            Some(inside) if self.base.survey.files.sources.covers(inside) => false,
            Some(inside) => {
                is_tagged || is_inert_path(inside, access.found.kind == Kind::Directory || path.is_dir())
            }
            None => {
                let is_temporary = landmarks.temporary.iter().any(|directory| path.starts_with(directory));
                is_tagged
                    || is_in_new_directory
                    || is_under(TOOLS_OWN)
                    || is_temporary && access.found.kind == Kind::Absent
            }
        }
    }
}

/// A directory's times change with its names, which count only if it was listed.
fn is_same(found: &Status, now: &Status) -> bool {
    found == now
        || found.kind == now.kind && matches!(found.kind, Kind::Directory | Kind::Special | Kind::Absent)
}

fn has_same_names(access: &Access, written: &HashSet<&Path>) -> Result<bool, CannotSkip> {
    let is_others = |name: &&[u8]| {
        !is_hidden_clutter(name) && !written.contains(&*access.path.join(name.to_path_lossy()))
    };
    let now = names_in(&access.path).map_err(CannotSkip::unreadable(&access.path))?;
    let now: BTreeSet<&[u8]> = now.iter().map(|(name, _)| &name[..]).filter(is_others).collect();
    Ok(now
        == access.listing.iter().flatten().map(|name| name.0.as_encoded_bytes()).filter(is_others).collect())
}
