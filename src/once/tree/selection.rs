//! Narrows the work tree to a scope, less the excluded files.

use globset::{Candidate, GlobBuilder, GlobSet};

use super::entry::FileEntry;
use crate::once::CannotSkip;

/// A pattern covers what it matches, and everything in a directory that it matches.
const GLOB_SUFFIXES: [&str; 2] = ["", "/**"];

pub struct Selection {
    pub exclude: Globs,
    /// Applies to ignored files alone.
    pub exclude_ignored: Globs,
    /// No ignored file is listed.
    pub sources_only: bool,
    pub scope: Option<Scope>,
    /// A lone scope covers only the checks that name it or start inside it. Its mistakes are named in any case.
    pub is_in_scope: bool,
}

pub struct Scope {
    pub name: String,
    pub include: Globs,
    /// The directories that other scopes name.
    pub of_others: Globs,
}

pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Globs, CannotSkip> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let invalid = |error: globset::Error| CannotSkip::Config(error.to_string());
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            // Read as a plain name, `!keep.md` would leave excluded the very file that it means to keep.
            if pattern.starts_with('!') {
                return Err(CannotSkip::Config(format!("{pattern:?}: a glob cannot be negated with !")));
            }
            let path = pattern.trim_start_matches("./").trim_matches('/');
            for suffix in GLOB_SUFFIXES {
                let glob = format!("{path}{suffix}");
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
                        .backslash_escape(true)
                        .build()
                        .map_err(invalid)?,
                );
            }
        }
        Ok(Globs { set: set.build().map_err(invalid)?, patterns })
    }

    pub fn matches(&self, path: &[u8]) -> bool {
        !self.set.is_empty() && self.set.is_match_candidate(&Candidate::from_bytes(path))
    }

    /// Whether every file that there could be in `directory` is covered.
    pub fn covers_all_of(&self, directory: &str) -> bool {
        self.matches(format!("{directory}/\u{1}/\u{1}").trim_start_matches('/').as_bytes())
    }
}

impl Selection {
    pub fn applied_scope(&self) -> Option<&Scope> {
        self.scope.as_ref().filter(|_| self.is_in_scope)
    }

    pub(super) fn leaves_out(&self, path: &[u8], is_ignored: bool) -> bool {
        self.exclude.matches(path) || is_ignored && (self.sources_only || self.exclude_ignored.matches(path))
    }
}

impl Scope {
    pub(super) fn require_matches(&self, sources: &[FileEntry]) -> Result<(), CannotSkip> {
        let mut is_used = vec![false; self.include.patterns.len()];
        let mut globs = Vec::new();
        for entry in sources {
            self.include.set.matches_candidate_into(&Candidate::from_bytes(&entry.path), &mut globs);
            globs.iter().for_each(|glob| is_used[glob / GLOB_SUFFIXES.len()] = true);
        }
        match is_used.iter().position(|is_used| !is_used) {
            Some(unused) => Err(CannotSkip::Config(format!(
                "{:?} in scope {} matches no file that is not ignored or excluded",
                self.include.patterns[unused], self.name
            ))),
            None => Ok(()),
        }
    }

    /// Nobody lists ignored files in a scope, so only those that are plainly another's are left out.
    pub(super) fn narrow(&self, sources: &mut Vec<FileEntry>, ignored: &mut Vec<FileEntry>) {
        sources.retain(|entry| self.include.matches(&entry.path));
        ignored.retain(|entry| !self.of_others.matches(&entry.path) || self.include.matches(&entry.path));
    }
}
