//! From the user's globs to the sorted list of files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::EachOptions;
use crate::error::Error;
use crate::paths::{PathPattern, without_dots};

const NEVER_ENTERED: [&str; 2] = ["node_modules", ".git"];

pub struct Discovered {
    /// A file, or with `problem` the glob that gave none.
    pub path: PathBuf,
    pub problem: Option<String>,
}

pub fn files(options: &EachOptions, directory: &Path) -> Result<Vec<Discovered>, Error> {
    if options.globs.is_empty()
        || options.globs.iter().chain(&options.exclude).any(|g| g.as_os_str().is_empty())
    {
        return Err(Error::invalid("each needs a file or a glob, and none may be empty"));
    }
    let excluded: Vec<_> = options.exclude.iter().map(|glob| PathPattern::new(glob, directory)).collect();
    let is_kept = |path: &PathBuf| !excluded.iter().any(|pattern| pattern.covers(path));
    let mut found = BTreeMap::<OsString, Option<String>>::new();
    for typed in &options.globs {
        let matched = expand(typed, directory);
        if matched.is_empty() {
            found.insert(typed.into(), Some(format!("'{}' matches no file", typed.display())));
        }
        found.extend(matched.into_iter().filter(is_kept).map(|path| (path.into_os_string(), None)));
    }
    if found.is_empty() {
        found.insert(options.globs[0].clone().into(), Some("every file that matched is excluded".into()));
    }
    Ok(found.into_iter().map(|(path, problem)| Discovered { path: path.into(), problem }).collect())
}

fn expand(typed: &Path, directory: &Path) -> Vec<PathBuf> {
    let tidy =
        |path: &Path| Some(without_dots(path)).filter(|tidy| tidy != Path::new("")).unwrap_or(path.into());
    let pattern = PathPattern::new(typed, directory);
    if !pattern.is_glob() {
        return directory.join(typed).exists().then(|| tidy(typed)).into_iter().collect();
    }
    let absolute = std::path::absolute(directory).unwrap_or_default();
    let in_repository = absolute.ancestors().any(|parent| parent.join(".git").exists());
    let files = pattern.matches(|walk| {
        // Inside a repository, `require_git` is what keeps out the .gitignore files above its root.
        walk.git_ignore(true).git_exclude(true).git_global(true).parents(true).require_git(in_repository);
        let spelled: Vec<_> = typed.iter().map(OsString::from).collect();
        walk.filter_entry(move |entry| {
            let name = entry.file_name();
            !NEVER_ENTERED.iter().any(|never| name == *never) || spelled.iter().any(|part| part == name)
        });
    });
    files.iter().map(|path| tidy(path)).collect()
}
