//! The files that count only because something names them: the command line, a script, a manifest or `didrun.yaml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bytes::Bytes;

use super::identity::{Created, KnownOutputs};
use super::named_files::NamedFiles;
use super::surroundings::{command_words, outside_dependencies};
use super::survey::Survey;
use super::tree::{
    FileEntry, HashedFiles, RepositoryFiles, Role, WorkTree, as_prefix, is_clutter, is_inert_path, last_name,
    on_disk, slashed,
};
use super::{CannotSkip, Environment};
use crate::scripts::Script;

const MAX_FILES_IN_A_DIRECTORY: usize = 100_000;
const MAX_QUOTED_BYTES: usize = 256;
const LOG_DIRECTORIES: &[&[u8]] = &[b"log", b"logs"];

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
        let mut inert = BTreeSet::new();
        // A file next door may be one that the script writes, so it counts as a log does.
        let (beside, files): (Vec<_>, Vec<_>) =
            self.neighbours(scripts).partition(|path| on_disk(&self.tree.root, path).is_dir());
        inert.extend(files);
        let outside = self.outside(paths.outside.iter().cloned().chain(beside).collect(), &mut inert)?;
        let inside = paths.inside.iter().chain(programs).filter(|path| self.is_wanted(path));
        let included = self.survey.included.iter().filter(|path| self.is_new(path));
        let named = self.tree.named(inside.chain(included).cloned().collect(), Role::Ignored)?.with(&outside);

        let mut directories = paths.directories.clone();
        for path in scripts.iter().flat_map(paths_in) {
            let Some(inside) = self.tree.path_inside(&path) else { continue };
            match path.is_dir() {
                // A script names a cache or a directory of reports to fill it, or to leave it out.
                true => directories.extend(LOG_DIRECTORIES.contains(&last_name(&inside)).then_some(inside)),
                false => _ = inert.insert(inside),
            }
        }
        for directory in directories.iter().filter(|path| !path.is_empty()) {
            let prefix = Bytes::from(as_prefix(directory));
            inert.extend(self.survey.unnamed.iter().filter(|path| path.starts_with(&prefix)).cloned());
            if self.is_wanted(directory) {
                let contents = self.contents(directory, &mut inert)?;
                inert.extend(contents.entries.iter().map(|entry| entry.path.clone()));
                inert.insert(prefix);
            }
        }
        let has = |known: &Created, path: &Bytes| known.contains(&*path.to_str_lossy());
        inert.extend(self.survey.inert_inputs.iter().filter(|path| !has(&self.known.logs, path)).cloned());
        inert.retain(|path| {
            self.is_wanted(path)
                && named.find(path).is_none()
                && !has(&self.known.created, path)
                && !self.survey.selection.exclude.matches(path)
        });
        Ok([named, self.tree.named(inert, Role::Ignored)?])
    }

    fn is_new(&self, path: &Bytes) -> bool {
        !self.files.covers(path) && !self.written.contains(path)
    }

    fn is_wanted(&self, path: &Bytes) -> bool {
        self.is_new(path) && !self.survey.selection.exclude_ignored.matches(path)
    }

    /// What the scripts name outside the repository by a path that starts with `..`, less what they redirect to.
    fn neighbours(&self, scripts: &[Script]) -> impl Iterator<Item = Bytes> {
        // The first is the command line, where only a whole argument names something outside.
        let named = scripts.iter().skip(1).filter(|script| script.is_shell).flat_map(|script| {
            let words = script.lines().flat_map(command_words).filter(|word| word.starts_with("../"));
            words.map(|word| script.directory.join(word))
        });
        let outside = named.filter(|path| {
            dunce::canonicalize(path)
                .is_ok_and(|real| !real.starts_with(&self.tree.root) && !self.tree.root.starts_with(real))
        });
        outside.filter_map(|path| path.strip_prefix(&self.tree.root).ok().map(slashed))
    }

    /// What `pending` and the manifests name outside the repository, and what that depends on in turn.
    fn outside(
        &self,
        mut pending: Vec<Bytes>,
        inert: &mut BTreeSet<Bytes>,
    ) -> Result<HashedFiles, CannotSkip> {
        pending.extend(self.survey.mentions.outside.iter().map(|path| Bytes::from(path.clone())));
        let (mut files, mut in_directories, mut seen) =
            (BTreeSet::new(), HashedFiles::new(Vec::new()), BTreeSet::new());
        while let Some(path) = pending.pop() {
            let place = on_disk(&self.tree.root, &path);
            let Ok(real) = dunce::canonicalize(&place) else { continue };
            if !self.is_wanted(&path) || self.known.created.contains(&*path.to_str_lossy()) {
                continue;
            }
            if !real.is_dir() {
                files.insert(path);
            } else if !real.starts_with(&self.tree.root) && !self.is_everyones(&real) && seen.insert(real) {
                let contents = self.contents(&path, inert)?.without(self.written);
                pending.extend(dependencies_of(&path, &place, &contents)?);
                in_directories = in_directories.with(&contents);
            }
        }
        Ok(self.tree.named(files, Role::Ignored)?.with(&in_directories))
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
        common.any(|path| dunce::canonicalize(path).is_ok_and(|real| real == directory))
    }
}

/// Of code, only the logs, caches and reports that it has in quotes.
fn paths_in(script: &Script) -> Vec<PathBuf> {
    let pieces = script.text.split(|byte| b"'\"`".contains(byte)).filter(|_| !script.is_shell);
    let is_inert = |piece: &&[u8]| {
        piece.len() < MAX_QUOTED_BYTES
            && !piece.contains(&b'\n')
            && (is_inert_path(piece, false) || LOG_DIRECTORIES.contains(piece))
    };
    let quoted = pieces
        .filter(is_inert)
        .flat_map(|piece| [&script.directory, &script.home].map(|start| on_disk(start, piece)));
    quoted.filter(|path| path.exists()).chain(script.paths.iter().cloned()).collect()
}

/// `contents` are those of `directory`, which is at `place`. All paths start at the repository's root.
fn dependencies_of(directory: &[u8], place: &Path, contents: &HashedFiles) -> Result<Vec<Bytes>, CannotSkip> {
    let directory = directory.strip_suffix(b"/").unwrap_or(directory);
    let own =
        |entry: &FileEntry| FileEntry { path: entry.path.slice(directory.len() + 1..), ..entry.clone() };
    // An installed package's manifest names places on its author's machine.
    let own: Vec<_> =
        contents.entries.iter().filter(|entry| entry.role != Role::Installed).map(own).collect();
    let from_root = |path: &String| {
        let (mut start, mut rest) = (directory.to_path_lossy().into_owned(), path.as_str());
        while let Some(after) = rest.strip_prefix("../").filter(|_| start.file_name().is_some()) {
            (_, rest) = (start.pop(), after);
        }
        slashed(&start.join(rest))
    };
    Ok(outside_dependencies(place, &own)?.iter().map(from_root).collect())
}
