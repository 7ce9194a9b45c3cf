//! A path as the user typed it: a file, a directory or a glob.

mod file_set;
mod glob;
mod listings;
mod project;
mod walk;

use std::path::{Component, Path, PathBuf};

pub use file_set::FileSet;
use glob::Glob;
pub use glob::expand_braces;
pub use listings::Listings;
pub use project::{Exclusions, project_files, repository_root};
use walk::GlobWalk;
pub use walk::{Match, MatchKind};

pub use crate::error::Unreadable;

#[derive(Clone)]
pub struct PathPattern {
    directory: PathBuf,
    /// The leading components that hold no wildcard.
    base: PathBuf,
    /// For paths relative to `base`.
    glob: Glob,
    listings: Listings,
}

impl PathPattern {
    /// A path that exists as typed, or is no valid glob, is that path.
    pub fn new(typed: &Path, directory: &Path) -> PathPattern {
        let literal = PathPattern::literal(typed, directory);
        match directory.join(typed).symlink_metadata().is_err().then(|| Glob::parse(typed)).flatten() {
            Some((base, glob)) => PathPattern { base, glob, ..literal },
            None => literal,
        }
    }

    pub fn literal(typed: &Path, directory: &Path) -> PathPattern {
        let (directory, base) = (directory.to_owned(), typed.to_owned());
        PathPattern { directory, base, glob: Glob::default(), listings: Listings::default() }
    }

    pub fn listed_through(self, listings: &Listings) -> PathPattern {
        PathPattern { listings: listings.clone(), ..self }
    }

    pub fn is_glob(&self) -> bool {
        !self.glob.is_empty()
    }

    pub fn names_directories(&self) -> bool {
        self.glob.names_directories
    }

    /// The files that it names now, and those in the directories that it names. They are sorted, and
    /// relative to the directory if it was typed so.
    pub fn files(&self) -> Result<Vec<PathBuf>, Unreadable> {
        let admits = &mut |_: &Path, _| true;
        let inside = self.inside(self.matches(admits)?, admits)?;
        Ok(inside.into_iter().filter(|found| found.kind == MatchKind::File).map(|found| found.path).collect())
    }

    /// What it names itself, sorted. `admits` is asked about each path below the part that is spelled
    /// out, and whether that is a directory. No wildcard enters `.git`.
    pub fn matches(&self, admits: &mut dyn FnMut(&Path, bool) -> bool) -> Result<Vec<Match>, Unreadable> {
        let mut walk = GlobWalk::new(&self.directory, &self.listings, admits);
        walk.from(&self.base, &self.glob)?;
        let mut found = walk.finish();
        found.retain(|found| !self.glob.names_directories || found.kind == MatchKind::Directory);
        Ok(found)
    }

    /// Puts what each directory holds in its place.
    fn inside(
        &self,
        matches: Vec<Match>,
        admits: &mut dyn FnMut(&Path, bool) -> bool,
    ) -> Result<Vec<Match>, Unreadable> {
        let mut walk = GlobWalk::new(&self.directory, &self.listings, admits);
        let mut entered: Option<PathBuf> = None;
        for found in matches {
            if found.kind != MatchKind::Directory {
                walk.keep(found);
            } else if !entered.as_ref().is_some_and(|outer| found.path.starts_with(outer)) {
                walk.all_below(entered.insert(found.path))?;
            }
        }
        Ok(walk.finish().into_iter().filter(|found| found.kind != MatchKind::Directory).collect())
    }

    /// One pattern for each wildcard that stands for directories, such as `packages/*/` for
    /// `packages/*/dist/*.js`. If only the last component has a wildcard, it is the pattern itself.
    pub fn wildcard_levels(&self) -> Vec<PathPattern> {
        self.glob.levels().into_iter().map(|glob| PathPattern { glob, ..self.clone() }).collect()
    }

    pub fn has_wildcard_level(typed: &Path) -> bool {
        Glob::parse(typed).is_some_and(|(_, glob)| !glob.levels().is_empty())
    }

    /// Whether it names `path`, or a directory that `path` is in. `path` need not exist.
    pub fn covers(&self, path: &Path) -> bool {
        let path = self.located(path);
        path.strip_prefix(self.located(&self.base)).is_ok_and(|below| self.glob.covers(below))
    }

    /// False only if no file can belong to both.
    pub fn may_overlap(&self, other: &PathPattern) -> bool {
        self.glob.may_overlap(&self.located(&self.base), &other.glob, &other.located(&other.base))
    }

    fn located(&self, path: &Path) -> PathBuf {
        located(&self.directory, path)
    }
}

/// `./a/./b` as `a/b`.
pub fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// One spelling for all those of a path that differ only in `.`, `..` and where they start from.
pub fn located(directory: &Path, path: &Path) -> PathBuf {
    let joined = directory.join(path);
    let mut plain = PathBuf::new();
    for part in std::path::absolute(&joined).unwrap_or(joined).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            part => plain.push(part),
        }
    }
    plain
}

/// The ways in which a tool may print the absolute path of `directory`, each with a final slash.
pub fn spellings(directory: &Path) -> Vec<String> {
    let here = located(directory, Path::new(""));
    let real = dunce::canonicalize(&here).ok();
    // A shell keeps the links in its own idea of the directory.
    let by_shell = std::env::var_os("PWD").map(PathBuf::from);
    let by_shell = by_shell.filter(|path| real.is_some() && dunce::canonicalize(path).ok() == real);
    let all = [here].into_iter().chain(real).chain(by_shell);
    let mut all: Vec<_> = all.map(|root| slashed(&root.join(""))).collect();
    all.dedup();
    all
}

/// With `/` for either slash.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

#[cfg(test)]
mod tests;
