//! Finds the files that are on disk now: what git lists, and what lies behind the symlinks, submodules and
//! nested repositories among them, where git stops.

use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};
use bytes::Bytes;

use super::entry::{Entry, on_disk, unreadable};
use super::git::{Git, Repo};
use super::parallel::for_each_batch;
use super::selection::Selection;
use crate::file_status::{Kind, Reader, Status};
use crate::once::Doubt;
use crate::once::files::unless_missing;

pub const MAX_LINKED_FILES: usize = 200_000;
const PATHS_PER_BATCH: usize = 1024;

pub struct Lister<'a> {
    pub git: &'a Git,
    pub root: &'a Path,
}

impl Lister<'_> {
    /// Sorted. What `selection` excludes is listed but not looked into.
    pub fn work_tree(&self, selection: &Selection) -> Result<Vec<Entry>, Doubt> {
        let mut entries = self.repository(b"", Repo::Outermost)?;
        sort(&mut entries);
        let behind = self.behind(&entries, selection)?;
        entries.retain(|entry| entry.status.kind != Kind::Directory);
        if !behind.is_empty() {
            entries.extend(behind);
            sort(&mut entries);
        }
        Ok(entries)
    }

    /// Sorted. Those of `paths` that exist, whether or not git ignores them.
    pub fn named(&self, paths: impl IntoIterator<Item = Bytes>) -> Result<Vec<Entry>, Doubt> {
        let mut entries = self.existing(paths, false)?;
        let links = entries.iter().filter(|entry| entry.status.kind == Kind::Symlink);
        let targets: Vec<Entry> =
            links.filter_map(|link| self.target(link).transpose()).collect::<Result<_, _>>()?;
        entries.extend(targets);
        sort(&mut entries);
        Ok(entries)
    }

    fn repository(&self, prefix: &[u8], repo: Repo) -> Result<Vec<Entry>, Doubt> {
        let directory = on_disk(self.root, prefix);
        let tracked = self.git.tracked(&directory, repo)?;
        // The slow search for untracked files goes on while the tracked ones are looked at.
        let untracked = self.git.untracked(&directory, repo)?;
        let mut entries = self.existing(split_paths(tracked.finish()?.into(), prefix), true)?;
        entries.extend(self.existing(split_paths(untracked.finish()?.into(), prefix), false)?);
        Ok(entries)
    }

    fn existing(
        &self,
        paths: impl IntoIterator<Item = Bytes>,
        is_tracked: bool,
    ) -> Result<Vec<Entry>, Doubt> {
        let unread = |path| Entry { path, status: Status::ABSENT, is_tracked, hash: None };
        let mut entries: Vec<Entry> = paths.into_iter().map(unread).collect();
        for_each_batch(&mut entries, PATHS_PER_BATCH, &self.git.cancel, |batch| {
            let mut reader = Reader::new(self.root);
            batch.iter_mut().try_for_each(|Entry { path, status, .. }| {
                *status =
                    unless_missing(reader.read(path)).map_err(unreadable(path))?.unwrap_or(Status::ABSENT);
                Ok(())
            })
        })?;
        entries.retain(|entry| entry.status.kind != Kind::Absent);
        Ok(entries)
    }

    fn behind(&self, listed: &[Entry], selection: &Selection) -> Result<Vec<Entry>, Doubt> {
        let leads_on = |entry: &&Entry| {
            matches!(entry.status.kind, Kind::Symlink | Kind::Directory) && !selection.excludes(&entry.path)
        };
        // Each comes with the linked directories passed on the way to it, so that a cycle ends.
        let mut pending: Vec<(Entry, Vec<PathBuf>)> =
            listed.iter().filter(leads_on).map(|entry| (entry.clone(), Vec::new())).collect();
        let mut found = Vec::new();
        let mut linked_files = 0;
        while let Some((entry, mut passed)) = pending.pop() {
            self.git.cancel.check()?;
            let children = match entry.status.kind {
                Kind::Directory => self.children(&entry.path)?,
                _ => self.through_link(&entry, listed, &mut passed)?,
            };
            linked_files += if passed.is_empty() { 0 } else { children.len() };
            if linked_files > MAX_LINKED_FILES {
                let link = self.first_link_on(&entry.path).to_str_lossy().into_owned();
                return Err(Doubt::TooManyLinkedFiles { link, limit: MAX_LINKED_FILES });
            }
            pending.extend(children.iter().filter(leads_on).map(|child| (child.clone(), passed.clone())));
            found.extend(children.into_iter().filter(|child| child.status.kind != Kind::Directory));
        }
        Ok(found)
    }

    fn through_link(
        &self,
        link: &Entry,
        listed: &[Entry],
        passed: &mut Vec<PathBuf>,
    ) -> Result<Vec<Entry>, Doubt> {
        match self.target(link)? {
            Some(target) if target.status.kind == Kind::Directory => {}
            file_or_nothing => return Ok(Vec::from_iter(file_or_nothing)),
        }
        let target = dunce::canonicalize(on_disk(self.root, &link.path)).map_err(unreadable(&link.path))?;
        if passed.contains(&target) {
            return Ok(Vec::new());
        }
        // Within the repository git's list is used, so that ignored files stay out behind a link too.
        let prefix = target.strip_prefix(self.root).ok().map(|inside| as_prefix(&slashed(inside)));
        passed.push(target);
        match prefix.map(|prefix| (prefix.len(), under(listed, &prefix))) {
            None | Some((_, [])) => self.children(&link.path),
            Some((prefix_length, entries)) => {
                let through =
                    |entry: &Entry| [&link.path[..], b"/", &entry.path[prefix_length..]].concat().into();
                Ok(entries.iter().map(|entry| Entry { path: through(entry), ..entry.clone() }).collect())
            }
        }
    }

    /// `None` for a link that leads nowhere, or round in a circle.
    fn target(&self, link: &Entry) -> Result<Option<Entry>, Doubt> {
        match Status::of_target(&on_disk(self.root, &link.path)) {
            Ok(status) => Ok(Some(Entry { status, ..link.clone() })),
            Err(error) if crate::file_status::is_link_cycle(&error) => Ok(None),
            Err(error) => unless_missing(Err(error)).map_err(unreadable(&link.path)),
        }
    }

    fn children(&self, path: &[u8]) -> Result<Vec<Entry>, Doubt> {
        let (directory, prefix) = (on_disk(self.root, path), as_prefix(path));
        if directory.join(".git").exists() {
            return self.repository(&prefix, Repo::Nested);
        }
        let paths: io::Result<Vec<Bytes>> = fs::read_dir(directory).and_then(|children| {
            children
                .map(|child| Ok([&prefix[..], &Vec::from_os_str_lossy(&child?.file_name())].concat().into()))
                .collect()
        });
        self.existing(paths.map_err(unreadable(path))?, false)
    }

    fn first_link_on<'p>(&self, path: &'p [u8]) -> &'p [u8] {
        let mut ancestors = path.find_iter("/").map(|slash| &path[..slash]);
        ancestors.find(|ancestor| on_disk(self.root, ancestor).is_symlink()).unwrap_or(path)
    }
}

