//! Files as they are on disk now. git says which are tracked and which ignored; the bytes are read here.

mod cache;
mod entry;
mod git;
mod hashed_files;
mod inert;
mod links;
mod manifest;
mod selection;
mod walk;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytes::Bytes;

pub use self::cache::{Cache, CacheFile, is_worth_keeping};
use self::entry::covers;
pub use self::entry::{FileEntry, Role, as_prefix, hash_all, last_name, on_disk, slashed, unreadable};
use self::git::{Git, Nesting};
pub use self::hashed_files::{HashedFiles, Parents};
pub use self::inert::{is_clutter, is_hidden_clutter, is_inert_path};
pub use self::manifest::{ChangeKind, FileChange, Manifest};
pub use self::selection::{Globs, Scope, Selection};
pub use self::walk::PassedOver;
use self::walk::{Folder, Listing, Walk};
use super::files::unless_missing;
use super::parallel::{both, for_each_batch};
use super::state_directory::StateDirectory;
use super::{Cancel, CannotSkip, Environment};
use crate::file_status::{Kind, Status};

/// Less than this is hashed sooner than a cache is read.
const WORTH_CACHING_BYTES: u64 = 256 << 10;
const PATHS_PER_BATCH: usize = 1024;

pub struct WorkTree {
    git: Git,
    pub root: PathBuf,
    /// Where the command runs, from the root.
    pub directory: String,
    /// Shared by all linked worktrees.
    pub state: StateDirectory,
    caches: StateDirectory,
}

#[derive(Clone)]
pub struct RepositoryFiles {
    /// Tracked, or untracked and not ignored.
    pub sources: HashedFiles,
    /// Those that are not inert, and not part of `installed`.
    pub ignored: HashedFiles,
    pub installed: HashedFiles,
}

impl RepositoryFiles {
    /// Whether `path` is one of the files, or a directory that has one.
    pub fn covers(&self, path: &[u8]) -> bool {
        [&self.sources, &self.ignored, &self.installed].iter().any(|set| set.covers(path))
    }
}

impl WorkTree {
    pub fn find(environment: &Environment, cancel: Cancel) -> Result<WorkTree, CannotSkip> {
        let git = Git::new(environment, cancel)?;
        let directories = git.locate(&environment.cwd)?;
        let inside = environment.cwd.strip_prefix(&directories.root).map_err(|_| CannotSkip::NoRepository)?;
        let directory = String::from_utf8(slashed(inside).into())
            .map_err(|_| CannotSkip::Unkeyable("this directory's name is not UTF-8".into()))?;
        let is_for_group = cfg!(unix) && git.shares_with_group(&directories)?;
        Ok(WorkTree {
            state: StateDirectory::new(&directories.common, is_for_group),
            caches: StateDirectory::new(&directories.git, is_for_group).below("hashes"),
            root: directories.root,
            git,
            directory,
        })
    }

    pub fn cancel(&self) -> &Cancel {
        &self.git.cancel
    }

    pub fn cache_file(&self, name: &str) -> CacheFile {
        CacheFile { directory: self.caches.clone(), name: name.into(), root: self.root.clone() }
    }

    /// `meanwhile` is done while git is being waited for.
    pub fn files(
        &self,
        selection: &Selection,
        meanwhile: impl FnOnce() -> Result<(), CannotSkip> + Send,
    ) -> Result<(RepositoryFiles, PassedOver), CannotSkip> {
        let listed_at = SystemTime::now();
        let leaves_out = |path: &[u8], is_ignored| selection.leaves_out(path, is_ignored);
        let walk = Walk { git: &self.git, root: &self.root, leaves_out: &leaves_out };
        let load_if_used =
            |name| (name == "tree" || !selection.sources_only).then(|| Cache::load(self.cache_file(name)));
        let load = || meanwhile().map(|()| ["tree", "ignored", "installed"].map(load_if_used));
        let (caches, listing) = both(load, || list_through_links(&walk, walk.work_tree()?, usize::MAX));
        let Listing { mut sources, mut ignored, installed, passed_over } = listing?;
        self.require_visible(&sources)?;
        selection.scope.iter().try_for_each(|scope| scope.require_matches(&sources))?;
        if let Some(scope) = selection.applied_scope() {
            scope.narrow(&mut sources, &mut ignored);
        }
        // git carries no mode but the execute bit, so the rest belongs to this clone's set-up.
        let unusual =
            sources.iter().filter(|entry| entry.status.unusual_mode != 0 && !leaves_out(&entry.path, true));
        let count = ignored.len();
        ignored.extend(unusual.map(|entry| FileEntry { role: Role::Ignored, ..entry.clone() }));
        if ignored.len() > count {
            entry::sort(&mut ignored);
        }
        let hashed = |entries, cache| self.hashed(&self.root, entries, cache, listed_at);
        let [of_sources, of_ignored, of_installed] = caches?;
        let (others, sources) = both(
            || Ok::<_, CannotSkip>((hashed(ignored, of_ignored)?, hashed(installed, of_installed)?)),
            || hashed(sources, of_sources),
        );
        let (sources, (ignored, installed)) = (sources?, others?);
        Ok((RepositoryFiles { sources, ignored, installed }, passed_over))
    }

