//! A check as it was asked for, in a form that can be stored, so that `why` can ask again.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Doubt, OnceOptions};
use crate::os_text;
use crate::spec::{Evidence, Input, PatternSource, Spec};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub terms: Terms,
    pub key_env: Vec<String>,
    pub scope: Option<String>,
    pub all_scopes: bool,
    pub report: Option<Argument>,
}

/// The part of a job that goes into the key as it stands.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub name: String,
    /// From the repository's root, once that is found.
    pub directory: String,
    pub command: Vec<Argument>,
    pub evidence: Vec<Evidence>,
    pub expect_failure: Option<PatternSource>,
    pub baseline: Option<BaselineTerms>,
    pub timeout: Option<Duration>,
    pub tty: bool,
    /// The hash of the bytes given as standard input.
    pub input: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Argument(#[serde(with = "os_text")] pub OsString);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BaselineTerms {
    #[serde(with = "os_text")]
    pub path: PathBuf,
    pub tolerance_percent: f64,
    pub update: bool,
}

impl Job {
    pub fn new(name: String, spec: &Spec, options: &OnceOptions) -> Job {
        // Every field is named, so that a new one cannot be left out of the key by oversight.
        let Spec {
            command,
            evidence,
            expect_failure,
            baseline,
            timeout,
            input,
            tty,
            cwd: _,
            env: _,
            env_given: _,
            keep_cases: _,
            kill_after: _,
            echo: _,
            capture: _,
            sole_child: _,
            host: _,
        } = spec;
        let terms = Terms {
            name,
            directory: String::new(),
            command: command.iter().cloned().map(Argument).collect(),
            evidence: evidence.clone(),
            expect_failure: expect_failure.clone(),
            baseline: baseline.as_ref().map(|baseline| BaselineTerms {
                path: baseline.path.clone(),
                tolerance_percent: baseline.tolerance_percent,
                update: baseline.update,
            }),
            timeout: *timeout,
            tty: *tty,
            input: match input {
                Input::Bytes(bytes) => Some(blake3::hash(bytes).to_string()),
                Input::Empty | Input::Inherit => None,
            },
        };
        Job {
            terms,
            key_env: options.key_env.clone(),
            scope: options.scope.clone(),
            all_scopes: options.all_scopes,
            report: options.report.clone().map(|path| Argument(path.into())),
        }
    }

    /// The same for every run of one name in one directory, and safe as a file name.
    pub fn id(&self) -> String {
        let directory = blake3::hash(self.terms.directory.as_bytes()).to_hex();
        format!("{}-{}", self.terms.name, &directory[..16])
    }

    pub fn require_keyable(&self) -> Result<(), Doubt> {
        if self.terms.evidence.iter().any(|evidence| matches!(evidence, Evidence::Custom {})) {
            return Err(Doubt::Unkeyable(
                "a custom predicate is a function, which cannot be part of a key".into(),
            ));
        }
        if self.terms.baseline.as_ref().is_some_and(|baseline| baseline.update) {
            return Err(Doubt::Unkeyable("updating the baseline takes a real run".into()));
        }
        Ok(())
    }
}
