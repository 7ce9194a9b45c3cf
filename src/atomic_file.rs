//! Replaces a file in one step, so that no reader and no crash sees half of it.

use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Makes the parent directories too. A link is followed, and the file keeps its permissions.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = path.metadata().ok();
    // Renaming over /dev/null or a FIFO would replace the device itself.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&mut std::fs::File::options().append(true).open(path)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(directory)?;
    // Created as an ordinary file, under the umask: tempfile's own are private to their owner.
    let mut file = tempfile::Builder::new()
        .prefix(".didrun")
        .make_in(directory, |new| std::fs::File::create_new(new))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    let mut buffered = BufWriter::new(&mut file);
    fill(&mut buffered)?;
    buffered.into_inner()?.as_file().sync_data()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
