//! Identifies a program by its content.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::locate::program_name;
use super::runtimes::{Runtime, SHIM_SETTINGS};
use crate::file_status::Status;
use crate::once::files::unless_missing;
use crate::once::tree::{Role, WorkTree, slashed};
use crate::once::{CannotSkip, Environment};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolIdentity {
    /// To show. The digest decides.
    pub version: Option<String>,
    pub digest: String,
}

/// The user's files that decide what `program` does, each with its label.
pub fn settings(program: &Path, environment: &Environment) -> Vec<(String, PathBuf)> {
    let Some(home) = environment.home() else { return Vec::new() };
    let own = Runtime::called(&program_name(program)).map_or(&[][..], |runtime| runtime.settings);
    let of_shim = if program.parent().is_some_and(|directory| directory.ends_with("shims")) {
        SHIM_SETTINGS
    } else {
        &[]
    };
    own.iter().chain(of_shim).map(|file| (format!("~/{file}"), home.join(file))).collect()
}

pub fn hash_programs(
    tree: &WorkTree,
    programs: Vec<(String, PathBuf)>,
) -> Result<BTreeMap<String, ToolIdentity>, CannotSkip> {
    let mut parts = BTreeMap::new();
    for (label, path) in programs {
        let real = unless_missing(dunce::canonicalize(&path)).map_err(CannotSkip::unreadable(&path))?;
        let Some(real) = real else { continue };
        // npm's own program is a few lines that never change, in a package that does.
        let package = real
            .ancestors()
            .skip(1)
            .take_while(|directory| directory.iter().any(|name| name == "node_modules"));
        let manifest =
            package.map(|directory| directory.join("package.json")).find(|manifest| manifest.is_file());
        parts.insert(label, [real].into_iter().chain(manifest).collect::<Vec<_>>());
    }
    // A program that may be run but not read, as sudo is on some systems, counts by its size and date.
    let is_secret =
        |path: &Path| File::open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied);
    let readable = parts.values().flatten().filter(|path| !is_secret(path));
    let hashed = tree.named(readable.map(|path| slashed(path)).collect(), Role::Ignored)?;
    let describe = |path: &PathBuf| match hashed.find(&slashed(path)).and_then(|entry| entry.hash) {
        Some(hash) => Ok(hash.to_string()),
        None => Status::of(path)
            .map(|status| format!("{} {}", status.size, status.modified_ns))
            .map_err(CannotSkip::unreadable(path)),
    };
    let identify = |(label, paths): (String, Vec<PathBuf>)| {
        Ok((
            label,
            ToolIdentity {
                version: None,
                digest: paths.iter().map(describe).collect::<Result<_, CannotSkip>>()?,
            },
        ))
    };
    parts.into_iter().map(identify).collect()
}
