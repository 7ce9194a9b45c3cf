//! `didrun.yaml`: which files a check's key covers.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::tree::Selection;
use super::{Doubt, files};

pub const MAX_CONFIG_BYTES: u64 = 1 << 20;
const FILE_NAME: &str = "didrun.yaml";
const VERSION: &str = "1";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Option<String>,
    pub repository: Option<String>,
    digest: Option<DigestSection>,
    scopes: Option<BTreeMap<String, Scope>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DigestSection {
    exclude: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scope {
    include: Vec<String>,
}

impl Config {
    pub fn load(root: &Path) -> Result<Config, Doubt> {
        let path = root.join(FILE_NAME);
        let Some(bytes) = files::read(&path, MAX_CONFIG_BYTES).map_err(Doubt::unreadable(&path))? else {
            return Ok(Config::default());
        };
        let config: Option<Config> = serde_saphyr::from_reader(bytes.as_slice())
            .map_err(|error| Doubt::Config(error.without_snippet().to_string()))?;
        let config = config.unwrap_or_default();
        match config.version.as_deref() {
            None | Some(VERSION) => Ok(config),
            Some(other) => Err(Doubt::Config(format!("version is {other}, and this didrun reads {VERSION}"))),
        }
    }

    pub fn select(&self, scope: Option<&str>, all_scopes: bool) -> Result<Selection, Doubt> {
        let scopes: Vec<(&String, &Scope)> = self.scopes.iter().flatten().collect();
        let names = || scopes.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        let chosen = match (scope, scopes.as_slice()) {
            (Some(wanted), []) => {
                return Err(Doubt::Config(format!("there is no scope {wanted:?}, or any other")));
            }
            (Some(wanted), _) => {
                Some(scopes.iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
                    Doubt::Config(format!("there is no scope {wanted:?}, only {}", names()))
                })?)
            }
            (None, []) => None,
            (None, _) if all_scopes => None,
            (None, [only]) => Some(only),
            (None, _) => {
                let advice = "pass --scope NAME or --all-scopes";
                return Err(Doubt::Config(format!("there are several scopes ({}); {advice}", names())));
            }
        };
        let exclude = self.digest.as_ref().map_or(&[][..], |digest| &digest.exclude);
        let selection = Selection::excluding(exclude)?;
        match chosen {
            Some((name, chosen)) => selection.within(name, &chosen.include, scope.is_none()),
            None => Ok(selection),
        }
    }
}