/// Each path ends in a NUL, and that of a nested repository in `/` before it.
fn split_paths(mut listed: Bytes, prefix: &[u8]) -> impl Iterator<Item = Bytes> {
    (0..memchr::memchr_iter(0, &listed).count()).map(move |_| {
        let end = memchr::memchr(0, &listed).unwrap_or_default();
        let mut path = listed.split_to(end + 1);
        path.truncate(end - usize::from(path.ends_with(b"/\0")));
        if prefix.is_empty() { path } else { [prefix, &path].concat().into() }
    })
}

pub fn sort(entries: &mut Vec<Entry>) {
    if !entries.is_sorted_by(|a, b| a.order() < b.order()) {
        // This sort merges runs, and git's two lists are each sorted already.
        entries.sort_by(|a, b| a.order().cmp(&b.order()));
        entries.dedup_by(|a, b| a.order() == b.order());
    }
}

/// Those of the sorted `entries` whose path starts with `prefix`.
pub fn under<'e>(entries: &'e [Entry], prefix: &[u8]) -> &'e [Entry] {
    let from_prefix = &entries[entries.partition_point(|entry| entry.path[..] < *prefix)..];
    &from_prefix[..from_prefix.partition_point(|entry| entry.path.starts_with(prefix))]
}

/// `a/b/` for `a/b`, and nothing for the root.
pub fn as_prefix(directory: &[u8]) -> Vec<u8> {
    if directory.is_empty() { Vec::new() } else { [directory, b"/"].concat() }
}

pub fn slashed(path: &Path) -> Bytes {
    let bytes = Vec::from_path_lossy(path);
    if cfg!(windows) { bytes.replace("\\", "/").into() } else { bytes.into_owned().into() }
}
