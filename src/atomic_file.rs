//! Replaces a file in one step, so that no reader and no crash sees half of it.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub const TEMPORARY_PREFIX: &str = ".didrun-partial-";
/// Linux's own limit.
const MAX_LINKS: usize = 40;

/// For a file of the user's. It makes the parent directories, follows a link, keeps the file's
/// permissions, and reaches the disk before it replaces anything.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let path = links_from(&std::path::absolute(path)?).last().unwrap_or_default();
    let directory = path.parent().unwrap_or(&path);
    fs::create_dir_all(directory)?;
    remove_abandoned(directory);
    let permissions = path.metadata().ok().map(|existing| existing.permissions());
    swap_in(&path, permissions, |file| {
        let mut buffered = BufWriter::new(file);
        fill(&mut buffered)?;
        buffered.into_inner()?.sync_data()
    })
}

/// `path`, and then each path that it leads to as a link. The last need not exist.
pub fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// For a file of our own, in a directory that exists. It is not synced, so its format needs a checksum.
/// With no `permissions`, the umask decides.
pub fn replace(path: &Path, content: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    swap_in(path, permissions, |mut file| file.write_all(content))
}

fn swap_in(
    path: &Path,
    permissions: Option<Permissions>,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // Created as an ordinary file: tempfile's own are private to their owner.
    let file: NamedTempFile = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(path.parent().unwrap_or(path), |new| File::create_new(new))?;
    // The lock dies with us, and so tells a file in use from one that a kill left behind.
    let _ = file.as_file().try_lock();
    permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
    fill(file.as_file())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Removes what a killed didrun left in `directory`. This is only tidying, so it cannot fail.
pub fn remove_abandoned(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|status| status.is_file() && is_past_locking(&status))
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A writer makes its file, locks it, and only then writes to it.
fn is_past_locking(status: &fs::Metadata) -> bool {
    status.len() > 0 || status.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 5))
}
