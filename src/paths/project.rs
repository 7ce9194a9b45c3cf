//! The project's own files: wildcards enter neither `node_modules` nor what git ignores.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use ignore::WalkBuilder;

use super::{Match, MatchKind, PathPattern, Unreadable, located, without_dots};

pub struct Exclusions(Vec<PathPattern>);

impl Exclusions {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a Path>, directory: &Path) -> Exclusions {
        Exclusions(globs.into_iter().map(|glob| PathPattern::new(glob, directory)).collect())
    }

    pub fn cover(&self, path: &Path) -> bool {
        self.0.iter().any(|pattern| pattern.covers(path))
    }
}

/// The nearest directory, from `directory` upwards, that holds a `.git`.
pub fn repository_root(directory: &Path) -> Option<PathBuf> {
    located(directory, Path::new(""))
        .ancestors()
        .find(|parent| parent.join(".git").exists())
        .map(Path::to_owned)
}

/// What `typed` names, with the `./` taken out. `None` if that is nothing even without the exclusions.
///
/// A directory means the files in it. Without `only_files`, one that is spelled out or matched by a glob that
/// ends in a slash means itself.
pub fn project_files(
    typed: &Path,
    directory: &Path,
    excluded: &Exclusions,
    only_files: bool,
) -> Result<Option<Vec<Match>>, Unreadable> {
    let pattern = PathPattern::new(typed, directory);
    let (base, root) = (&pattern.base, directory.join(&pattern.base));
    let repository = repository_root(&root);
    let mut rules = WalkBuilder::new(&root);
    rules.standard_filters(false).git_ignore(true).git_exclude(true).git_global(true).parents(true);
    // Inside a repository, `require_git` is what keeps out the .gitignore files above its root.
    let mut rules = LazyCell::new(|| rules.require_git(repository.is_some()).build_matchers().remove(0));
    let tracked = LazyCell::new(|| repository.as_ref().map_or(Ok(HashSet::new()), |_| tracked_below(&root)));
    let below = |path: &Path| path.strip_prefix(base).unwrap_or(path).to_owned();
    let mut is_ignored = |path: &Path, is_directory| rules.matched(below(path), is_directory).is_ignore();

    let mut has_excluded = false;
    let mut admits = |path: &Path, is_directory| {
        let is_tracked = || (*tracked).as_ref().map_or(true, |all| all.contains(&below(path)));
        let is_left_out = excluded.cover(path);
        has_excluded |= is_left_out;
        !is_left_out
            && (!path.ends_with("node_modules") || typed.iter().any(|part| part == "node_modules"))
            && (!is_ignored(path, is_directory) || is_tracked())
    };
    let mut found = pattern.matches(&mut admits)?;
    if only_files || (pattern.is_glob() && !pattern.names_directories()) {
        found = pattern.inside(found, &mut admits)?;
    }
    let is_nothing = found.is_empty() && !has_excluded;
    found.retain(|found| !excluded.cover(&found.path));
    if let Some(Err(why)) = LazyCell::get(&tracked)
        && let Some(unsure) =
            found.iter().find(|found| is_ignored(&found.path, found.kind == MatchKind::Directory))
    {
        let cause = format!("it matches .gitignore, and git cannot say whether it is tracked ({why})");
        return Err(Unreadable { path: unsure.path.clone(), cause: io::Error::other(cause) });
    }
    for Match { path, .. } in &mut found {
        *path = Some(without_dots(path)).filter(|tidy| tidy != Path::new("")).unwrap_or(path.clone());
    }
    Ok((!is_nothing).then_some(found))
}

/// git does not ignore what it tracks. This has the tracked files, and the directories that hold them.
fn tracked_below(root: &Path) -> Result<HashSet<PathBuf>, String> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=", "ls-files", "-z", "--recurse-submodules"]);
    // A hook exports these, and after a `cd` they point elsewhere.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    let answer = git.current_dir(root).stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    if !answer.status.success() {
        return Err(answer.stderr.lines().next().unwrap_or_default().to_str_lossy().into_owned());
    }
    let mut tracked = HashSet::new();
    for file in answer.stdout.split_str("\0") {
        let file = file.to_path_lossy();
        file.ancestors().take_while(|path| tracked.insert(path.to_path_buf())).for_each(drop);
    }
    Ok(tracked)
}
