//! Lists the files on disk, reading each directory once. git only says which paths are tracked or ignored.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;

use super::entry::{FileEntry, Role, as_prefix, on_disk, unreadable};
use super::git::{Git, Nesting};
use super::inert::Zone;
use crate::file_status::{Kind, Status, for_each_child};
use crate::once::CannotSkip;
use crate::once::files::unless_missing;
use crate::once::parallel::{both, for_each_batch};

const FOLDERS_PER_BATCH: usize = 8;
const FILES_WORTH_A_THREAD: usize = 4096;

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

/// Sorted files of one directory, with no other file that sorts between the first and the last. It is half
/// the size of their entries, which are made once, in their final places.
struct SortedFiles {
    paths: Bytes,
    files: Vec<ChildFile>,
    role: Role,
}

/// Its path is a range of its directory's buffer.
type ChildFile = (Range<usize>, Status);

struct Children {
    /// With a slash after each directory.
    paths: Bytes,
    /// Sorted as git sorts them, and without `.git`.
    children: Vec<ChildFile>,
    has_git: bool,
    /// That of the directory itself.
    own: Status,
}

#[derive(Default)]
struct Progress {
    stretches: Vec<SortedFiles>,
    folders: Vec<Folder>,
    undecided: Vec<Undecided>,
    passed_over: PassedOver,
}

/// Each list is sorted. A directory is among the ignored files if it has an unusual mode, or is ignored and empty.
#[derive(Default)]
pub struct Listing {
    pub sources: Vec<FileEntry>,
    pub ignored: Vec<FileEntry>,
    pub installed: Vec<FileEntry>,
    pub passed_over: PassedOver,
}

/// What counts only if something names it. A directory has a final slash.
#[derive(Default)]
pub struct PassedOver {
    /// Outside any package.
    pub inert: Vec<Bytes>,
    /// Directories that git does not ignore, and cannot carry to another clone.
    pub empty: Vec<Bytes>,
}

