//! The system's packages and the user's settings. No two machines agree on them, so they are no part of a key.
//! A clone's own pass holds only while they stay as they were.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::contents::hash_programs;
use crate::once::tree::WorkTree;
use crate::once::{CannotSkip, Environment};

/// Where dpkg, apk and rpm list what is installed.
#[rustfmt::skip]
const PACKAGE_LISTS: &[&str] = &[
    "/var/lib/dpkg/status", "/lib/apk/db/installed", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages",
    "/usr/lib/sysimage/rpm/Packages.db",
];

/// From the home directory. Each can change what a runner or a linter does.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    ".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pnpm/rc", ".bunfig.toml", ".rspec", ".config/rspec/options", ".rubocop.yml",
    ".pylintrc", ".mypy.ini", ".config/mypy/config", ".config/ruff/ruff.toml", ".config/uv/uv.toml", ".m2/settings.xml",
    ".gradle/gradle.properties", ".golangci.yml", ".shellcheckrc", ".proverc",
];

/// Tools look for these in every directory above the repository too.
const INHERITED: &[&str] = &[".cargo/config.toml", ".editorconfig"];

/// The digest of each file by its path, which is empty for one that is not there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Machine(BTreeMap<String, String>);

impl Machine {
    pub fn now(tree: &WorkTree, environment: &Environment) -> Result<Machine, CannotSkip> {
        let settings =
            environment.home().into_iter().flat_map(|home| SETTINGS.iter().map(|file| home.join(file)));
        let inherited =
            tree.root.ancestors().skip(1).flat_map(|above| INHERITED.iter().map(|file| above.join(file)));
        let labelled = |path: PathBuf| (path.to_string_lossy().into_owned(), path);
        let files: Vec<_> =
            PACKAGE_LISTS.iter().map(PathBuf::from).chain(settings).chain(inherited).map(labelled).collect();
        let mut hashed =
            hash_programs(tree, files.iter().filter(|(_, path)| Path::is_file(path)).cloned().collect())?;
        let digest = |(label, _)| {
            let digest = hashed.remove(&label).map(|file| file.digest).unwrap_or_default();
            (label, digest)
        };
        Ok(Machine(files.into_iter().map(digest).collect()))
    }

    /// Another home directory is another shell, and no change.
    pub fn changes_since(&self, before: &Machine) -> Vec<String> {
        let changed = self.0.iter().filter(|(path, now)| before.0.get(*path).is_some_and(|was| was != *now));
        let name = |path: &String| {
            if PACKAGE_LISTS.contains(&&**path) { "the system's packages".into() } else { path.clone() }
        };
        changed.map(|(path, _)| name(path)).collect()
    }
}
