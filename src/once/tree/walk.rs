//! Lists the files on disk, reading each directory once. git only says which paths are tracked or ignored.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use bytes::Bytes;

use super::entry::{FileEntry, Role, as_prefix, on_disk, unreadable};
use super::git::{Git, Nesting};
use super::inert::Zone;
use crate::file_status::{Kind, Status};
use crate::once::CannotSkip;
use crate::once::files::unless_missing;
use crate::once::parallel::for_each_batch;

const FOLDERS_PER_BATCH: usize = 8;

pub struct Walk<'a> {
    pub git: &'a Git,
    pub root: &'a Path,
    /// Whether a file, or with a final slash a directory, is left out, given whether git ignores it.
    pub leaves_out: &'a (dyn Fn(&[u8], bool) -> bool + Sync),
}

/// A directory that is still to be read.
pub struct Folder {
    /// With a final slash, unless it is the root.
    prefix: Vec<u8>,
    zone: Zone,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    /// git does not ignore the directory. The range is of the tracked paths inside it.
    Mixed(Arc<Index>, Range<usize>),
    /// It is behind a symlink that is a source, so all of it is.
    Sources,
    Ignored,
}

/// The paths that one repository tracks.
struct Index {
    prefix: Vec<u8>,
    nesting: Nesting,
    listed: Vec<u8>,
    paths: Vec<Range<usize>>,
}

/// A file or directory that is not tracked, and so may be ignored.
struct Undecided {
    entry: FileEntry,
    index: Arc<Index>,
    /// Its own if it is a directory, and else `Inert` for an inert file.
    zone: Zone,
}

#[derive(Default)]
struct Progress {
    /// Each is sorted, and no other file sorts between its first and its last.
    runs: Vec<Vec<FileEntry>>,
    folders: Vec<Folder>,
    undecided: Vec<Undecided>,
}

/// Each list is sorted, and holds no directory.
#[derive(Default)]
pub struct Listing {
    pub sources: Vec<FileEntry>,
    pub ignored: Vec<FileEntry>,
    pub installed: Vec<FileEntry>,
}

impl Listing {
    pub fn list_for(&mut self, role: Role) -> &mut Vec<FileEntry> {
        match role {
            Role::Tracked | Role::Untracked => &mut self.sources,
            Role::Ignored => &mut self.ignored,
            Role::Installed => &mut self.installed,
        }
    }

    pub fn lists(&self) -> [&[FileEntry]; 3] {
        [&self.sources, &self.ignored, &self.installed]
    }
}

impl Folder {
    /// A directory all of whose files have `role`, but for the inert ones.
    pub fn of(path: &[u8], role: Role) -> Folder {
        let zone = if role == Role::Installed { Zone::Packages } else { Zone::Plain };
        let contents = if role.is_source() { Contents::Sources } else { Contents::Ignored };
        Folder { prefix: as_prefix(path), zone, contents }
    }
}

impl Index {
    fn path(&self, position: usize) -> &[u8] {
        &self.listed[self.paths[position].clone()]
    }

    /// The first position in `within` whose path fails `is_before`.
    fn skip(&self, within: &Range<usize>, is_before: impl Fn(&[u8]) -> bool) -> usize {
        if within.is_empty() || !is_before(self.path(within.start)) {
            return within.start;
        }
        within.start
            + self.paths[within.clone()].partition_point(|path| is_before(&self.listed[path.clone()]))
    }

    fn has(&self, path: &[u8]) -> bool {
        self.paths.binary_search_by(|tracked| self.listed[tracked.clone()].cmp(path)).is_ok()
    }
}