impl Progress {
    fn add(&mut self, path: Bytes, status: Status, role: Role) {
        self.stretches.push(SortedFiles { files: vec![(0..path.len(), status)], paths: path, role });
    }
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
                count += found.stretches.iter().map(|stretch| stretch.files.len()).sum::<usize>();
                all.stretches.extend(found.stretches);
                all.folders.extend(found.folders);
                all.undecided.extend(found.undecided);
                all.passed_over.inert.extend(found.passed_over.inert);
                all.passed_over.empty.extend(found.passed_over.empty);
            }
            if count > limit {
                return Ok(None);
            }
            // Asked this late, git is usually asked once.
            if all.folders.is_empty() {
                self.decide(&mut all)?;
            }
        }
        let (mut sources, others): (Vec<_>, Vec<_>) =
            all.stretches.into_iter().partition(|stretch| stretch.role.is_source());
        let (mut installed, mut ignored): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|stretch| stretch.role == Role::Installed);
        let (mut of_others, mut of_sources) =
            (|| [entries(&mut ignored), entries(&mut installed)], || entries(&mut sources));
        let ([ignored, installed], sources) = if count > FILES_WORTH_A_THREAD {
            both(of_others, of_sources)
        } else {
            (of_others(), of_sources())
        };
        Ok(Some(Listing { sources, ignored, installed, passed_over: all.passed_over }))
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
        let Children { paths, children, has_git, own } = self.children(prefix)?;
        let mut contents = match &folder.contents {
            Contents::Mixed(index, _) if index.prefix == prefix => folder.contents.clone(),
            Contents::Mixed(..) | Contents::Sources if has_git => self.repository(prefix, Nesting::Nested)?,
            other => other.clone(),
        };
        let has = |name: &str| {
            children
                .binary_search_by(|(path, _)| paths[path.start + prefix.len()..path.end].cmp(name.as_bytes()))
                .is_ok()
        };
        let zone = match &contents {
            Contents::Mixed(_, tracked) if !tracked.is_empty() || prefix.is_empty() => folder.zone,
            _ => folder.zone.marked(has),
        };
        let is_inert = zone.inert_files(prefix);
        if zone == Zone::Inert && matches!(contents, Contents::Ignored) {
            found.passed_over.inert.push(Bytes::copy_from_slice(prefix));
            return Ok(());
        }
        // Installers leave empty directories in node_modules by chance, and Node cannot load one.
        let is_empty =
            children.is_empty() && own.kind == Kind::Directory && !prefix.contains_str("node_modules/");
        if (is_empty || own.unusual_mode != 0)
            && !prefix.is_empty()
            && zone != Zone::Inert
            && !(self.leaves_out)(prefix, true)
        {
            match own.unusual_mode != 0 || matches!(contents, Contents::Ignored) {
                true => found.add(Bytes::copy_from_slice(prefix), own, Role::Ignored),
                false => found.passed_over.empty.push(Bytes::copy_from_slice(prefix)),
            }
        }
        let role = match contents {
            Contents::Mixed(..) => Role::Tracked,
            Contents::Sources => Role::Untracked,
            Contents::Ignored => zone.role(),
        };
        let mut stretch = Vec::with_capacity(children.len());
        let mut end_stretch = |stretch: &mut Vec<ChildFile>| {
            found.stretches.extend((!stretch.is_empty()).then(|| SortedFiles {
                paths: paths.clone(),
                files: std::mem::take(stretch),
                role,
            }));
        };

        for (range, status) in children {
            let path = &paths[range.clone()];
            if (self.leaves_out)(path, matches!(contents, Contents::Ignored)) {
                continue;
            }
            let name = &path[prefix.len()..];
            let inner_zone = name.strip_suffix(b"/").map(|name| zone.enter(prefix, name));
            let inside = match &mut contents {
                Contents::Sources => Contents::Sources,
                Contents::Ignored
                    if inner_zone.map_or_else(|| is_inert(name), |zone| zone == Zone::Inert) =>
                {
                    found.passed_over.inert.extend((zone == Zone::Plain).then(|| paths.slice(range)));
                    continue;
                }
                Contents::Ignored => Contents::Ignored,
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
                        end_stretch(&mut stretch);
                        let zone =
                            inner_zone.unwrap_or_else(|| if is_inert(name) { Zone::Inert } else { zone });
                        let entry =
                            FileEntry { path: paths.slice(range), status, role: Role::Untracked, hash: None };
                        found.undecided.push(Undecided { entry, index: index.clone(), zone });
                        continue;
                    }
                    inner_zone.map_or(Contents::Sources, |_| Contents::Mixed(index.clone(), start..end))
                }
            };
            match inner_zone {
                Some(zone) => {
                    end_stretch(&mut stretch);
                    found.folders.push(Folder { prefix: path.to_vec(), zone, contents: inside });
                }
                None => stretch.push((range, status)),
            }
        }
        end_stretch(&mut stretch);
        Ok(())
    }

    fn children(&self, prefix: &[u8]) -> Result<Children, CannotSkip> {
        let (mut paths, mut children, mut has_git) =
            (Vec::with_capacity(4096), Vec::with_capacity(64), false);
        let listed = for_each_child(&on_disk(self.root, prefix), |name, status| {
            if name == b".git" {
                has_git = true;
                return;
            }
            let start = paths.len();
            paths.extend_from_slice(prefix);
            paths.extend_from_slice(name);
            paths.extend((status.kind == Kind::Directory).then_some(b'/'));
            children.push((start..paths.len(), status));
        });
        // A directory that is removed before it is read is absent.
        let own = unless_missing(listed).map_err(unreadable(prefix))?.unwrap_or(Status::ABSENT);
        children.sort_unstable_by_key(|(path, _)| &paths[path.start + prefix.len()..path.end]);
        Ok(Children { paths: Bytes::copy_from_slice(&paths), children, has_git, own })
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
                let zone = if is_ignored && is_directory { zone.as_outermost(&entry.path) } else { *zone };
                if is_ignored && (self.leaves_out)(&entry.path, true) {
                    continue;
                }
                if is_ignored && zone == Zone::Inert {
                    all.passed_over.inert.push(entry.path.clone());
                } else if is_directory {
                    let contents =
                        if is_ignored { Contents::Ignored } else { Contents::Mixed(index.clone(), 0..0) };
                    all.folders.push(Folder { prefix: entry.path.to_vec(), zone, contents });
                } else {
                    all.add(
                        entry.path.clone(),
                        entry.status,
                        if is_ignored { zone.role() } else { Role::Untracked },
                    );
                }
            }
        }
        Ok(())
    }
}

fn entries(stretches: &mut [SortedFiles]) -> Vec<FileEntry> {
    stretches.sort_unstable_by(|a, b| a.paths[a.files[0].0.clone()].cmp(&b.paths[b.files[0].0.clone()]));
    let mut entries = Vec::with_capacity(stretches.iter().map(|stretch| stretch.files.len()).sum());
    for SortedFiles { paths, files, role } in stretches {
        let entry = |(path, status)| FileEntry { path: paths.slice(path), status, role: *role, hash: None };
        entries.extend(std::mem::take(files).into_iter().map(entry));
    }
    entries
}
