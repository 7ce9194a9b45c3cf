//! Finds the files that a job's evidence and command line name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bytes::Bytes;

use super::CannotSkip;
use super::job::Job;
use super::surroundings::command_words;
use super::tree::{WorkTree, slashed};
use crate::file_status::{Kind, Status};
use crate::paths::{FileSet, PathPattern};
use crate::spec::Evidence;

/// Paths start at the root, or lead outside the repository.
#[derive(Clone, Default)]
pub struct NamedFiles {
    /// Outputs named one by one.
    pub outputs: BTreeSet<Bytes>,
    /// Files that an output's glob or directory covers. Some may be sources.
    pub covered: BTreeSet<Bytes>,
    /// A source, whatever git and the selection say.
    pub baseline: BTreeSet<Bytes>,
    /// Our own report, which is written afresh after a skip too.
    pub report: BTreeSet<Bytes>,
    /// Files of the repository that are an argument, or a word of one.
    pub inside: BTreeSet<Bytes>,
    /// Files and directories elsewhere that are an argument, or an option's value.
    pub outside: BTreeSet<Bytes>,
    /// The same for directories of the repository.
    pub directories: BTreeSet<Bytes>,
    /// An argument is a pipe, as `<(...)` makes.
    pub has_pipe: bool,
}

impl NamedFiles {
    pub fn find(job: &Job, tree: &WorkTree, cwd: &Path) -> Result<NamedFiles, CannotSkip> {
        let mut named = NamedFiles::default();
        named.baseline.extend(job.inputs.baseline.iter().map(|baseline| tree.path_from_root(&baseline.path)));
        named.report.extend(job.report.iter().map(|report| tree.path_from_root(report.0.as_ref())));
        for typed in job.inputs.evidence.iter().filter_map(Evidence::written_path) {
            let files = PathPattern::new(typed, cwd).files()?;
            let list = if files == [typed] { &mut named.outputs } else { &mut named.covered };
            list.extend(files.iter().map(|file| tree.path_from_root(file)));
        }
        for argument in job.inputs.command.iter().skip(1).map(|argument| argument.0.as_encoded_bytes()) {
            let value = argument.split_once_str("=").map(|(_, value)| value);
            let whole = [argument].into_iter().chain(value).map(|path| (path, true));
            for (path, is_whole) in whole.chain(command_words(argument).map(|word| (word.as_bytes(), false)))
            {
                named.add(&path.to_path_lossy(), is_whole, tree, cwd);
            }
        }
        Ok(named)
    }

    /// Most arguments are no path at all. One that cannot be looked at cannot be read by the command either.
    fn add(&mut self, path: &Path, is_whole: bool, tree: &WorkTree, cwd: &Path) {
        let Ok(status) = Status::of_target(&cwd.join(path)) else { return };
        let is_under = |directories: &[&str]| {
            directories.iter().map(PathBuf::from).any(|directory| path.starts_with(directory))
        };
        if is_under(&["/dev", "/proc", "/sys"]) && !is_under(&["/dev/shm"]) {
            let is_standard = ["0", "1", "2"].iter().any(|number| path.ends_with(number));
            self.has_pipe |=
                status.kind == Kind::Special && is_under(&["/dev/fd", "/proc/self/fd"]) && !is_standard;
        } else if status.is_file() {
            match tree.path_inside(path) {
                Some(inside) => _ = self.inside.insert(inside),
                None => self.outside.extend(is_whole.then(|| tree.path_from_root(path))),
            }
        } else if status.kind == Kind::Directory && is_whole && !path.as_os_str().is_empty() {
            match dunce::canonicalize(cwd.join(path)).map(|real| real.strip_prefix(&tree.root).map(slashed)) {
                Ok(Ok(inside)) => self.directories.insert(inside),
                _ => self.outside.insert(tree.path_from_root(path)),
            };
        }
    }

    /// The files that the run or didrun writes.
    pub fn written(&self) -> BTreeSet<Bytes> {
        self.outputs.iter().chain(&self.covered).chain(&self.report).cloned().collect()
    }
}

/// The hash of the paths that the evidence expects to be mentioned, read or written in.
pub fn expected_by(job: &Job, cwd: &Path) -> Result<String, CannotSkip> {
    let mut hasher = blake3::Hasher::new();
    let mut add = |path: &Path| _ = hasher.update(path.as_os_str().as_encoded_bytes()).update(&[0]);
    for mut evidence in job.inputs.evidence.iter().cloned() {
        if let Evidence::WroteEach { path } = &evidence {
            for level in PathPattern::new(path, cwd).wildcard_levels() {
                level.matches(&mut |_, _| true)?.iter().for_each(|found| add(&found.path));
            }
        }
        if let globs @ [_, ..] = evidence.globs_mut() {
            let files =
                FileSet::find(globs, cwd).map_err(|error| CannotSkip::Unkeyable(error.to_string()))?;
            files.paths().iter().for_each(|path| add(path));
        }
    }
    Ok(hasher.finalize().to_string())
}
