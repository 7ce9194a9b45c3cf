//! A path as the user typed it: a file, a directory or a glob.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// What could not be seen must not be taken for absent.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: std::io::Error,
}

pub struct PathPattern {
    directory: PathBuf,
    typed: PathBuf,
    glob: Option<Glob>,
}

struct Glob {
    /// The leading components that hold no wildcard.
    base: PathBuf,
    /// For paths relative to `base`.
    matcher: GlobMatcher,
    max_depth: Option<usize>,
    /// It ends in a slash.
    names_directories: bool,
}

impl PathPattern {
    /// A path that exists as typed, or is no valid glob, is that path.
    pub fn new(typed: &Path, directory: &Path) -> PathPattern {
        let glob = directory.join(typed).symlink_metadata().is_err().then(|| Glob::new(typed)).flatten();
        PathPattern { glob, ..PathPattern::literal(typed, directory) }
    }

    pub fn literal(typed: &Path, directory: &Path) -> PathPattern {
        PathPattern { directory: directory.to_owned(), typed: typed.to_owned(), glob: None }
    }

    pub fn is_glob(&self) -> bool {
        self.glob.is_some()
    }

    /// The files that it names now, sorted, and relative to the directory if it was typed so.
    /// No wildcard enters `.git`.
    pub fn files(&self) -> Result<Vec<PathBuf>, Unreadable> {
        Ok(self.files_with(|walk| _ = walk.filter_entry(|entry| entry.file_name() != ".git")))
    }

    fn files_with(&self, restrict: impl FnOnce(&mut WalkBuilder)) -> Vec<PathBuf> {
        let found = self.matches(restrict);
        if !self.names_directories() {
            return found;
        }
        let inside = found
            .iter()
            .flat_map(|directory| PathPattern::literal(directory, &self.directory).matches(|_| ()));
        inside.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn names_directories(&self) -> bool {
        self.glob.as_ref().is_some_and(|glob| glob.names_directories)
    }

    /// Like [`files_with`](Self::files_with), but a glob that ends in a slash gives the directories themselves.
    pub fn matches(&self, restrict: impl FnOnce(&mut WalkBuilder)) -> Vec<PathBuf> {
        let base = self.glob.as_ref().map_or(&self.typed, |glob| &glob.base);
        let root = self.directory.join(base);
        if !root.is_dir() {
            return (self.glob.is_none() && root.exists()).then(|| base.clone()).into_iter().collect();
        }
        let max_depth = self.glob.as_ref().and_then(|glob| glob.max_depth);
        let mut walk = WalkBuilder::new(&root);
        // As in a shell, `*` goes through a link to a directory and `**` does not.
        walk.standard_filters(false).max_depth(max_depth).follow_links(max_depth.is_some());
        restrict(&mut walk);
        let is_wanted = |entry: &ignore::DirEntry| match entry.file_type() {
            _ if self.names_directories() => entry.depth() > 0 && entry.path().is_dir(),
            Some(kind) if kind.is_symlink() => entry.path().is_file(),
            kind => kind.is_some_and(|kind| !kind.is_dir()),
        };
        let mut files: Vec<_> = (walk.build().flatten().filter(is_wanted))
            .filter_map(|entry| {
                let below = entry.path().strip_prefix(&root).ok()?;
                self.glob.as_ref().is_none_or(|glob| glob.matcher.is_match(below)).then(|| base.join(below))
            })
            .collect();
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        files
    }

    /// Whether it names `path`, or a directory that `path` is in. `path` need not exist.
    pub fn covers(&self, path: &Path) -> bool {
        let base = self.glob.as_ref().map_or(&self.typed, |glob| &glob.base);
        let (base, path) = (without_dots(base), without_dots(path));
        path.strip_prefix(base).is_ok_and(|below| {
            self.glob.as_ref().is_none_or(|glob| below.ancestors().any(|part| glob.matcher.is_match(part)))
        })
    }
}

/// `./a/./b` as `a/b`.
pub fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

impl Glob {
    fn new(typed: &Path) -> Option<Glob> {
        let is_plain = |part: &Component| {
            matches!(part, Component::Prefix(_)) || !part.as_os_str().to_string_lossy().contains(WILDCARDS)
        };
        let base: PathBuf = typed.components().take_while(is_plain).collect();
        let rest = typed.components().skip_while(is_plain).map(|part| part.as_os_str().to_str());
        let rest = rest.collect::<Option<Vec<_>>>().filter(|rest| !rest.is_empty())?;
        let glob =
            GlobBuilder::new(&rest.join("/")).literal_separator(true).empty_alternates(true).build().ok()?;
        let max_depth = (!glob.glob().contains("**")).then_some(rest.len());
        let names_directories = typed.to_string_lossy().ends_with(std::path::is_separator);
        Some(Glob { base, matcher: glob.compile_matcher(), max_depth, names_directories })
    }
}
