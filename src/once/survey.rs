//! One look at everything that all the checks of a directory and scope have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use bytes::Bytes;

use super::config::Config;
use super::surroundings::{FoundTools, Mentions, Toolbox, platform, variables};
use super::tree::{Parents, RepositoryFiles, Selection, WorkTree, slashed};
use super::{CannotSkip, Environment};
use crate::paths::PathPattern;

pub struct Survey {
    /// Nothing here is older than this.
    pub began: Instant,
    /// The options that it was taken with: the scope, and whether to cover all.
    pub asked_for: (Option<String>, bool),
    pub config: Config,
    pub selection: Selection,
    pub files: RepositoryFiles,
    /// The files that `ignored.include` names.
    pub included: BTreeSet<Bytes>,
    pub platform: String,
    /// The words that would make a variable count.
    pub wanted_words: BTreeSet<String>,
    pub mentions: Mentions,
    pub tools: FoundTools,
    /// Hashes of what the commands of `didrun.yaml` print.
    pub commands: BTreeMap<String, String>,
    /// For the tools of each check's own command.
    pub toolbox: Mutex<Toolbox>,
    parents: Mutex<Option<Parents>>,
}

impl Survey {
    pub fn take(
        tree: &WorkTree,
        environment: &Environment,
        scope: Option<&str>,
        all_scopes: bool,
    ) -> Result<Survey, CannotSkip> {
        let began = Instant::now();
        let config = Config::load(&tree.root)?;
        let selection = config.select(scope, all_scopes, &tree.directory)?;
        let mut toolbox = Toolbox::default();
        let files = tree.files(&selection, || toolbox.start_early(tree, environment))?;
        let wanted_words = variables::words_to_look_for(environment);
        let mentions = Mentions::in_sources(tree, &files.sources, &wanted_words)?;
        let mut included = BTreeSet::new();
        for pattern in &config.ignored.include {
            let found = PathPattern::new(pattern.trim_start_matches('/').as_ref(), &tree.root).files()?;
            included.extend(found.iter().map(|path| slashed(path)));
        }
        Ok(Survey {
            tools: toolbox.of_repository(tree, environment, &files, &mentions.programs)?,
            commands: toolbox.outputs(tree, environment, &config.commands)?,
            platform: platform()?,
            toolbox: toolbox.into(),
            parents: Mutex::default(),
            asked_for: (scope.map(String::from), all_scopes),
            began,
            config,
            selection,
            files,
            included,
            wanted_words,
            mentions,
        })
    }

    /// The directories of the sources, as they were when this was first called. A skip never needs them.
    pub fn parents(&self, tree: &WorkTree) -> Result<Parents, CannotSkip> {
        match &mut *self.parents.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(parents) => Ok(parents.clone()),
            empty => Ok(empty.insert(tree.parents(&self.files.sources)?).clone()),
        }
    }
}
