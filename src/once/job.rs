//! A check as it was asked for, in a form that can be stored, so that `why` can ask again.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::config::require_variable_name;
use super::{CannotSkip, OnceOptions, name};
use crate::error::Error;
use crate::os_text::OsText;
use crate::run;
use crate::spec::{Baseline, Evidence, Input, PatternSource, Spec};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    #[serde(rename = "terms")]
    pub inputs: KeyInputs,
    pub key_env: Vec<String>,
    /// The names of the API's `env`.
    #[serde(default)]
    pub env_given: Vec<String>,
    pub scope: Option<String>,
    pub all_scopes: bool,
    pub report: Option<OsText>,
    /// Tells apart the runs of a check that is run once for each file.
    #[serde(default)]
    pub file: Option<String>,
    /// A package manager started it, and so put the packages' programs on PATH.
    #[serde(default)]
    pub in_package_script: bool,
    /// The command would read our own standard input.
    #[serde(skip)]
    pub inherits_stdin: bool,
}

/// The part of a job that goes into the key as it stands.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyInputs {
    pub name: String,
    /// From the repository's root, once that is found.
    pub directory: String,
    pub command: Vec<OsText>,
    pub evidence: Vec<Evidence>,
    pub expect_failure: Option<PatternSource>,
    pub baseline: Option<Baseline>,
    pub timeout: Option<Duration>,
    pub tty: bool,
    #[serde(default)]
    pub trace: bool,
    /// The hash of the bytes given as standard input.
    pub input: Option<String>,
}

impl Job {
    pub fn new(spec: &Spec, options: &OnceOptions) -> Result<Job, Error> {
        if options.scope.is_some() && options.all_scopes {
            return Err(Error::invalid("give one scope or all scopes, not both"));
        }
        options.key_env.iter().try_for_each(|name| require_variable_name(name)).map_err(Error::Invalid)?;
        run::validate(spec)?;
        let script = spec.variable("npm_lifecycle_event").filter(|script| !script.is_empty());
        let name = match &options.name {
            Some(name) => name::validate(name).map(|()| name.clone()).map_err(Error::Invalid)?,
            None => name::default_for(script.as_ref().and_then(|script| script.to_str()), &spec.command[0]),
        };
        // Every field is named, so that a new one cannot be left out of the key by oversight.
        let Spec {
            command,
            evidence,
            expect_failure,
            baseline,
            timeout,
            input,
            tty,
            env_given,
            cwd: _,
            env: _,
            keep_cases: _,
            kill_after: _,
            echo: _,
            capture: _,
            trace: _,
            sole_child: _,
            host: _,
        } = spec;
        let inputs = KeyInputs {
            name,
            directory: String::new(),
            command: command.iter().cloned().map(OsText).collect(),
            evidence: evidence.clone(),
            expect_failure: expect_failure.clone(),
            baseline: baseline.clone(),
            timeout: *timeout,
            tty: *tty,
            trace: options.trace,
            input: match input {
                Input::Bytes(bytes) => Some(blake3::hash(bytes).to_string()),
                Input::Empty | Input::Inherit => None,
            },
        };
        Ok(Job {
            inputs,
            key_env: options.key_env.clone(),
            env_given: env_given.clone(),
            scope: options.scope.clone(),
            all_scopes: options.all_scopes,
            report: options.report.clone().map(|path| OsText(path.into())),
            file: None,
            in_package_script: script.is_some() || spec.variable("npm_execpath").is_some(),
            inherits_stdin: matches!(input, Input::Inherit),
        })
    }

    /// The same for every run of one name in one directory. It names the job's files in the local store.
    pub fn file_name(&self) -> String {
        let file = self.file.iter().map(|file| format!("\0{file}"));
        let place: String = [self.inputs.directory.clone()].into_iter().chain(file).collect();
        format!("{}-{}.json", self.inputs.name, &blake3::hash(place.as_bytes()).to_hex()[..16])
    }

    pub fn require_keyable(&self) -> Result<(), CannotSkip> {
        if self.inputs.evidence.iter().any(|evidence| matches!(evidence, Evidence::Custom {})) {
            return Err(CannotSkip::Unkeyable(
                "a custom predicate is a function, which cannot be part of a key".into(),
            ));
        }
        if self.inputs.baseline.as_ref().is_some_and(|baseline| baseline.update) {
            return Err(CannotSkip::Unkeyable("updating the baseline takes a real run".into()));
        }
        Ok(())
    }
}
