//! Spells a path so that it means the same in a clone at another place, under another user.

use std::path::{Path, PathBuf};

use crate::once::Environment;

/// What a footprint holds, and how it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum PathMark<'a> {
    /// `src/a.js`, `../shared/a.js`, `~/.npmrc` or `/usr/bin/node`: what is there, without following a link.
    Path(&'a str),
    /// `src/`: the names in a directory.
    Listing(&'a str),
    /// `$PATH/node`: every place where PATH has this name.
    Program(&'a str),
    /// `.../package.json`: how many of the directories above the repository have this name.
    Above(&'a str),
}

const PROGRAM: &str = "$PATH/";
const ABOVE: &str = ".../";
const HOME: &str = "~/";

/// From a clone that lies deeper than this, nobody reaches `/` by `..`.
const MAX_CLIMB_TO_THE_TOP: usize = 2;
/// They are in the same place for every clone on a machine.
#[rustfmt::skip]
const SYSTEM_DIRECTORIES: &[&str] = &[
    "bin", "etc", "home", "lib", "lib32", "lib64", "nix", "opt", "root", "run", "sbin", "snap", "tmp", "usr", "var",
];

impl<'a> PathMark<'a> {
    pub fn parse(text: &'a str) -> PathMark<'a> {
        let special = text
            .strip_prefix(PROGRAM)
            .map(PathMark::Program)
            .or(text.strip_prefix(ABOVE).map(PathMark::Above));
        special.or(text.strip_suffix('/').map(PathMark::Listing)).unwrap_or(PathMark::Path(text))
    }

    pub fn spelled(self) -> String {
        match self {
            PathMark::Path(path) => path.into(),
            PathMark::Listing(path) => format!("{path}/"),
            PathMark::Program(name) => format!("{PROGRAM}{name}"),
            PathMark::Above(name) => format!("{ABOVE}{name}"),
        }
    }

    /// Whether it is the repository's own, and not part of an installed package.
    pub fn is_own(self) -> bool {
        let (PathMark::Path(path) | PathMark::Listing(path)) = self else { return false };
        let is_installed = path.contains("node_modules") || path.contains("-packages");
        !is_installed && !path.starts_with('/') && !path.starts_with(HOME) && !path.starts_with("../")
    }
}

/// The places that paths are spelled from. All have their links resolved, as the paths of a trace do.
pub struct Landmarks {
    pub root: PathBuf,
    home: Option<PathBuf>,
    pub temporary: Vec<PathBuf>,
    pub search_path: Vec<PathBuf>,
}

impl Landmarks {
    pub fn new(root: &Path, environment: &Environment) -> Landmarks {
        // A directory that is not there has nothing in it.
        let real = |path: &Path| dunce::canonicalize(path).ok();
        let variable = |name| environment.var(name).map(Path::new);
        let temporary = ["/tmp", "/var/tmp", "/dev/shm"].map(Path::new).into_iter().chain(variable("TMPDIR"));
        Landmarks {
            root: root.into(),
            home: variable("HOME").and_then(real).filter(|home| home.parent().is_some()),
            temporary: temporary.filter_map(real).collect(),
            search_path: environment.search_path().iter().filter_map(|directory| real(directory)).collect(),
        }
    }

    /// From the root if it is inside, or else from the home directory, or else whole. `None` if it is not UTF-8.
    pub fn spell(&self, path: &Path) -> Option<String> {
        if let Ok(inside) = path.strip_prefix(&self.root) {
            let inside = inside.to_str()?;
            let could_be_misread = inside.starts_with(['~', '$']) || inside.starts_with("...");
            return Some(if inside.is_empty() {
                ".".into()
            } else if could_be_misread {
                format!("./{inside}")
            } else {
                inside.into()
            });
        }
        match self.home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
            Some(inside) => Some(format!(
                "{HOME}{}",
                Some(inside.to_str()?).filter(|text| !text.is_empty()).unwrap_or(".")
            )),
            None => path.to_str().map(String::from),
        }
    }

    /// For a path outside that the command may have reached by `..`, and so would not reach from another clone.
    pub fn spell_as_neighbour(&self, path: &Path) -> Option<String> {
        let (ups, common) = self.root.ancestors().enumerate().find(|(_, above)| path.starts_with(above))?;
        let rest = path.strip_prefix(common).ok()?;
        let first = rest.iter().next()?.to_str()?;
        let is_system =
            common.parent().is_none() && (ups > MAX_CLIMB_TO_THE_TOP || SYSTEM_DIRECTORIES.contains(&first));
        let is_users = self.home.as_deref() == Some(common) && first.starts_with('.');
        (ups > 0 && !is_system && !is_users).then_some(format!("{}{}", "../".repeat(ups), rest.to_str()?))
    }

    /// `None` for a place that this machine does not have.
    pub fn find(&self, spelled: &str) -> Option<PathBuf> {
        if let Some(inside) = spelled.strip_prefix(HOME) {
            return Some(self.home.as_ref()?.join(inside));
        }
        let rest = spelled.trim_start_matches("../");
        let ups = (spelled.len() - rest.len()) / "../".len();
        let path = self.root.ancestors().take(ups + 1).last()?.join(rest.strip_prefix("./").unwrap_or(rest));
        // No trace has these, and reading one may never end.
        (!path.starts_with("/proc") && !path.starts_with("/sys")).then_some(path)
    }

    pub fn above(&self) -> impl Iterator<Item = &Path> {
        self.root.ancestors().skip(1)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(1024))]

        #[test]
        fn every_spelling_of_a_path_leads_back_to_it(path in r"(/h|/h/r|/h/r/r|/usr)?(/(r|~|\$PATH|\.\.\.|\.a|h)){1,3}") {
            let landmarks =
                Landmarks { root: "/h/r/r".into(), home: Some("/h".into()), temporary: Vec::new(), search_path: Vec::new() };
            let path = Path::new(&path);
            for spelled in landmarks.spell(path).into_iter().chain(landmarks.spell_as_neighbour(path)) {
                prop_assert!(PathMark::parse(&spelled) == PathMark::Path(&spelled));
                prop_assert_eq!(landmarks.find(&spelled).unwrap(), path);
            }
        }
    }
}
