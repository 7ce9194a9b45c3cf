//! Finds what a glob matches. A directory that could hold a match, and cannot be read, is an error.

use std::fs::FileType;
use std::path::{Path, PathBuf};

use super::glob::{Glob, Step};
use super::{Listings, Unreadable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatchKind {
    /// Anything else that is there: a FIFO or a device too.
    File,
    Directory,
    BrokenLink,
}

#[derive(Debug, PartialEq)]
pub struct Match {
    pub path: PathBuf,
    pub kind: MatchKind,
}

pub struct GlobWalk<'a> {
    directory: &'a Path,
    listings: &'a Listings,
    admits: &'a mut dyn FnMut(&Path, bool) -> bool,
    found: Vec<Match>,
}

impl<'a> GlobWalk<'a> {
    pub fn new(
        directory: &'a Path,
        listings: &'a Listings,
        admits: &'a mut dyn FnMut(&Path, bool) -> bool,
    ) -> GlobWalk<'a> {
        GlobWalk { directory, listings, admits, found: Vec::new() }
    }

    pub fn from(&mut self, base: &Path, glob: &Glob) -> Result<(), Unreadable> {
        match self.kind_of(base, None)? {
            Some(kind) => self.follow(Match { path: base.to_owned(), kind }, &glob.steps, glob.rest.as_ref()),
            None => Ok(()),
        }
    }

    pub fn all_below(&mut self, top: &Path) -> Result<(), Unreadable> {
        self.descend(top, usize::MAX, &|_| true)
    }

    pub fn keep(&mut self, found: Match) {
        self.found.push(found);
    }

    /// Sorted by bytes, with each path once.
    pub fn finish(mut self) -> Vec<Match> {
        self.found.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        self.found.dedup();
        self.found
    }

    /// As in a shell, `*` goes through a link to a directory.
    fn follow(&mut self, here: Match, steps: &[Step], rest: Option<&Step>) -> Result<(), Unreadable> {
        let (step, later) = match (steps, rest) {
            ([], None) => {
                self.keep(here);
                return Ok(());
            }
            _ if here.kind != MatchKind::Directory => return Ok(()),
            ([], Some(rest)) => return self.descend(&here.path, rest.depth(), &|below| rest.is_match(below)),
            ([step, later @ ..], _) => (step, later),
        };
        let names = match step.name() {
            Some(name) => vec![(name.into(), None)],
            None => self.listings.names(self.directory, &here.path, step.prefix())?,
        };
        for (name, known) in names {
            if step.is_match(name.as_ref())
                && (name != ".git" || step.name().is_some())
                && let Some(next) = self.admitted(here.path.join(name), known)?
            {
                self.follow(next, later, rest)?;
            }
        }
        Ok(())
    }

    /// As in a shell, `**` does not go through a link.
    fn descend(
        &mut self,
        top: &Path,
        depth: usize,
        wanted: &dyn Fn(&Path) -> bool,
    ) -> Result<(), Unreadable> {
        let mut waiting = vec![(PathBuf::new(), 1)];
        while let Some((below, level)) = waiting.pop() {
            for (name, known) in Listings::read(self.directory, &top.join(&below))? {
                let (below, is_directory) = (below.join(&name), known.is_dir());
                let is_wanted = wanted(&below);
                if name != ".git"
                    && (is_wanted || is_directory)
                    && let Some(found) = self.admitted(top.join(&below), Some(known))?
                {
                    waiting.extend((is_directory && level < depth).then_some((below, level + 1)));
                    self.found.extend(is_wanted.then_some(found));
                }
            }
        }
        Ok(())
    }

    fn admitted(&mut self, path: PathBuf, known: Option<FileType>) -> Result<Option<Match>, Unreadable> {
        match self.kind_of(&path, known) {
            Ok(kind) => Ok(kind
                .filter(|kind| (self.admits)(&path, *kind == MatchKind::Directory))
                .map(|kind| Match { path, kind })),
            Err(_) if !(self.admits)(&path, true) => Ok(None),
            Err(unreadable) => Err(unreadable),
        }
    }

    fn kind_of(&self, path: &Path, known: Option<FileType>) -> Result<Option<MatchKind>, Unreadable> {
        let of = |kind: FileType| if kind.is_dir() { MatchKind::Directory } else { MatchKind::File };
        if let Some(known) = known.filter(|known| !known.is_symlink()) {
            return Ok(Some(of(known)));
        }
        let whole = self.directory.join(path);
        Ok(match Unreadable::unless_missing(path, whole.metadata())? {
            Some(status) => Some(of(status.file_type())),
            None => whole.is_symlink().then_some(MatchKind::BrokenLink),
        })
    }
}
