//! The directory and variables that the command gets. `once` reads no others.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::spec::is_same_variable;

#[derive(Clone)]
pub struct Environment {
    /// Absolute, with symlinks resolved.
    pub cwd: PathBuf,
    pub vars: Vec<(OsString, OsString)>,
}

impl Environment {
    /// Whatever is not given is this process's own.
    pub fn new(cwd: Option<&Path>, vars: Option<&[(OsString, OsString)]>) -> Environment {
        let cwd = cwd.unwrap_or(Path::new("."));
        Environment {
            // A directory that cannot be resolved fails later, where the cause can be named.
            cwd: dunce::canonicalize(cwd).unwrap_or_else(|_| cwd.to_owned()),
            vars: vars.map_or_else(|| std::env::vars_os().collect(), <[_]>::to_vec),
        }
    }

    pub fn var(&self, name: &str) -> Option<&OsStr> {
        self.vars.iter().rfind(|(key, _)| is_same_variable(key, name)).map(|(_, value)| value.as_os_str())
    }

    /// An empty value counts as unset: CI systems give that for a secret they withhold.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.var(name).and_then(OsStr::to_str).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
    }

    pub fn home(&self) -> Option<&Path> {
        self.var("HOME").or(self.var("USERPROFILE")).map(Path::new)
    }

    pub fn search_path(&self) -> Vec<PathBuf> {
        self.var("PATH")
            .iter()
            .flat_map(std::env::split_paths)
            .map(|directory| self.cwd.join(directory))
            .collect()
    }

    /// As npm does for a script.
    pub fn put_packages_on_path(&mut self) {
        let packages = self.cwd.ancestors().map(|directory| directory.join("node_modules/.bin"));
        if let Ok(path) = std::env::join_paths(packages.chain(self.search_path())) {
            self.vars.retain(|(name, _)| !is_same_variable(name, "PATH"));
            self.vars.push(("PATH".into(), path));
        }
    }

    /// As the command would find it.
    pub fn find_program(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(name, self.var("PATH"), &self.cwd).ok().map(|found| self.cwd.join(found))
    }

    /// `program`, to be run in the command's directory with the command's variables.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.cwd).env_clear().envs(self.vars.iter().cloned());
        command
    }
}
