//! A path that the run must write for every directory that its wildcards and braces stand for.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::probe::{Facts, Finding, Probe};
use super::setting::Setting;
use super::snapshot::{Snapshot, Written};
use crate::error::{Error, Unreadable};
use crate::os_text::OsText;
use crate::paths::{PathPattern, expand_braces};
use crate::words::{counted, listed_up_to};

const PLACES_NAMED: usize = 20;

struct WroteEach {
    typed: PathBuf,
    /// One for each choice in its braces.
    choices: Vec<PathBuf>,
    setting: Setting,
    before: Snapshot,
}

pub fn probe(typed: PathBuf, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    let choices = expand_braces(&typed)?;
    if choices == [typed.clone()] && !PathPattern::has_wildcard_level(&typed) {
        return Err(Error::invalid(format!(
            "{} has no wildcard that stands for directories, as the * in 'packages/*/dist' does",
            typed.display()
        )));
    }
    Ok(Box::new(WroteEach { typed, choices, setting: setting.clone(), before: Snapshot::default() }))
}

impl WroteEach {
    /// What the wildcards match now. As in a shell, they leave out hidden names.
    fn places(&self) -> Result<Vec<PathBuf>, Unreadable> {
        let mut places = Vec::new();
        for choice in &self.choices {
            let is_foreign = |name: &&std::ffi::OsStr| {
                *name == "node_modules" || name.as_encoded_bytes().starts_with(b".")
            };
            let mut admits = |path: &Path, _| {
                path.file_name().filter(is_foreign).is_none_or(|name| choice.iter().any(|part| part == name))
            };
            let levels = PathPattern::new(choice, &self.setting.directory).wildcard_levels();
            // Where braces name the directories, a last `*.js` is only what to look for in them.
            for level in levels.iter().filter(|level| level.names_directories() || self.choices.len() == 1) {
                places.extend(level.matches(&mut admits)?.into_iter().map(|found| found.path));
            }
        }
        Ok(places)
    }

    /// The outermost of the places, and the choices, for which none of `files` was written.
    fn lacking<'a>(
        &self,
        places: &BTreeSet<PathBuf>,
        files: impl Iterator<Item = &'a Written> + Clone,
    ) -> Vec<PathBuf> {
        let covered: HashSet<_> = files.clone().flat_map(|file| file.path.ancestors()).collect();
        let mut lacking: Vec<_> =
            places.iter().filter(|place| !covered.contains(place.as_path())).cloned().collect();
        lacking.dedup_by(|inner, outer| inner.starts_with(outer));
        if lacking.is_empty() {
            let is_covered = |choice: &&PathBuf| {
                let pattern = PathPattern::new(choice, &self.setting.directory);
                files.clone().any(|file| pattern.covers(&file.path))
            };
            lacking.extend(self.choices.iter().filter(|choice| !is_covered(choice)).cloned());
        }
        lacking
    }
}

impl Probe for WroteEach {
    fn start(&mut self) -> Result<(), Error> {
        self.before = Snapshot::take(&self.typed, &self.setting)?;
        // A build that clears its output first would otherwise take the directories that it missed out of sight.
        self.before.places = self.places()?.into_iter().map(|place| OsText(place.into())).collect();
        Ok(())
    }

    fn snapshot(&mut self) -> Option<&mut Snapshot> {
        Some(&mut self.before)
    }

    fn finish(self: Box<Self>, _: Facts) -> Result<Finding, Error> {
        let written =
            self.before.aftermath(self.typed.clone(), self.setting.clone())?.without_our_own_output().written;
        let earlier = self.before.places.iter().map(|place| PathBuf::from(&place.0));
        let places: BTreeSet<_> = earlier.chain(self.places()?).collect();
        let named = |paths: &[PathBuf]| listed_up_to(PLACES_NAMED, paths.iter().map(|path| path.display()));
        let all = counted(places.len().max(self.choices.len()) as u64, "match");
        let (missing, empty) = (
            self.lacking(&places, written.iter()),
            self.lacking(&places, written.iter().filter(|file| file.size > 0)),
        );
        Ok(match (&missing[..], &empty[..]) {
            ([], []) => Finding::new(true, format!("written for all of {all}")),
            ([], _) => {
                Finding::new(true, format!("written for all of {all}, but empty for {}", named(&empty)))
                    .weak_if(true)
            }
            _ if places.is_empty() && self.choices.len() == 1 => {
                Finding::new(false, "its wildcard matched no directory")
            }
            _ => Finding::new(false, format!("not written for {}", named(&missing))),
        })
    }
}
