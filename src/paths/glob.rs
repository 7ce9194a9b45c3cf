//! A glob, taken apart so that a walk reads only the directories that can hold a match.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::error::Error;

const MAX_CHOICES: usize = 1024;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
const SPECIAL: [char; 7] = ['*', '?', '[', '{', ']', '}', '\\'];

#[derive(Clone, Default)]
pub struct Glob {
    /// One for each component, up to the first that may stand for several.
    pub steps: Vec<Step>,
    /// All from there on: `**`, or braces with a slash inside.
    pub rest: Option<Step>,
    /// It ends in a slash.
    pub names_directories: bool,
}

#[derive(Clone)]
pub struct Step {
    text: String,
    /// `None` if the text is a plain name.
    matcher: Option<GlobMatcher>,
}

impl Step {
    fn new(text: String) -> Option<Step> {
        let build = || GlobBuilder::new(&text).literal_separator(true).empty_alternates(true).build().ok();
        let matcher = if text.contains(WILDCARDS) { Some(build()?.compile_matcher()) } else { None };
        Some(Step { text, matcher })
    }

    fn plain(name: Component) -> Step {
        Step { text: name.as_os_str().to_string_lossy().into_owned(), matcher: None }
    }

    pub fn name(&self) -> Option<&str> {
        self.matcher.is_none().then_some(&self.text)
    }

    pub fn is_match(&self, path: &Path) -> bool {
        self.matcher.as_ref().map_or(path == Path::new(&self.text), |matcher| matcher.is_match(path))
    }

    /// How every match starts.
    pub fn prefix(&self) -> &str {
        self.name().or(self.text.split(SPECIAL).next()).unwrap_or_default()
    }

    fn suffix(&self) -> &str {
        self.name().or(self.text.rsplit(SPECIAL).next()).unwrap_or_default()
    }

    /// How many components a match can have.
    pub fn depth(&self) -> usize {
        if self.text.contains("**") { usize::MAX } else { self.text.split('/').count() }
    }

    /// Case is ignored, as some file systems ignore it.
    fn may_overlap(&self, other: &Step) -> bool {
        if let (Some(name), Some(other)) = (self.name(), other.name()) {
            return name.to_lowercase() == other.to_lowercase();
        }
        let [ours, theirs] = [self, other].map(|step| step.prefix().to_lowercase());
        (ours.starts_with(&theirs) || theirs.starts_with(&ours)) && self.may_end_alike(other)
    }

    fn may_end_alike(&self, other: &Step) -> bool {
        // `**/` also matches nothing at all, slash included.
        let [ours, theirs] = [self, other].map(|step| step.suffix().trim_start_matches('/').to_lowercase());
        ours.ends_with(&theirs) || theirs.ends_with(&ours)
    }
}

/// One path for each choice in the braces that stand for directories. Those among a name's wildcards, as in
/// `*.{js,css}`, stay.
pub fn expand_braces(typed: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut waiting, mut done) = (vec![typed.to_owned()], Vec::new());
    while let Some(path) = waiting.pop() {
        let innermost = path.to_str().and_then(|text| {
            let (head, after) = text.split_once('}')?;
            let (before, choices) = head.rsplit_once('{').filter(|(_, choices)| choices.contains(','))?;
            let is_of_directories =
                choices.contains('/') || after.contains('/') || !before.contains(WILDCARDS);
            is_of_directories.then_some((before, choices, after))
        });
        match innermost {
            Some((before, choices, after)) => {
                waiting.extend(choices.split(',').map(|choice| [before, choice, after].concat().into()))
            }
            None => done.push(path),
        }
        if done.len() > MAX_CHOICES {
            return Err(Error::invalid(format!(
                "the braces in {} give over {MAX_CHOICES} paths",
                typed.display()
            )));
        }
    }
    done.sort();
    done.dedup();
    Ok(done)
}

impl Glob {
    /// With the leading components that hold no wildcard. `None` if `typed` is no valid glob.
    pub fn parse(typed: &Path) -> Option<(PathBuf, Glob)> {
        let is_plain = |part: &Component| {
            matches!(part, Component::Prefix(_)) || !part.as_os_str().to_string_lossy().contains(WILDCARDS)
        };
        let base = typed.components().take_while(is_plain).collect();
        let parts = typed.components().skip_while(is_plain).map(|part| part.as_os_str().to_str());
        let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())?;
        let alone = |part: &&str| (*part != "**").then(|| Step::new(part.to_string()))?;
        let steps: Vec<_> = parts.iter().map_while(alone).collect();
        let rest = match &parts[steps.len()..] {
            [] => None,
            rest => Some(Step::new(rest.join("/"))?),
        };
        let names_directories = typed.to_string_lossy().ends_with(std::path::is_separator);
        Some((base, Glob { steps, rest, names_directories }))
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.rest.is_none()
    }

    /// Whether it matches `path`, or a directory that `path` is in.
    pub fn covers(&self, path: &Path) -> bool {
        let mut parts = path.components();
        self.steps.iter().all(|step| parts.next().is_some_and(|part| step.is_match(part.as_ref())))
            && self.rest.as_ref().is_none_or(|rest| {
                parts.as_path().ancestors().any(|part| part != Path::new("") && rest.is_match(part))
            })
    }

    pub fn levels(&self) -> Vec<Glob> {
        let inner = self.steps.len() - usize::from(self.rest.is_none() && !self.steps.is_empty());
        let levels: Vec<_> = (0..inner)
            .filter(|&at| self.steps[at].name().is_none())
            .map(|at| Glob { steps: self.steps[..=at].to_vec(), rest: None, names_directories: true })
            .collect();
        if levels.is_empty() && inner < self.steps.len() { vec![self.clone()] } else { levels }
    }

    pub fn may_overlap(&self, base: &Path, other: &Glob, other_base: &Path) -> bool {
        let steps = |base: &Path, glob: &Glob| -> Vec<Step> {
            base.components().map(Step::plain).chain(glob.steps.iter().cloned()).collect()
        };
        // What ends in an extension is taken for a file, with nothing of the other's inside it.
        let file_ending = |glob: &Glob| glob.rest.clone().filter(|rest| rest.suffix().contains('.'));
        steps(base, self).iter().zip(&steps(other_base, other)).all(|(ours, theirs)| ours.may_overlap(theirs))
            && file_ending(self)
                .zip(file_ending(other))
                .is_none_or(|(ours, theirs)| ours.may_end_alike(&theirs))
    }
}
