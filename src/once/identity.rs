//! What one check depends on at one moment, and what happened to that during a run.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use bstr::ByteSlice;
use itertools::Itertools;

use super::job::Job;
use super::key::Key;
use super::named_files::{self, NamedFiles};
use super::named_inputs::InputFinder;
use super::surroundings::variables::{self, VariableRules};
use super::surroundings::{FoundTools, Mentions, Surroundings, git_questions};
use super::survey::{Extent, Survey};
use super::tree::{FileEntry, HashedFiles, RepositoryFiles, Role, WorkTree, on_disk};
use super::{CannotSkip, Environment};
use crate::file_status::Kind;
use crate::scripts::{self, Script};

#[derive(Clone)]
pub struct Identity {
    pub key: Key,
    /// Results are stored here under the key's hash.
    pub hash: String,
    /// And in a shared store under this. It differs only under `portable: true`.
    pub shared_hash: String,
    /// Less the outputs. A traced key has the two halves of its footprint as its sources and ignored files.
    pub files: RepositoryFiles,
    /// Files that count only because the command, a script or `didrun.yaml` names them.
    pub named: HashedFiles,
    /// The logs and cached files that count because the check may read them. They are among the ignored files.
    pub inert_inputs: HashedFiles,
    pub outputs: HashedFiles,
    pub tools: FoundTools,
    pub paths: NamedFiles,
    pub survey: Arc<Survey>,
}

/// Paths that earlier runs of a check made. They are its outputs, and no one's sources.
pub type Created = BTreeSet<String>;

/// What earlier runs have shown to be outputs.
#[derive(Default)]
pub struct KnownOutputs {
    /// By this check, which may read what another writes.
    pub created: Created,
    /// Logs and cached files that any check of this clone wrote.
    pub logs: Created,
}

impl Identity {
    pub fn new(
        job: &Job,
        survey: Arc<Survey>,
        known: &KnownOutputs,
        tree: &WorkTree,
        environment: &Environment,
    ) -> Result<Identity, CannotSkip> {
        let paths = NamedFiles::find(job, tree, &environment.cwd)?;
        let written = paths.written();
        let outputs = tree.named(&written - &paths.report, Role::Untracked)?;
        let is_traced = survey.extent == Extent::SourcesOnly;
        let nothing = || HashedFiles::new(Vec::new());
        let mut files = match is_traced {
            true => RepositoryFiles { sources: nothing(), ignored: nothing(), installed: nothing() },
            false => RepositoryFiles {
                sources: survey
                    .files
                    .sources
                    .without(&written)
                    .with(&tree.named(paths.baseline.clone(), Role::Untracked)?),
                ignored: survey.files.ignored.without(&written),
                installed: survey.files.installed.without(&written),
            },
        };
        if survey.files.sources.entries.iter().all(|entry| written.contains(&entry.path))
            && outputs.entries.is_empty()
        {
            return Err(CannotSkip::NoFiles);
        }

        let (mentions, tools) = of_command(job, &paths, &survey, tree, environment)?;
        // A trace shows what these would only guess at.
        let scripts = match is_traced {
            true => Vec::new(),
            false => scripts_of(job, &survey, tree, environment)?,
        };
        let finder =
            InputFinder { tree, environment, survey: &survey, files: &files, written: &written, known };
        let [named, inert_inputs] =
            if is_traced { [nothing(), nothing()] } else { finder.find(&paths, &tools.inside, &scripts)? };
        files.ignored = files.ignored.with(&inert_inputs);

        let config = &survey.config;
        let mentioned = |word: &str| survey.mentions.words.contains(word) || mentions.words.contains(word);
        let rules = VariableRules {
            mentioned: &mentioned,
            given: &job.env_given,
            is_traced,
            exclude: &config.variables.exclude,
        };
        let surroundings = Surroundings {
            platform: survey.platform.clone(),
            tools: tools.identities.clone(),
            variables: variables::that_count(environment, &tree.root, &rules),
            files: [&files.ignored, &files.installed, &named].map(|set| set.digest.clone()),
            packages: tools.packages.iter().map(|(_, set)| set.digest.clone()).collect(),
        };
        let included = variables::matching(environment, &config.variables.include);
        let by_flag = job.key_env.iter().map(|name| {
            (name.clone(), environment.var(name).map(|value| variables::hash(name, value.as_encoded_bytes())))
        });
        let mut commands = survey.commands.clone();
        let mut toolbox = survey.toolbox.lock().unwrap_or_else(PoisonError::into_inner);
        commands.extend(toolbox.outputs(tree, environment, &git_questions(&scripts))?);
        drop(toolbox);
        let key = Key {
            repository: config.repository.clone(),
            inputs: job.inputs.clone(),
            variables: included.into_iter().map(|(name, hash)| (name, Some(hash))).chain(by_flag).collect(),
            commands,
            files: files.sources.digest.clone(),
            traced: is_traced.then(|| named_files::expected_by(job, &environment.cwd)).transpose()?,
            surroundings: Some(surroundings),
        };
        let [hash, shared_hash] = hashes_of(&key, &survey);
        Ok(Identity { key, hash, shared_hash, files, named, inert_inputs, outputs, tools, paths, survey })
    }

    /// Completes the base of a traced key with what is at the two halves of a footprint.
    pub fn with_footprint(&self, [own, others]: [HashedFiles; 2]) -> Identity {
        let mut key = Key { files: own.digest.clone(), ..self.key.clone() };
        key.surroundings.iter_mut().for_each(|surroundings| surroundings.files[0] = others.digest.clone());
        let [hash, shared_hash] = hashes_of(&key, &self.survey);
        let files =
            RepositoryFiles { sources: own, ignored: others, installed: self.files.installed.clone() };
        Identity { key, hash, shared_hash, files, ..self.clone() }
    }

