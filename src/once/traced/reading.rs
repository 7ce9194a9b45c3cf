//! What is at a footprint's marks now.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use blake3::{Hash, Hasher};
use bytes::Bytes;

use super::hashes::KnownHashes;
use super::marks::{Landmarks, PathMark};
use crate::file_status::{Kind, Status, for_each_child, is_link_cycle};
use crate::once::CannotSkip;
use crate::once::files::unless_missing;
use crate::once::parallel::for_each_batch;
use crate::once::tree::{FileEntry, HashedFiles, Role, WorkTree, is_hidden_clutter, slashed};

const MARKS_PER_BATCH: usize = 512;

pub struct MarkReader<'a> {
    pub tree: &'a WorkTree,
    pub landmarks: &'a Landmarks,
    pub hashes: &'a KnownHashes,
}

impl MarkReader<'_> {
    /// An entry for each of the sorted `marks`, with the mark as its path.
    pub fn of(&self, marks: &[String]) -> Result<HashedFiles, CannotSkip> {
        let listed_at = SystemTime::now();
        let unread = |mark| {
            (mark, FileEntry { path: Bytes::new(), status: Status::ABSENT, role: Role::Ignored, hash: None })
        };
        let mut all: Vec<(&String, FileEntry)> = marks.iter().map(unread).collect();
        for_each_batch(&mut all, MARKS_PER_BATCH, self.tree.cancel(), |batch| {
            batch.iter_mut().try_for_each(|(mark, entry)| {
                self.look_at(PathMark::parse(mark), entry).map_err(CannotSkip::unreadable(Path::new(mark)))
            })
        })?;
        let mut files: Vec<_> =
            all.iter().filter(|(_, entry)| entry.hash.is_none()).map(|(_, entry)| entry.clone()).collect();
        self.hashes.fill(&mut files, listed_at, self.tree)?;
        let mut hashes = files.into_iter().map(|file| file.hash);
        let finish = |(mark, entry): (&String, FileEntry)| FileEntry {
            path: mark.clone().into(),
            hash: entry.hash.or_else(|| hashes.next().flatten()),
            ..entry
        };
        Ok(HashedFiles::new(all.into_iter().map(finish).collect()))
    }

    /// Leaves `entry` with a hash, or else with the absolute path of the file to hash.
    fn look_at(&self, mark: PathMark, entry: &mut FileEntry) -> io::Result<()> {
        entry.hash = Some(match mark {
            PathMark::Path(spelled) => {
                let path = self.landmarks.find(spelled);
                entry.status = path.as_deref().map_or(Ok(Status::ABSENT), status)?;
                if let Some(path) =
                    path.filter(|_| entry.status.is_file() || entry.status.kind == Kind::Symlink)
                {
                    entry.path = slashed(&path);
                    return Ok(());
                }
                absent_hash()
            }
            PathMark::Listing(spelled) => {
                let names = self.landmarks.find(spelled).map(|path| names_in(&path)).transpose()?;
                hash_of_all(
                    names
                        .into_iter()
                        .flatten()
                        .map(|(name, is_directory)| [name, vec![is_directory.into()]].concat()),
                )
            }
            PathMark::Program(name) => {
                let places =
                    present(self.landmarks.search_path.iter().map(|directory| directory.join(name)))?;
                let mut spelled: Vec<_> =
                    places.iter().map(|place| self.landmarks.spell(place).unwrap_or_default()).collect();
                spelled.dedup();
                hash_of_all(spelled)
            }
            PathMark::Above(name) => {
                let places = present(self.landmarks.above().map(|directory| directory.join(name)))?;
                hash_of_all(
                    places.iter().map(|place| self.landmarks.spell_as_neighbour(place).unwrap_or_default()),
                )
            }
        });
        Ok(())
    }
}

/// Of anything that has no content.
fn absent_hash() -> Hash {
    Hash::from_bytes([0; 32])
}

/// What may not be looked at is not there for the command either.
fn status(path: &Path) -> io::Result<Status> {
    match Status::of(path) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied || is_link_cycle(&error) => {
            Ok(Status::ABSENT)
        }
        found => Ok(unless_missing(found)?.unwrap_or(Status::ABSENT)),
    }
}

/// Sorted, with whether each is a directory, and less what editors and caches leave about.
pub fn names_in(directory: &Path) -> io::Result<Vec<(Vec<u8>, bool)>> {
    let mut names = Vec::new();
    let listed = for_each_child(directory, |name, status| {
        names.extend((!is_hidden_clutter(name)).then(|| (name.to_vec(), status.kind == Kind::Directory)));
    });
    if !listed.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
        unless_missing(listed)?;
    }
    names.sort();
    Ok(names)
}

fn present(paths: impl Iterator<Item = PathBuf>) -> io::Result<Vec<PathBuf>> {
    let if_present =
        |path: PathBuf| status(&path).map(|status| (status.kind != Kind::Absent).then_some(path)).transpose();
    paths.filter_map(if_present).collect()
}

fn hash_of_all(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Hash {
    let mut hasher = Hasher::new();
    items.into_iter().for_each(|item| _ = hasher.update(item.as_ref()).update(b"\0/"));
    hasher.finalize()
}
