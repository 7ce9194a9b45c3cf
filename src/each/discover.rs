//! From the user's globs to the sorted list of files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::EachOptions;
use crate::error::Error;
use crate::paths::{Exclusions, MatchKind, project_files};

pub struct Discovered {
    /// A file, or with `problem` a broken link or the glob that gave no files.
    pub path: PathBuf,
    pub problem: Option<String>,
}

pub fn files(options: &EachOptions, directory: &Path) -> Result<Vec<Discovered>, Error> {
    if options.globs.is_empty()
        || options.globs.iter().chain(&options.exclude).any(|g| g.as_os_str().is_empty())
    {
        return Err(Error::invalid("each needs a file or a glob, and none may be empty"));
    }
    let excluded = Exclusions::new(options.exclude.iter().map(PathBuf::as_path), directory);
    let mut found = BTreeMap::<OsString, Option<String>>::new();
    for typed in &options.globs {
        match project_files(typed, directory, &excluded, false) {
            Ok(Some(matches)) => found.extend(matches.into_iter().map(|found| {
                let is_broken = found.kind == MatchKind::BrokenLink;
                let problem = is_broken.then(|| format!("{} is a link to nothing", found.path.display()));
                (found.path.into(), problem)
            })),
            Ok(None) => {
                _ = found.insert(typed.into(), Some(format!("'{}' matches no file", typed.display())))
            }
            Err(unreadable) => _ = found.insert(typed.into(), Some(unreadable.to_string())),
        }
    }
    if found.is_empty() {
        found.insert(options.globs[0].clone().into(), Some("every file that matched is excluded".into()));
    }
    Ok(found.into_iter().map(|(path, problem)| Discovered { path: path.into(), problem }).collect())
}
