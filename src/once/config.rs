//! `didrun.yaml`: what a check's key covers.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::tree::{Globs, Scope, Selection};
use super::{CannotSkip, files};

pub const MAX_CONFIG_BYTES: u64 = 1 << 20;
const FILE_NAME: &str = "didrun.yaml";
const VERSION: &str = "1";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Option<String>,
    pub repository: Option<String>,
    /// Another clone's pass counts whatever its surroundings were.
    pub portable: bool,
    /// Every check is traced.
    pub trace: bool,
    digest: Option<DigestSection>,
    scopes: Option<BTreeMap<String, ScopeSection>>,
    pub ignored: Adjustment,
    pub variables: Adjustment,
    /// Shell lines whose output counts.
    pub commands: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DigestSection {
    exclude: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScopeSection {
    include: Vec<String>,
}

/// To what counts by default. What is in both lists counts.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adjustment {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Config {
    pub fn load(root: &Path) -> Result<Config, CannotSkip> {
        let path = root.join(FILE_NAME);
        let Some(bytes) = files::read(&path, MAX_CONFIG_BYTES).map_err(CannotSkip::unreadable(&path))? else {
            return Ok(Config::default());
        };
        let config: Option<Config> = serde_saphyr::from_reader(bytes.as_slice())
            .map_err(|error| CannotSkip::Config(error.without_snippet().to_string()))?;
        let config = config.unwrap_or_default();
        if let Some(other) = config.version.as_ref().filter(|version| *version != VERSION) {
            return Err(CannotSkip::Config(format!("version is {other}, and this didrun reads {VERSION}")));
        }
        for pattern in config.variables.include.iter().chain(&config.variables.exclude) {
            require_variable_name(&pattern.replacen('*', "_", 1)).map_err(CannotSkip::Config)?;
        }
        Ok(config)
    }

    /// `directory` is where the check starts, from the root.
    pub fn select(
        &self,
        scope: Option<&str>,
        all_scopes: bool,
        directory: &str,
    ) -> Result<Selection, CannotSkip> {
        let scopes: Vec<(&String, &ScopeSection)> = self.scopes.iter().flatten().collect();
        let names = || scopes.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        let chosen = match (scope, scopes.as_slice()) {
            (Some(wanted), []) => {
                return Err(CannotSkip::Config(format!("there is no scope {wanted:?}, or any other")));
            }
            (Some(wanted), _) => Some(scopes.iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
                CannotSkip::Config(format!("there is no scope {wanted:?}, only {}", names()))
            })?),
            (None, []) => None,
            (None, _) if all_scopes => None,
            (None, [only]) => Some(only),
            (None, _) => {
                let advice = "pass --scope NAME or --all-scopes";
                return Err(CannotSkip::Config(format!("there are several scopes ({}); {advice}", names())));
            }
        };
        let compiled = chosen.map(|(name, section)| self.compile(name, section)).transpose()?;
        Ok(Selection {
            exclude: Globs::new(self.digest.iter().flat_map(|digest| &digest.exclude))?,
            exclude_ignored: Globs::new(&self.ignored.exclude)?,
            sources_only: false,
            is_in_scope: scope.is_some()
                || compiled.as_ref().is_some_and(|only| only.include.covers_all_of(directory)),
            scope: compiled,
        })
    }

    /// A trace needs no scope. The sources are listed only for the variables that they name.
    pub fn select_sources(&self) -> Result<Selection, CannotSkip> {
        Ok(Selection { sources_only: true, ..self.select(None, true, "")? })
    }

    fn compile(&self, name: &str, section: &ScopeSection) -> Result<Scope, CannotSkip> {
        if section.include.is_empty() {
            return Err(CannotSkip::Config(format!("scope {name} includes no file")));
        }
        let others = self.scopes.iter().flatten().filter(|(other, _)| *other != name);
        let is_anchored = |pattern: &&String| {
            !pattern.trim_start_matches("./").trim_start_matches('/').starts_with(['*', '?', '[', '{', '.'])
        };
        let of_others = Globs::new(others.flat_map(|(_, other)| &other.include).filter(is_anchored))?;
        Ok(Scope { name: name.into(), include: Globs::new(&section.include)?, of_others })
    }
}

pub fn require_variable_name(name: &str) -> Result<(), String> {
    if !name.is_empty() && !name.contains(['=', ',', ' ', '\0', '*', '?', '$', '%', '.']) {
        return Ok(());
    }
    // What follows a `=` may be a secret.
    let shown = name.split_inclusive('=').next().unwrap_or_default();
    Err(format!("{shown:?} is not a variable's name: give each variable by name alone"))
}
