//! The repository's files as they are on disk now. git says which paths count; the bytes are read here.

mod cache;
mod entry;
mod git;
mod listing;
mod manifest;
mod parallel;
mod selection;
mod snapshot;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::SystemTime;

use bytes::Bytes;

use self::cache::{Cache, is_worth_keeping};
use self::entry::{Entry, hash_all};
use self::git::{Directories, Git};
use self::listing::{Lister, as_prefix, slashed, under};
pub use self::manifest::{Change, FileChange, Manifest};
pub use self::selection::Selection;
use self::snapshot::FileSet;
pub use self::snapshot::{Parents, Snapshot};
use super::{Cancel, Doubt, Environment, STATE_DIRECTORY};

const TREE_CACHE: &str = "tree";

pub struct WorkTree {
    git: Git,
    directories: Directories,
    /// Where the command runs, from the root.
    pub directory: String,
}

/// Files that a check's options name. Paths are absolute, or from the command's directory.
#[derive(Default)]
pub struct NamedFiles {
    /// Outputs named one by one.
    pub outputs: Vec<PathBuf>,
    /// Files that an output's glob or directory covers. Some may be sources.
    pub covered: Vec<PathBuf>,
    /// An input that counts whatever git and the selection say.
    pub baseline: Option<PathBuf>,
    /// Our own report, which is written afresh after a skip too.
    pub report: Option<PathBuf>,
}

impl WorkTree {
    pub fn find(environment: &Environment, cancel: Cancel) -> Result<WorkTree, Doubt> {
        let git = Git::new(environment, cancel)?;
        let directories = git.locate(&environment.cwd)?;
        let inside = environment.cwd.strip_prefix(&directories.root).map_err(|_| Doubt::NoRepository)?;
        let directory = String::from_utf8(slashed(inside).into())
            .map_err(|_| Doubt::Unkeyable("this directory's name is not UTF-8".into()))?;
        Ok(WorkTree { git, directories, directory })
    }

    pub fn root(&self) -> &Path {
        &self.directories.root
    }

    /// Shared by all linked worktrees.
    pub fn common_state(&self) -> PathBuf {
        self.directories.common.join(STATE_DIRECTORY)
    }

    /// `job_id` keeps the cached hashes of one check's outputs apart from another's.
    pub fn snapshot(
        &self,
        selection: &Selection,
        named: &NamedFiles,
        job_id: &str,
    ) -> Result<Snapshot, Doubt> {
        let listed_at = SystemTime::now();
        let caches = self.directories.git.join(STATE_DIRECTORY).join("hashes");
        let lister = Lister { git: &self.git, root: self.root() };
        let (cache, entries) = thread::scope(|scope| {
            let cache = scope.spawn(|| Cache::load(&caches, TREE_CACHE));
            let entries = lister.work_tree(selection);
            (cache.join().expect("loading the cache panicked"), entries)
        });
        let mut entries = entries?;
        self.require_visible(&entries)?;
        let mut is_input = selection.choose(&entries, &self.directory)?;

        let exact = self.paths_from_root(&named.outputs);
        let report = self.paths_from_root(named.report.as_slice());
        let written = &(&exact | &self.paths_from_root(&named.covered)) - &report;
        let mut outputs = lister.named(written)?;
        if let Some(index) =
            report.first().and_then(|report| entries.iter().position(|entry| entry.path == *report))
        {
            is_input[index] = false;
        }
        for output in &mut outputs {
            if let Ok(index) = entries.binary_search_by(|entry| entry.order().cmp(&output.order())) {
                output.is_tracked =
                    is_input[index] && entries[index].is_tracked && !exact.contains(&output.path);
                is_input[index] = false;
            }
        }
        if !outputs.is_empty() {
            self.hash_chosen(&mut outputs, std::iter::repeat(true), Cache::load(&caches, job_id), listed_at)?;
        }

        self.hash_chosen(&mut entries, is_input.iter().copied(), cache, listed_at)?;
        let mut is_input = is_input.into_iter();
        entries.retain(|_| is_input.next() == Some(true));
        if entries.is_empty() && outputs.is_empty() {
            return Err(Doubt::NoFiles);
        }
        if named.baseline.is_some() {
            let mut baseline = lister.named(self.paths_from_root(named.baseline.as_slice()))?;
            hash_all(self.root(), &mut Vec::from_iter(&mut baseline), &self.git.cancel)?;
            entries.extend(baseline);
            listing::sort(&mut entries);
        }
        Ok(Snapshot { inputs: FileSet::new(entries), outputs: FileSet::new(outputs) })
    }

    pub fn parents(&self, snapshot: &Snapshot) -> Result<Parents, Doubt> {
        Lister { git: &self.git, root: self.root() }.named(snapshot.parent_paths()).map(Parents)
    }

    fn hash_chosen(
        &self,
        entries: &mut [Entry],
        is_chosen: impl Iterator<Item = bool>,
        cache: Cache,
        listed_at: SystemTime,
    ) -> Result<(), Doubt> {
        cache.recall(entries);
        let unknown =
            entries.iter_mut().zip(is_chosen).filter(|(entry, is_chosen)| *is_chosen && entry.hash.is_none());
        let mut unknown: Vec<&mut Entry> = unknown.map(|(entry, _)| entry).collect();
        hash_all(self.root(), &mut unknown, &self.git.cancel)?;
        if unknown.iter().any(|entry| is_worth_keeping(entry, listed_at)) {
            cache.save(entries, listed_at);
        }
        Ok(())
    }

    /// A project inside an ignored directory, such as a home directory's repository, would never change the key.
    fn require_visible(&self, entries: &[Entry]) -> Result<(), Doubt> {
        let directory = &self.directory;
        let has_no_files =
            !directory.is_empty() && under(entries, &as_prefix(directory.as_bytes())).is_empty();
        if has_no_files && self.git.ignores(self.root(), directory)? {
            return Err(Doubt::IgnoredDirectory);
        }
        Ok(())
    }

    /// Spells each path as git would list it. One outside the repository stays as it was given.
    fn paths_from_root(&self, paths: &[PathBuf]) -> BTreeSet<Bytes> {
        let from_root = |path: &PathBuf| {
            let given = Path::new(&self.directory).join(path);
            let resolved = || {
                let absolute = self.root().join(&given);
                let parent = dunce::canonicalize(absolute.parent()?).ok()?;
                Some(parent.strip_prefix(self.root()).ok()?.join(absolute.file_name()?))
            };
            slashed(&resolved().unwrap_or(given))
        };
        paths.iter().map(from_root).collect()
    }
}
