//! One file of the work tree, and the hash of its bytes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use blake3::{Hash, Hasher};
use bstr::ByteSlice;
use bytes::Bytes;

use super::parallel::for_each_batch;
use crate::file_status::{Kind, Status};
use crate::once::{Cancel, Doubt};

const FILES_PER_BATCH: usize = 32;
const READ_BYTES: usize = 64 << 10;

/// A symlink to a file gives two entries with one path: the link, and what it leads to.
#[derive(Clone)]
pub struct Entry {
    /// From the root, with `/` between names. Most are slices of git's one answer.
    pub path: Bytes,
    pub status: Status,
    pub is_tracked: bool,
    pub hash: Option<Hash>,
}

impl Entry {
    /// Sorting is by bytes, so that all machines agree.
    pub fn order(&self) -> (&[u8], u8) {
        (&self.path, self.status.kind as u8)
    }

    fn hash_content(&self, root: &Path, buffer: &mut [u8], cancel: &Cancel) -> io::Result<Hash> {
        let path = on_disk(root, &self.path);
        let mut hasher = Hasher::new();
        match self.status.kind {
            Kind::Special | Kind::Directory | Kind::Absent => {}
            Kind::Symlink => _ = hasher.update(fs::read_link(path)?.as_os_str().as_encoded_bytes()),
            Kind::File | Kind::Executable => {
                let mut file = File::open(path)?;
                while let read @ 1.. = file.read(buffer)? {
                    cancel.check().map_err(io::Error::other)?;
                    hasher.update(&buffer[..read]);
                }
            }
        }
        Ok(hasher.finalize())
    }
}

pub fn on_disk(root: &Path, path: &[u8]) -> PathBuf {
    root.join(path.to_path_lossy())
}

pub fn unreadable(path: &[u8]) -> impl FnOnce(io::Error) -> Doubt {
    move |cause| Doubt::Unreadable { path: path.to_path_lossy().into_owned(), cause }
}

pub fn hash_all(root: &Path, entries: &mut [&mut Entry], cancel: &Cancel) -> Result<(), Doubt> {
    for_each_batch(entries, FILES_PER_BATCH, cancel, |batch| {
        let mut buffer = vec![0; READ_BYTES];
        batch.iter_mut().try_for_each(|entry| {
            entry.hash =
                Some(entry.hash_content(root, &mut buffer, cancel).map_err(unreadable(&entry.path))?);
            Ok(())
        })
    })
}
