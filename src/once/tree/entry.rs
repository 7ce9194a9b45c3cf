//! One file, the hash of its bytes, and sorted lists of files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use blake3::{Hash, Hasher};
use bstr::{ByteSlice, ByteVec};
use bytes::Bytes;
use memchr::memmem::Finder;

use crate::file_status::{Kind, Status};
use crate::once::files::{READ_BYTES, read_chunks};
use crate::once::parallel::for_each_batch;
use crate::once::{Cancel, CannotSkip};

/// Of ignored files that have no cached hash.
const MAX_UNHASHED_BYTES: u64 = 32 << 30;
const FILES_PER_BATCH: usize = 32;
/// Takes the place of the repository's own path in what an installer or a build wrote.
const ROOT_MARK: &[u8] = b"\0the root\0";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Tracked,
    /// Any other file that is hashed as a source is: byte for byte.
    Untracked,
    Ignored,
    /// Ignored, and part of an installed package.
    Installed,
}

impl Role {
    pub fn is_source(self) -> bool {
        matches!(self, Role::Tracked | Role::Untracked)
    }
}

/// A symlink to a file can give two entries with one path: the link, and what it leads to.
#[derive(Clone)]
pub struct FileEntry {
    /// From the root, with `/` between names. The files of a directory share one allocation.
    pub path: Bytes,
    pub status: Status,
    pub role: Role,
    pub hash: Option<Hash>,
}

impl FileEntry {
    /// Sorting is by bytes, so that all machines agree.
    pub fn order(&self) -> (&[u8], u8) {
        (&self.path, self.status.kind as u8)
    }

    pub fn name(&self) -> &[u8] {
        last_name(&self.path)
    }

    fn hash_content(
        &self,
        base: &Path,
        root: &Finder,
        buffer: &mut [u8],
        cancel: &Cancel,
    ) -> io::Result<Hash> {
        let path = on_disk(base, &self.path);
        let mut hasher = Hasher::new();
        // Scripts, links and `.pth` files spell out where the clone is, and would differ in every clone.
        let may_hold_root =
            !self.role.is_source() && self.status.size < READ_BYTES as u64 && root.needle().len() > 1;
        let mut add = |bytes: &[u8]| {
            let mut done = 0;
            for found in may_hold_root.then(|| root.find_iter(bytes)).into_iter().flatten() {
                let end = found + root.needle().len();
                if !bytes.get(end).is_some_and(|next| next.is_ascii_alphanumeric() || b"._-".contains(next)) {
                    hasher.update(&bytes[done..found]).update(ROOT_MARK);
                    done = end;
                }
            }
            hasher.update(&bytes[done..]);
        };
        match self.status.kind {
            Kind::Special | Kind::Directory | Kind::Absent => {}
            Kind::Symlink => add(fs::read_link(path)?.as_os_str().as_encoded_bytes()),
            Kind::File | Kind::Executable => read_chunks(File::open(path)?, buffer, cancel, add)?,
        }
        // A source is the same in every clone. One with an unusual mode is listed among the ignored files too.
        if !self.role.is_source() && self.status.unusual_mode != 0 {
            hasher.update(b"\0mode\0").update(&self.status.unusual_mode.to_le_bytes());
        }
        Ok(hasher.finalize())
    }
}

/// The paths of `entries` start at `base`. `root` is the repository's.
pub fn hash_all(
    base: &Path,
    root: &Path,
    entries: &mut [&mut FileEntry],
    cancel: &Cancel,
) -> Result<(), CannotSkip> {
    require_readable_soon(entries)?;
    let root = Finder::new(root.as_os_str().as_encoded_bytes());
    for_each_batch(entries, FILES_PER_BATCH, cancel, |batch| {
        let mut buffer = vec![0; READ_BYTES];
        batch.iter_mut().try_for_each(|entry| {
            entry.hash =
                Some(entry.hash_content(base, &root, &mut buffer, cancel).map_err(unreadable(&entry.path))?);
            Ok(())
        })
    })
}

/// Reading a data set or a disk image could take longer than any check.
fn require_readable_soon(unknown: &[&mut FileEntry]) -> Result<(), CannotSkip> {
    let ignored = || unknown.iter().filter(|entry| !entry.role.is_source());
    let bytes = ignored().map(|entry| entry.status.size).fold(0, u64::saturating_add);
    match ignored().max_by_key(|entry| entry.status.size) {
        Some(largest) if bytes > MAX_UNHASHED_BYTES => Err(CannotSkip::TooLarge {
            path: largest.path.to_str_lossy().into_owned(),
            excess: format!("and other ignored files hold over {} GiB", MAX_UNHASHED_BYTES >> 30),
        }),
        _ => Ok(()),
    }
}

pub fn on_disk(base: &Path, path: &[u8]) -> PathBuf {
    base.join(path.to_path_lossy())
}

pub fn unreadable(path: &[u8]) -> impl FnOnce(io::Error) -> CannotSkip {
    move |cause| CannotSkip::unreadable(&path.to_path_lossy())(cause)
}

pub fn sort(entries: &mut Vec<FileEntry>) {
    if !entries.is_sorted_by(|a, b| a.order() < b.order()) {
        // This sort merges runs, and most of the list is sorted already.
        entries.sort_by(|a, b| a.order().cmp(&b.order()));
        entries.dedup_by(|a, b| a.order() == b.order());
    }
}

/// Those of the sorted `entries` whose path starts with `prefix`.
pub fn under<'e>(entries: &'e [FileEntry], prefix: &[u8]) -> &'e [FileEntry] {
    let from_prefix = &entries[entries.partition_point(|entry| entry.path[..] < *prefix)..];
    &from_prefix[..from_prefix.partition_point(|entry| entry.path.starts_with(prefix))]
}

pub fn find<'e>(entries: &'e [FileEntry], path: &[u8]) -> Option<&'e FileEntry> {
    entries.get(entries.partition_point(|entry| entry.path[..] < *path)).filter(|entry| entry.path == path)
}

/// Whether `path` is one of the sorted `entries`, or a directory that has one.
pub fn covers(entries: &[FileEntry], path: &[u8]) -> bool {
    find(entries, path).is_some() || !under(entries, &as_prefix(path)).is_empty()
}

/// `a/b/` for `a/b`, and nothing for the root.
pub fn as_prefix(directory: &[u8]) -> Vec<u8> {
    if directory.is_empty() { Vec::new() } else { [directory, b"/"].concat() }
}

/// `b` for `a/b` and for `a/b/`.
pub fn last_name(path: &[u8]) -> &[u8] {
    let path = path.strip_suffix(b"/").unwrap_or(path);
    &path[path.iter().rposition(|byte| *byte == b'/').map_or(0, |slash| slash + 1)..]
}

pub fn slashed(path: &Path) -> Bytes {
    let bytes = Vec::from_path_lossy(path);
    if cfg!(windows) { bytes.replace("\\", "/").into() } else { bytes.into_owned().into() }
}
