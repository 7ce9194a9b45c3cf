//! One look at everything that all the checks of a directory and scope have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use bytes::Bytes;

use super::config::Config;
use super::surroundings::{FoundTools, Machine, Mentions, Toolbox, platform, variables};
use super::tree::{Parents, RepositoryFiles, Role, Selection, WorkTree, slashed};
use super::{CannotSkip, Environment, inert_inputs};
use crate::paths::PathPattern;

#[derive(PartialEq)]
pub enum Extent {
    All {
        scope: Option<String>,
        all_scopes: bool,
    },
    /// For a traced key, where the trace tells the rest.
    SourcesOnly,
}

pub struct Survey {
    /// Nothing here is older than this.
    pub began: Instant,
    pub extent: Extent,
    pub config: Config,
    pub selection: Selection,
    pub files: RepositoryFiles,
    /// The files that `ignored.include` names.
    pub included: BTreeSet<Bytes>,
    /// Logs and cached files that the sources may read.
    pub inert_inputs: BTreeSet<Bytes>,
    /// The logs and empty directories that were passed over, and that count in a directory which is an argument.
    pub unnamed: Vec<Bytes>,
    pub platform: String,
    pub machine: Machine,
    /// The words that would make a variable or an empty directory count.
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
    /// The untracked files among `reports` are left out.
    pub fn take(
        tree: &WorkTree,
        environment: &Environment,
        extent: Extent,
        reports: &BTreeSet<Bytes>,
    ) -> Result<Survey, CannotSkip> {
        let began = Instant::now();
        let config = Config::load(&tree.root)?;
        let selection = match &extent {
            Extent::All { scope, all_scopes } => {
                config.select(scope.as_deref(), *all_scopes, &tree.directory)?
            }
            Extent::SourcesOnly => config.select_sources()?,
        };
        let has_tools = extent != Extent::SourcesOnly;
        let mut toolbox = Toolbox::default();
        let (mut files, passed_over) = tree
            .files(&selection, || if has_tools { toolbox.start_early(tree, environment) } else { Ok(()) })?;
        let is_tracked =
            |path: &Bytes| files.sources.find(path).is_some_and(|entry| entry.role == Role::Tracked);
        let reports = reports.iter().filter(|path| !is_tracked(path)).cloned().collect();
        (files.sources, files.ignored) = (files.sources.without(&reports), files.ignored.without(&reports));
        let mut wanted_words = variables::words_to_look_for(environment);
        wanted_words.extend(inert_inputs::words_to_look_for(&passed_over));
        let mentions = Mentions::in_sources(tree, &files.sources, &wanted_words)?;
        let empty = inert_inputs::empty_directories(&passed_over, &mentions.words);
        files.ignored = files.ignored.with(&tree.named(empty, Role::Ignored)?);
        let mut included = BTreeSet::new();
        for pattern in config.ignored.include.iter().filter(|_| has_tools) {
            let found = PathPattern::new(pattern.trim_start_matches('/').as_ref(), &tree.root).files()?;
            included.extend(found.iter().map(|path| slashed(path)));
        }
        Ok(Survey {
            tools: if has_tools {
                toolbox.of_repository(tree, environment, &files, &mentions)?
            } else {
                FoundTools::default()
            },
            commands: toolbox.outputs(tree, environment, &config.commands)?,
            inert_inputs: inert_inputs::of_sources(&passed_over.inert, &mentions.inert_paths),
            unnamed: passed_over
                .inert
                .into_iter()
                .filter(|path| path.ends_with(b".log"))
                .chain(passed_over.empty)
                .collect(),
            platform: platform()?,
            machine: if has_tools { Machine::now(tree, environment)? } else { Machine::default() },
            toolbox: toolbox.into(),
            parents: Mutex::default(),
            extent,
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
