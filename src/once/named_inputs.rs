//! The files that count only because something names them: the command line, a script, a manifest or `didrun.yaml`.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;
use bytes::Bytes;

use super::identity::KnownOutputs;
use super::named_files::NamedFiles;
use super::survey::Survey;
use super::tree::{HashedFiles, RepositoryFiles, Role, WorkTree, is_clutter, last_name, on_disk};
use super::{CannotSkip, Environment};
use crate::scripts::Script;

const MAX_FILES_IN_A_DIRECTORY: usize = 100_000;

pub struct InputFinder<'a> {
    pub tree: &'a WorkTree,
    pub environment: &'a Environment,
    pub survey: &'a Survey,
    /// What counts in any case.
    pub files: &'a RepositoryFiles,
    /// The check's outputs.
    pub written: &'a BTreeSet<Bytes>,
    pub known: &'a KnownOutputs,
}

impl InputFinder<'_> {
    /// Those that count as the pass left them, and the inert ones, which count until a check writes them.
    pub fn find(
        &self,
        paths: &NamedFiles,
        programs: &BTreeSet<Bytes>,
        scripts: &[Script],
    ) -> Result<[HashedFiles; 2], CannotSkip> {
        let (tree, survey) = (self.tree, self.survey);
        let is_new = |path: &Bytes| !self.files.covers(path) && !self.written.contains(path);
        let is_wanted = |path: &Bytes| is_new(path) && !survey.selection.exclude_ignored.matches(path);
        let dependencies = survey.mentions.outside.iter().map(|path| Bytes::from(path.clone()));
        let outside = paths.outside.iter().cloned().chain(dependencies).filter(is_wanted);
        let (directories, files): (Vec<_>, Vec<_>) = outside
            .filter(|path| !self.known.created.contains(&*path.to_str_lossy()))
            .partition(|path| on_disk(&tree.root, path).is_dir());

        let inside = paths.inside.iter().chain(programs).filter(|path| is_wanted(path));
        let included = survey.included.iter().filter(|path| is_new(path));
        let mut named = tree.named(inside.chain(included).cloned().chain(files).collect(), Role::Ignored)?;
        let mut inert = survey.inert_inputs.clone();
        inert.extend(
            scripts.iter().flat_map(|script| &script.files).filter_map(|path| tree.path_inside(path)),
        );
        for directory in directories.iter().filter(|path| !self.is_everyones(&on_disk(&tree.root, path))) {
            named = named.with(&self.contents(directory, &mut inert)?.without(self.written));
        }
        for directory in paths.directories.iter().filter(|path| !path.is_empty() && is_wanted(path)) {
            let contents = self.contents(directory, &mut inert)?;
            inert.extend(contents.entries.iter().map(|entry| entry.path.clone()));
        }
        inert.retain(|path| {
            is_wanted(path)
                && named.find(path).is_none()
                && !self.known.logs.contains(&*path.to_str_lossy())
                && !survey.selection.exclude.matches(path)
        });
        let inert = tree.named(inert, Role::Ignored)?;
        Ok([named, inert])
    }

    fn contents(&self, directory: &[u8], inert: &mut BTreeSet<Bytes>) -> Result<HashedFiles, CannotSkip> {
        let directory = directory.strip_suffix(b"/").unwrap_or(directory);
        let path = on_disk(&self.tree.root, directory);
        let real = dunce::canonicalize(&path).map_err(CannotSkip::unreadable(&path))?;
        let (files, passed_over) = self
            .tree
            .directory_apart(&real, Role::Ignored, MAX_FILES_IN_A_DIRECTORY)
            .map_err(|problem| match problem {
                CannotSkip::Interrupted => problem,
                _ => CannotSkip::Unkeyable(format!(
                    "{problem}; list {} under ignored.exclude in didrun.yaml if no check reads it",
                    directory.as_bstr()
                )),
            })?;
        let passed_over =
            passed_over.iter().filter(|path| !path.ends_with(b"/") && !is_clutter(last_name(path)));
        inert.extend(passed_over.map(|path| Bytes::from([directory, b"/", path].concat())));
        Ok(files.below(directory))
    }

    /// As in `--base /` and `--tmp /tmp`. Such a directory is a place to work in, and never holds still.
    fn is_everyones(&self, directory: &Path) -> bool {
        let temporary =
            ["TMPDIR", "TEMP", "TMP"].iter().filter_map(|name| self.environment.var(name)).map(Path::new);
        let mut common = ["/", "/tmp", "/var/tmp", "/dev/shm"]
            .map(Path::new)
            .into_iter()
            .chain(temporary)
            .chain(self.environment.home());
        let real = dunce::canonicalize(directory).ok();
        common.any(|path| dunce::canonicalize(path).ok() == real)
    }
}
