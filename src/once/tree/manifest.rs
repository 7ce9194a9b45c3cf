//! The sorted list of paths and hashes that a digest is the hash of. Keeping it lets us say what changed.

use blake3::OUT_LEN;
use bstr::ByteSlice;
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use super::entry::FileEntry;

const ROWS_PER_UPDATE: usize = 1024;

/// A run of rows: kind, hash, path, NUL.
pub struct Manifest(pub Vec<u8>);

#[derive(Debug, Serialize)]
pub struct FileChange {
    pub change: ChangeKind,
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

impl Manifest {
    pub(super) fn of(entries: &[FileEntry]) -> Manifest {
        let mut bytes = Vec::with_capacity(entries.iter().map(|entry| entry.path.len() + OUT_LEN + 2).sum());
        for entry in entries {
            ManifestRow::of(entry).expect("every entry of a set is hashed").append_to(&mut bytes);
        }
        Manifest(bytes)
    }

    pub fn digest(&self) -> String {
        blake3::hash(&self.0).to_string()
    }

    /// The digest of [`Manifest::of`], without the megabytes that a skip would build only to hash them.
    pub(super) fn digest_of(entries: &[FileEntry]) -> String {
        let mut hasher = blake3::Hasher::new();
        entries.chunks(ROWS_PER_UPDATE).for_each(|chunk| _ = hasher.update(&Manifest::of(chunk).0));
        hasher.finalize().to_string()
    }

    pub fn changes_since(&self, earlier: &Manifest) -> Vec<FileChange> {
        let pairs = earlier.rows().merge_join_by(self.rows(), |old, new| old.order().cmp(&new.order()));
        let changes = pairs.filter_map(|pair| match pair {
            EitherOrBoth::Left(old) => Some((ChangeKind::Removed, old.path)),
            EitherOrBoth::Right(new) => Some((ChangeKind::Added, new.path)),
            EitherOrBoth::Both(old, new) => (old.hash != new.hash).then_some((ChangeKind::Changed, new.path)),
        });
        // A new kind, such as an execute bit, shows as one row removed and another added.
        let changes = changes.coalesce(|a, b| match a.1 == b.1 {
            true => Ok((if a.0 == b.0 { a.0 } else { ChangeKind::Changed }, a.1)),
            false => Err((a, b)),
        });
        changes.map(|(change, path)| FileChange { change, path: path.to_str_lossy().into_owned() }).collect()
    }

    pub fn paths(&self) -> Vec<String> {
        self.rows().map(|row| row.path.to_str_lossy().into_owned()).collect()
    }

    fn rows(&self) -> impl Iterator<Item = ManifestRow<'_>> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || ManifestRow::take(&mut rest))
    }
}

pub(super) struct ManifestRow<'a> {
    kind: u8,
    pub hash: &'a [u8; OUT_LEN],
    path: &'a [u8],
}

impl<'a> ManifestRow<'a> {
    pub fn of(entry: &'a FileEntry) -> Option<ManifestRow<'a>> {
        let (path, kind) = entry.order();
        Some(ManifestRow { kind, hash: entry.hash.as_ref()?.as_bytes(), path })
    }

    pub fn take(bytes: &mut &'a [u8]) -> Option<ManifestRow<'a>> {
        let (&kind, rest) = bytes.split_first()?;
        let (hash, rest) = rest.split_first_chunk()?;
        let end = memchr::memchr(0, rest)?;
        *bytes = &rest[end + 1..];
        Some(ManifestRow { kind, hash, path: &rest[..end] })
    }

    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.push(self.kind);
        bytes.extend_from_slice(self.hash);
        bytes.extend_from_slice(self.path);
        bytes.push(0);
    }

    pub fn order(&self) -> (&'a [u8], u8) {
        (self.path, self.kind)
    }
}
