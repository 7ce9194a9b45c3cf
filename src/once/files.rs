//! Reading files, and pruning those that `once` keeps.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use super::Cancel;
use crate::atomic_file::TEMPORARY_PREFIX;

pub const READ_BYTES: usize = 64 << 10;
/// A temporary file this old was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy)]
pub struct Bound {
    pub files: usize,
    pub bytes: u64,
}

/// `None` if there is no such file.
pub fn read(path: &Path, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let read_if_small = |metadata: fs::Metadata| {
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > max_bytes {
            return Err(io::Error::other(format!("it is over {max_bytes} bytes")));
        }
        fs::read(path)
    };
    unless_missing(fs::metadata(path).and_then(read_if_small))
}

pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Every chunk but the last fills `buffer`, so the same bytes are always cut in the same places.
pub fn read_chunks(
    mut from: impl Read,
    buffer: &mut [u8],
    cancel: &Cancel,
    mut each: impl FnMut(&[u8]),
) -> io::Result<()> {
    loop {
        cancel.check().map_err(io::Error::other)?;
        let mut filled = 0;
        while filled < buffer.len()
            && let read @ 1.. = from.read(&mut buffer[filled..])?
        {
            filled += read;
        }
        each(&buffer[..filled]);
        if filled < buffer.len() {
            return Ok(());
        }
    }
}

/// Removes the oldest files until the rest are within `bound`. The newest always stays.
/// This is only tidying, so what cannot be seen or removed is left.
pub fn prune(directory: &Path, bound: Bound) {
    let mut kept = Vec::new();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let Ok((modified, size)) = entry.metadata().and_then(|about| Ok((about.modified()?, about.len())))
        else {
            continue;
        };
        if !entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()) {
            kept.push((Reverse(modified), size, entry.path()));
        } else if modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
    kept.sort();
    let mut bytes = 0;
    for (newer, (_, size, path)) in kept.iter().enumerate() {
        bytes += size;
        if newer > 0 && (newer >= bound.files || bytes > bound.bytes) {
            // Another process may be pruning too.
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::SystemTime;

    use super::*;

    fn pruned(names_and_ages: &[(&str, u64)], bound: Bound) -> Vec<String> {
        let directory = tempfile::tempdir().unwrap();
        for (name, age) in names_and_ages {
            fs::write(directory.path().join(name), b"0123456789").unwrap();
            let file = File::options().write(true).open(directory.path().join(name)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(*age)).unwrap();
        }
        prune(directory.path(), bound);
        let left = fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().file_name());
        let mut left: Vec<String> = left.map(|name| name.into_string().unwrap()).collect();
        left.sort();
        left
    }

    #[test]
    fn pruning_keeps_the_newest_within_both_bounds() {
        let files = [("a", 30), ("b", 10), ("c", 20)];
        assert_eq!(pruned(&files, Bound { files: 2, bytes: 100 }), ["b", "c"]);
        assert_eq!(pruned(&files, Bound { files: 9, bytes: 20 }), ["b", "c"]);
        assert_eq!(pruned(&files, Bound { files: 9, bytes: 1 }), ["b"]);
    }

    #[test]
    fn pruning_removes_only_abandoned_temporary_files() {
        let files = [(".didrun-partial-old", 7200), (".didrun-partial-new", 1)];
        assert_eq!(pruned(&files, Bound { files: 1, bytes: 1 }), [".didrun-partial-new"]);
    }
}