    /// What is not inert in a directory that `files` does not cover, and the inert paths that were passed over.
    /// All paths start at that directory.
    pub fn directory_apart(
        &self,
        directory: &Path,
        role: Role,
        limit: usize,
    ) -> Result<(HashedFiles, Vec<Bytes>), CannotSkip> {
        let listed_at = SystemTime::now();
        let repository = self.root.strip_prefix(directory).ok().map(|below| as_prefix(&slashed(below)));
        let leaves_out = |path: &[u8], _| repository.as_deref() == Some(path);
        let walk = Walk { git: &self.git, root: directory, leaves_out: &leaves_out };
        let listing = list_through_links(&walk, Folder::of(b"", role), limit);
        let cache = Cache::load(self.cache_for(role, [directory.as_os_str().as_encoded_bytes()]));
        let hashed = listing.and_then(|Listing { mut installed, ignored, passed_over, .. }| {
            installed.extend(ignored);
            entry::sort(&mut installed);
            Ok((self.hashed(directory, installed, Some(cache), listed_at)?, passed_over.inert))
        });
        hashed.map_err(|problem| match problem {
            CannotSkip::Unreadable { path, cause } => {
                CannotSkip::Unreadable { path: directory.join(path), cause }
            }
            other => other,
        })
    }

    /// Those of `paths` that exist, whatever git says of them, with what the symlinks among them lead to.
    pub fn named(&self, paths: BTreeSet<Bytes>, role: Role) -> Result<HashedFiles, CannotSkip> {
        let listed_at = SystemTime::now();
        let mut entries = self.existing(paths, role)?;
        let links = entries.iter().filter(|entry| entry.status.kind == Kind::Symlink);
        let targets: Vec<_> =
            links.filter_map(|link| links::target(&self.root, link).transpose()).collect::<Result<_, _>>()?;
        entries.extend(targets);
        entry::sort(&mut entries);
        let is_large = entries.iter().map(|entry| entry.status.size).sum::<u64>() > WORTH_CACHING_BYTES;
        let cache =
            is_large.then(|| Cache::load(self.cache_for(role, entries.iter().map(|entry| &entry.path[..]))));
        self.hashed(&self.root, entries, cache, listed_at)
    }

    pub fn parents(&self, files: &HashedFiles) -> Result<Parents, CannotSkip> {
        self.existing(files.parent_paths(), Role::Untracked).map(Parents)
    }

    /// Spells a path of the command's as git would list it. `None` if its directory is outside the repository.
    pub fn path_inside(&self, path: &Path) -> Option<Bytes> {
        let absolute = self.root.join(&self.directory).join(path);
        let parent = dunce::canonicalize(absolute.parent()?).ok()?;
        Some(slashed(&parent.strip_prefix(&self.root).ok()?.join(absolute.file_name()?)))
    }

    /// Like `path_inside`, but a path outside the repository stays as it was given.
    pub fn path_from_root(&self, path: &Path) -> Bytes {
        self.path_inside(path).unwrap_or_else(|| slashed(&Path::new(&self.directory).join(path)))
    }

    /// Each list of paths has a cache of its own, so that checks do not displace each other's.
    fn cache_for<'p>(&self, role: Role, paths: impl IntoIterator<Item = &'p [u8]>) -> CacheFile {
        let mut hasher = blake3::Hasher::new();
        paths.into_iter().for_each(|path| _ = hasher.update(path).update(&[role as u8]));
        self.cache_file(&hasher.finalize().to_hex()[..32])
    }

    fn existing(&self, paths: BTreeSet<Bytes>, role: Role) -> Result<Vec<FileEntry>, CannotSkip> {
        let unread = |path| FileEntry { path, status: Status::ABSENT, role, hash: None };
        let mut entries: Vec<FileEntry> = paths.into_iter().map(unread).collect();
        for_each_batch(&mut entries, PATHS_PER_BATCH, self.cancel(), |batch| {
            batch.iter_mut().try_for_each(|FileEntry { path, status, .. }| {
                let found =
                    unless_missing(Status::of(&on_disk(&self.root, path))).map_err(unreadable(path))?;
                *status = found.unwrap_or(Status::ABSENT);
                Ok(())
            })
        })?;
        entries.retain(|entry| entry.status.kind != Kind::Absent);
        Ok(entries)
    }

    /// `listed_at` is a time before any status was read.
    fn hashed(
        &self,
        base: &Path,
        mut entries: Vec<FileEntry>,
        cache: Option<Cache>,
        listed_at: SystemTime,
    ) -> Result<HashedFiles, CannotSkip> {
        cache.iter().for_each(|cache| cache.recall(&mut entries));
        let mut unknown: Vec<&mut FileEntry> =
            entries.iter_mut().filter(|entry| entry.hash.is_none()).collect();
        hash_all(base, &self.root, &mut unknown, self.cancel())?;
        if let Some(mut cache) =
            cache.filter(|_| unknown.iter().any(|entry| is_worth_keeping(entry, base, listed_at)))
        {
            cache.save(&entries, base, listed_at);
        }
        Ok(HashedFiles::new(entries))
    }

    /// A project inside an ignored directory, such as a home directory's repository, has no sources.
    fn require_visible(&self, sources: &[FileEntry]) -> Result<(), CannotSkip> {
        let directory = self.directory.as_bytes();
        let has_no_files = !directory.is_empty() && !covers(sources, directory);
        if has_no_files && self.git.ignores(&self.root, Nesting::Outermost, &[directory])? == [true] {
            return Err(CannotSkip::IgnoredDirectory);
        }
        Ok(())
    }
}

fn list_through_links(walk: &Walk, start: Folder, limit: usize) -> Result<Listing, CannotSkip> {
    let too_many = || CannotSkip::Unkeyable(format!("{} has over {limit} files", walk.root.display()));
    let mut listing = walk.list(start, limit)?.ok_or_else(too_many)?;
    links::follow(walk, &mut listing)?;
    Ok(listing)
}