    /// Each hash that a result is kept under in this clone.
    pub fn hashes(&self) -> impl Iterator<Item = &String> {
        [&self.hash, &self.shared_hash].into_iter().dedup()
    }

    pub fn file_sets(&self) -> impl Iterator<Item = &HashedFiles> {
        let RepositoryFiles { sources, ignored, installed } = &self.files;
        let packages = self.tools.packages.iter().map(|(_, set)| set);
        [sources, ignored, installed, &self.named, &self.outputs].into_iter().chain(packages)
    }

    /// The sources that were touched at all, and those under an output's glob or directory whose content
    /// differs: the command may have read either version.
    pub fn sources_disturbed_since(&self, before: &Identity, created: &Created) -> Vec<String> {
        let may_be_source = |entry: &&FileEntry| {
            let source = before.survey.files.sources.find(&entry.path);
            let is_ours = |source: &FileEntry| {
                source.role != Role::Tracked && created.contains(&*source.path.to_str_lossy())
            };
            !before.paths.outputs.contains(&entry.path) && source.is_some_and(|source| !is_ours(source))
        };
        let covered = self.outputs.rewritten_since(&before.outputs).filter(may_be_source);
        let settings = self
            .files
            .ignored
            .rewritten_since(&before.files.ignored)
            .filter(|entry| entry.name().starts_with(b".env"));
        let disturbed =
            self.files.sources.touched_since(&before.files.sources).chain(covered).chain(settings);
        disturbed.map(|entry| entry.path.to_str_lossy().into_owned()).dedup().collect()
    }

    /// The ignored files, other than directories, that differ.
    pub fn ignored_changed_since(&self, before: &Identity) -> Vec<String> {
        let changed = self.files.ignored.changed_since(&before.files.ignored);
        let files = changed.filter(|entry| entry.status.kind != Kind::Directory);
        files.map(|entry| entry.path.to_str_lossy().into_owned()).collect()
    }

    /// The key as it would be had the run written no file that it is free to write.
    pub fn key_with_free_files_of(&self, before: &Identity) -> Key {
        let mut key = self.key.clone();
        if let Some(Surroundings { files: [ignored, _, named], .. }) = &mut key.surroundings {
            (*ignored, *named) = (before.files.ignored.digest.clone(), before.named.digest.clone());
        }
        key
    }
}

fn hashes_of(key: &Key, survey: &Survey) -> [String; 2] {
    let hash = key.hash();
    [hash.clone(), if survey.config.portable { key.portable().hash() } else { hash }]
}

/// The files that a run made among those that could be taken for inputs.
pub fn created_between(before: &NamedFiles, after: &NamedFiles) -> impl Iterator<Item = String> {
    let new = after.covered.difference(&before.covered).chain(after.outside.difference(&before.outside));
    new.map(|path| path.to_str_lossy().into_owned()).collect::<Vec<_>>().into_iter()
}

/// What the command line and the ignored scripts on it name, and the repository's tools with the command's.
fn of_command(
    job: &Job,
    paths: &NamedFiles,
    survey: &Survey,
    tree: &WorkTree,
    environment: &Environment,
) -> Result<(Mentions, FoundTools), CannotSkip> {
    let Some((program, arguments)) = job.inputs.command.split_first() else {
        return Err(CannotSkip::Corrupt("the check"));
    };
    let line = arguments.iter().map(|argument| argument.0.as_encoded_bytes()).collect::<Vec<_>>().join(&b' ');
    let mut mentions = Mentions::in_command(&line, &survey.wanted_words);
    if survey.extent == Extent::SourcesOnly {
        let scripts = tree.named(
            paths.inside.iter().filter(|path| survey.files.sources.find(path).is_none()).cloned().collect(),
            Role::Ignored,
        )?;
        mentions.add(Mentions::in_files(tree, scripts.entries.iter(), &survey.wanted_words)?);
        return Ok((mentions, FoundTools::default()));
    }
    mentions.programs.extend(program.0.to_str().filter(|name| *name == "cargo").map(String::from));

    let own_program = environment.find_program(&program.0).and_then(|path| tree.path_inside(&path));
    let scripts = paths.inside.iter().chain(&own_program).filter_map(|path| survey.files.ignored.find(path));
    mentions.add(Mentions::in_files(tree, scripts, &survey.wanted_words)?);

    let mut toolbox = survey.toolbox.lock().unwrap_or_else(PoisonError::into_inner);
    let mut tools = survey.tools.clone();
    tools.add(toolbox.of_command(
        tree,
        environment,
        &survey.files,
        program.0.as_ref(),
        &mentions.programs,
    )?);
    Ok((mentions, tools))
}

fn scripts_of(
    job: &Job,
    survey: &Survey,
    tree: &WorkTree,
    environment: &Environment,
) -> Result<Vec<Script>, CannotSkip> {
    let line = bstr::join(" ", job.inputs.command.iter().map(|word| word.0.as_encoded_bytes()));
    let manifests = || survey.files.sources.entries.iter().filter(|entry| entry.name() == b"package.json");
    Ok(scripts::reached_by(line, &environment.cwd, &|| {
        manifests().map(|entry| on_disk(&tree.root, &entry.path)).collect()
    })?)
}
