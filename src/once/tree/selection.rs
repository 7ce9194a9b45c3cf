//! Narrows the work tree to a scope, less the excluded files.

use globset::{Candidate, GlobBuilder, GlobSet};

use super::entry::Entry;
use super::listing::{as_prefix, under};
use crate::once::Doubt;

pub struct Selection {
    exclude: GlobSet,
    scope: Option<Scope>,
}

struct Scope {
    name: String,
    patterns: Vec<String>,
    include: GlobSet,
    /// Taken because it is the only one, not because the user named it.
    is_assumed: bool,
}

/// A pattern covers what it matches, and everything in a directory that it matches.
const GLOB_SUFFIXES: [&str; 2] = ["", "/**"];

impl Selection {
    pub fn excluding(patterns: &[String]) -> Result<Selection, Doubt> {
        Ok(Selection { exclude: compile(patterns)?, scope: None })
    }

    pub fn within(self, name: &str, patterns: &[String], is_assumed: bool) -> Result<Selection, Doubt> {
        if patterns.is_empty() {
            return Err(Doubt::Config(format!("scope {name} includes no file")));
        }
        let scope =
            Scope { name: name.into(), patterns: patterns.to_vec(), include: compile(patterns)?, is_assumed };
        Ok(Selection { scope: Some(scope), ..self })
    }

    pub fn scope_name(&self) -> Option<String> {
        self.scope.as_ref().map(|scope| scope.name.clone())
    }

    pub(super) fn excludes(&self, path: &[u8]) -> bool {
        !self.exclude.is_empty() && self.exclude.is_match_candidate(&Candidate::from_bytes(path))
    }

    /// Says of each entry whether a check that runs in `directory` depends on it.
    pub(super) fn choose(&self, entries: &[Entry], directory: &str) -> Result<Vec<bool>, Doubt> {
        let Some(scope) = &self.scope else {
            return Ok(entries.iter().map(|entry| !self.excludes(&entry.path)).collect());
        };
        let mut is_used = vec![false; scope.patterns.len()];
        let mut globs = Vec::new();
        let mut is_chosen = |entry: &Entry| {
            scope.include.matches_candidate_into(&Candidate::from_bytes(&entry.path), &mut globs);
            let is_chosen = !globs.is_empty() && !self.excludes(&entry.path);
            globs.iter().for_each(|glob| is_used[glob / GLOB_SUFFIXES.len()] |= is_chosen);
            is_chosen
        };
        let chosen = entries.iter().map(&mut is_chosen).collect();
        let name = &scope.name;
        let fits_here =
            !scope.is_assumed || under(entries, &as_prefix(directory.as_bytes())).iter().any(is_chosen);
        if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
            let pattern = &scope.patterns[unused];
            return Err(Doubt::Config(format!(
                "{pattern:?} in scope {name} matches no file that is not ignored or excluded"
            )));
        }
        if !fits_here {
            let advice = "pass --scope NAME or --all-scopes";
            return Err(Doubt::Config(format!(
                "the only scope, {name}, has no file in {directory}; {advice}"
            )));
        }
        Ok(chosen)
    }
}

fn compile(patterns: &[String]) -> Result<GlobSet, Doubt> {
    let invalid = |error: globset::Error| Doubt::Config(error.to_string());
    let mut set = GlobSet::builder();
    for pattern in patterns {
        // Read as a plain name, `!keep.md` would leave excluded the very file that it means to keep.
        if pattern.starts_with('!') {
            return Err(Doubt::Config(format!("{pattern:?}: a glob cannot be negated with !")));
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
    set.build().map_err(invalid)
}