impl Walk<'_> {
    pub fn work_tree(&self) -> Result<Folder, CannotSkip> {
        Ok(Folder {
            prefix: Vec::new(),
            zone: Zone::Plain,
            contents: self.repository(b"", Nesting::Outermost)?,
        })
    }

    /// `None` if there are more than `limit` files. No symlink is followed.
    pub fn list(&self, start: Folder, limit: usize) -> Result<Option<Listing>, CannotSkip> {
        let mut all = Progress { folders: vec![start], ..Progress::default() };
        let mut count = 0;
        while !all.folders.is_empty() {
            let mut level: Vec<_> =
                all.folders.drain(..).map(|folder| (folder, Progress::default())).collect();
            for_each_batch(&mut level, FOLDERS_PER_BATCH, &self.git.cancel, |batch| {
                batch.iter_mut().try_for_each(|(folder, found)| self.read(folder, found))
            })?;
            for (_, found) in level {
                count += found.runs.iter().map(Vec::len).sum::<usize>();
                all.runs.extend(found.runs);
                all.folders.extend(found.folders);
                all.undecided.extend(found.undecided);
            }
            if count > limit {
                return Ok(None);
            }
            // Asked this late, git is usually asked once.
            if all.folders.is_empty() {
                self.decide(&mut all)?;
            }
        }
        all.runs.sort_unstable_by(|a, b| a[0].path.cmp(&b[0].path));
        let mut listing = Listing::default();
        for run in all.runs {
            listing.list_for(run[0].role).extend(run);
        }
        Ok(Some(listing))
    }

    fn repository(&self, prefix: &[u8], nesting: Nesting) -> Result<Contents, CannotSkip> {
        let listed = self.git.tracked(&on_disk(self.root, prefix), nesting)?;
        let mut start = 0;
        let paths: Vec<_> =
            memchr::memchr_iter(0, &listed).map(|end| std::mem::replace(&mut start, end + 1)..end).collect();
        let all = 0..paths.len();
        Ok(Contents::Mixed(Arc::new(Index { prefix: prefix.into(), nesting, listed, paths }), all))
    }

    fn read(&self, folder: &Folder, found: &mut Progress) -> Result<(), CannotSkip> {
        let prefix = &folder.prefix[..];
        let (children, has_git) = self.children(prefix)?;
        let mut contents = match &folder.contents {
            Contents::Mixed(index, _) if index.prefix == prefix => folder.contents.clone(),
            Contents::Mixed(..) | Contents::Sources if has_git => self.repository(prefix, Nesting::Nested)?,
            other => other.clone(),
        };
        let has = |name: &str| {
            children.binary_search_by(|(path, _)| path[prefix.len()..].cmp(name.as_bytes())).is_ok()
        };
        let zone = match &contents {
            Contents::Mixed(_, tracked) if !tracked.is_empty() || prefix.is_empty() => folder.zone,
            _ => folder.zone.marked(has),
        };
        let is_inert = zone.inert_files(prefix);
        let mut run = Vec::with_capacity(children.len());
        let mut end_run =
            |run: &mut Vec<FileEntry>| found.runs.extend((!run.is_empty()).then(|| std::mem::take(run)));

        for (path, status) in children {
            if (self.leaves_out)(&path, matches!(contents, Contents::Ignored)) {
                continue;
            }
            let name = &path[prefix.len()..];
            let inner_zone = name.strip_suffix(b"/").map(|name| zone.enter(prefix, name));
            let (role, inside) = match &mut contents {
                Contents::Sources => (Role::Untracked, Contents::Sources),
                Contents::Ignored
                    if inner_zone.map_or_else(|| is_inert(name), |zone| zone == Zone::Inert) =>
                {
                    continue;
                }
                Contents::Ignored => (zone.role(), Contents::Ignored),
                Contents::Mixed(index, tracked) => {
                    // The children and the index are in the same order, so one pass pairs them.
                    let own = &path[index.prefix.len()..];
                    let start = index.skip(tracked, |other| other < own);
                    let end = match inner_zone {
                        Some(_) => index.skip(&(start..tracked.end), |other| other.starts_with(own)),
                        None => start + usize::from(start < tracked.end && index.path(start) == own),
                    };
                    tracked.start = end;
                    let is_submodule =
                        || own.strip_suffix(b"/").is_some_and(|directory| index.has(directory));
                    if start == end && !is_submodule() {
                        end_run(&mut run);
                        let zone =
                            inner_zone.unwrap_or_else(|| if is_inert(name) { Zone::Inert } else { zone });
                        let entry = FileEntry { path, status, role: Role::Untracked, hash: None };
                        found.undecided.push(Undecided { entry, index: index.clone(), zone });
                        continue;
                    }
                    (
                        Role::Tracked,
                        inner_zone.map_or(Contents::Sources, |_| Contents::Mixed(index.clone(), start..end)),
                    )
                }
            };
            match inner_zone {
                Some(zone) => {
                    end_run(&mut run);
                    found.folders.push(Folder { prefix: path.to_vec(), zone, contents: inside });
                }
                None => run.push(FileEntry { path, status, role, hash: None }),
            }
        }
        end_run(&mut run);
        Ok(())
    }

    /// Sorted as git sorts, with a slash after each directory, and whether `.git` is among them.
    fn children(&self, prefix: &[u8]) -> Result<(Vec<(Bytes, Status)>, bool), CannotSkip> {
        let (mut paths, mut children, mut has_git) = (Vec::new(), Vec::new(), false);
        // What is removed while it is being listed is absent.
        let opened = unless_missing(fs::read_dir(on_disk(self.root, prefix))).map_err(unreadable(prefix))?;
        for child in opened.into_iter().flatten() {
            let child = child.map_err(unreadable(prefix))?;
            let (name, start) = (child.file_name(), paths.len());
            if name == ".git" {
                has_git = true;
                continue;
            }
            paths.extend_from_slice(prefix);
            paths.extend_from_slice(&Vec::from_os_str_lossy(&name));
            let status = match child.file_type().map_err(unreadable(&paths[start..]))?.is_dir() {
                true => Some(Status { kind: Kind::Directory, ..Status::ABSENT }),
                false => unless_missing(Status::of_child(&child)).map_err(unreadable(&paths[start..]))?,
            };
            paths.extend(status.filter(|status| status.kind == Kind::Directory).map(|_| b'/'));
            children.extend(status.map(|status| (start..paths.len(), status)));
        }
        children.sort_unstable_by_key(|(path, _)| &paths[path.start + prefix.len()..path.end]);
        let paths = Bytes::from(paths);
        Ok((children.into_iter().map(|(path, status)| (paths.slice(path), status)).collect(), has_git))
    }

    fn decide(&self, all: &mut Progress) -> Result<(), CannotSkip> {
        let mut undecided = std::mem::take(&mut all.undecided);
        undecided.sort_by_key(|each| Arc::as_ptr(&each.index));
        for group in undecided.chunk_by(|a, b| Arc::ptr_eq(&a.index, &b.index)) {
            let index = &group[0].index;
            let paths = group.iter().map(|each| &each.entry.path[index.prefix.len()..]);
            let paths = paths.map(|path| path.strip_suffix(b"/").unwrap_or(path)).collect::<Vec<_>>();
            let answers = self.git.ignores(&on_disk(self.root, &index.prefix), index.nesting, &paths)?;
            for (Undecided { entry, zone, .. }, is_ignored) in group.iter().zip(answers) {
                let is_directory = entry.path.ends_with_str("/");
                let zone = if is_ignored && is_directory { zone.as_outermost(entry.name()) } else { *zone };
                if is_ignored && (zone == Zone::Inert || (self.leaves_out)(&entry.path, true)) {
                    continue;
                }
                if is_directory {
                    let contents =
                        if is_ignored { Contents::Ignored } else { Contents::Mixed(index.clone(), 0..0) };
                    all.folders.push(Folder { prefix: entry.path.to_vec(), zone, contents });
                } else {
                    let role = if is_ignored { zone.role() } else { Role::Untracked };
                    all.runs.push(vec![FileEntry { role, ..entry.clone() }]);
                }
            }
        }
        Ok(())
    }
}
