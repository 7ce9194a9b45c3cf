//! The files that a check must account for, one by one.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{Exclusions, MatchKind, project_files};
use crate::error::Error;
use crate::os_text::OsText;
use crate::words::{counted, listed_up_to};

const NAMES_LISTED: usize = 20;
/// Fewer files than this are named themselves, even if they are all that a directory holds.
const FILES_TO_FOLD: usize = 4;

/// Sorted.
#[derive(Default)]
pub struct FileSet(Vec<PathBuf>);

fn excluded_by(glob: &OsText) -> Option<PathBuf> {
    glob.0.as_encoded_bytes().strip_prefix(b"!").map(|glob| glob.to_path_lossy().into_owned())
}

impl FileSet {
    pub fn check_globs(globs: &[OsText]) -> Result<(), Error> {
        if globs.iter().any(|glob| glob.0.is_empty() || glob.0 == "!") {
            return Err(Error::invalid("a glob is empty. Is a variable unset?"));
        }
        match globs.iter().any(|glob| excluded_by(glob).is_none()) {
            true => Ok(()),
            false => Err(Error::invalid(
                "give a glob that names files: one that starts with ! only leaves some out",
            )),
        }
    }

    /// A glob that starts with `!` leaves files out. Every other one must match a file.
    pub fn find(globs: &[OsText], directory: &Path) -> Result<FileSet, Error> {
        let excluded: Vec<_> = globs.iter().filter_map(excluded_by).collect();
        let excluded = Exclusions::new(excluded.iter().map(PathBuf::as_path), directory);
        let mut files = BTreeSet::new();
        for glob in globs.iter().filter(|glob| excluded_by(glob).is_none()).map(|glob| Path::new(&glob.0)) {
            let found = project_files(glob, directory, &excluded, true)?;
            let found =
                found.ok_or_else(|| Error::NoFiles(format!("'{}' matches no file", glob.display())))?;
            files.extend(
                found.into_iter().filter(|found| found.kind == MatchKind::File).map(|found| found.path),
            );
        }
        match files.is_empty() {
            true => Err(Error::NoFiles("every file that the globs match is left out".into())),
            false => Ok(FileSet(files.into_iter().collect())),
        }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.0
    }

    /// Names the files at the positions that `is_missing` picks. A directory stands for its files if all
    /// of them are picked, as in `src/lib/ (111 files)`.
    pub fn describe(&self, is_missing: impl Fn(usize) -> bool) -> String {
        let mut directories = HashMap::<&Path, (usize, bool)>::new();
        for (at, path) in self.0.iter().enumerate() {
            for directory in path.ancestors().skip(1) {
                let (files, all_missing) = directories.entry(directory).or_insert((0, true));
                (*files, *all_missing) = (*files + 1, *all_missing && is_missing(at));
            }
        }
        let mut names = Vec::new();
        for path in self.0.iter().enumerate().filter(|(at, _)| is_missing(*at)).map(|(_, path)| path) {
            let around = path.ancestors().skip(1).filter(|directory| *directory != Path::new(""));
            let folded = around.map(|up| (up, directories[up])).filter(|(_, (_, all_missing))| *all_missing);
            // Of the directories that hold the same files, the innermost says the most.
            let widest = folded.reduce(|inner, outer| if outer.1.0 > inner.1.0 { outer } else { inner });
            names.push(match widest.filter(|(_, (files, _))| *files >= FILES_TO_FOLD) {
                Some((up, (files, _))) => format!("{}/ ({})", up.display(), counted(files as u64, "file")),
                None => path.display().to_string(),
            });
        }
        names.dedup();
        listed_up_to(NAMES_LISTED, names)
    }
}
