//! Which ignored files cannot change a result: caches, logs, reports, editors' files and installers' notes.
//! Whatever is not listed here counts. None of this applies to a file that git does not ignore.

use bstr::ByteSlice;

use super::entry::{Role, last_name};
use crate::wildcard::is_listed;

/// Directories and files that are inert wherever they are, even inside a package.
#[rustfmt::skip]
const ANYWHERE: &[&str] = &["__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini", "*.swp", "*.swo", "*~", ".#*", "#*#"];

/// Directories that are inert anywhere outside an installed package.
#[rustfmt::skip]
const DIRECTORIES: &[&str] = &[
    ".cache", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".turbo", ".nx", ".wireit", ".parcel-cache",
    ".sass-cache", ".gradle", ".jest-cache", ".phpunit.cache", ".vitest", ".ipynb_checkpoints", "didrun-v1",
    ".nyc_output", "htmlcov", "test-results", "test-reports", "TestResults", "playwright-report", "blob-report",
    "surefire-reports", "failsafe-reports", "allure-results", ".vitest-reports", ".idea", ".vscode", ".vs", ".zed",
    ".fleet", ".history",
];

/// Built code has directories of these names too, so they are inert only if git ignores them by themselves.
const OUTERMOST_DIRECTORIES: &[&str] = &["cache", "coverage", "log", "logs", "reports", "bazel-*"];
/// With a pattern such as `dist/*`, git ignores each directory in these by itself.
const BUILT_DIRECTORIES: &[&str] = &["dist", "out", "lib"];

/// Files that are inert anywhere outside an installed package.
#[rustfmt::skip]
const FILES: &[&str] = &[
    "*.log", ".eslintcache", ".stylelintcache", ".prettiercache", ".cspellcache", "*.tsbuildinfo", ".dmypy.json",
    ".phpunit.result.cache", ".php-cs-fixer.cache", ".rspec_status", ".coverage", ".coverage.*", "coverage.xml",
    "coverage.out", "cover.out", "coverage-final.json", "lcov.info", "*.lcov", "*.profraw", "*.gcda", "junit*.xml",
    "*junit.xml", "TEST-*.xml", "test-results.xml", "test-report.xml", "*.iml", "*.sublime-workspace",
];

/// What installers and tools keep beside the packages, by the name of the directory that it is in.
#[rustfmt::skip]
const BOOKKEEPING: &[(&str, &[&str])] = &[
    ("node_modules", &[
        ".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".package-lock.json", ".modules.yaml",
        ".pnpm-workspace-state*", ".yarn-integrity", ".yarn-state.yml",
    ]),
    (".yarn", &["install-state.gz", "build-state.yml"]),
    ("*.dist-info", &["RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json"]),
];
const VIRTUAL_ENVIRONMENT_BOOKKEEPING: &[&str] = &["pyvenv.cfg", ".lock"];
const ACTIVATION_SCRIPTS: &[&str] = &["activate", "activate.*", "activate_this.py", "Activate.ps1"];

const PACKAGE_DIRECTORIES: &[&str] =
    &["node_modules", "bower_components", ".yarn", "site-packages", "dist-packages", "vendor", "Pods"];
/// Beside the packages in `node_modules`, any other name with a dot is something that a tool generated.
const INSTALLERS_DIRECTORIES: &[&str] = &[".bin", ".pnpm", ".store", ".bun", ".deno"];
/// These tools install the code under test as part of each run.
const REINSTALLED_DIRECTORIES: &[&str] = &[".tox", ".nox"];

/// What the ignored files of a directory are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    Plain,
    Inert,
    Packages,
    /// Code like that of packages, which a run may write.
    Generated,
}

impl Zone {
    pub fn role(self) -> Role {
        if self == Zone::Packages { Role::Installed } else { Role::Ignored }
    }

    /// The zone of the directory `name`, inside one of this zone whose path is `parent`.
    pub fn enter(self, parent: &[u8], name: &[u8]) -> Zone {
        match self {
            Zone::Plain if is_listed(ANYWHERE, name) || is_listed(DIRECTORIES, name) => Zone::Inert,
            Zone::Plain if is_listed(PACKAGE_DIRECTORIES, name) => Zone::Packages,
            Zone::Plain if is_listed(REINSTALLED_DIRECTORIES, name) => Zone::Generated,
            Zone::Plain | Zone::Inert => self,
            _ if is_listed(ANYWHERE, name) || is_listed(bookkeeping(parent), name) => Zone::Inert,
            // Which of these pnpm makes for its packages' own use depends on the order in which they arrived.
            _ if name == b".bin" && parent.contains_str("node_modules/.pnpm/") => Zone::Inert,
            _ if name.starts_with(b".")
                && last_name(parent) == b"node_modules"
                && !is_listed(INSTALLERS_DIRECTORIES, name) =>
            {
                Zone::Generated
            }
            _ => self,
        }
    }

    /// For a directory that git ignores although it does not ignore its parent.
    pub fn as_outermost(self, path: &[u8]) -> Zone {
        let is_built = path.split_str("/").any(|name| is_listed(BUILT_DIRECTORIES, name));
        if self == Zone::Plain && is_listed(OUTERMOST_DIRECTORIES, last_name(path)) && !is_built {
            Zone::Inert
        } else {
            self
        }
    }

    /// Some directories say by a file what they are. uv marks a virtual environment as a cache too.
    pub fn marked(self, has: impl Fn(&str) -> bool) -> Zone {
        match self {
            Zone::Plain if has("pyvenv.cfg") || has("conda-meta/") => Zone::Packages,
            // cargo leaves no tag in a directory that was there before it.
            Zone::Plain if has("CACHEDIR.TAG") || has(".rustc_info.json") => Zone::Inert,
            _ => self,
        }
    }

    /// Tells of each file in the directory `parent` whether it is inert.
    pub fn inert_files(self, parent: &[u8]) -> impl Fn(&[u8]) -> bool + use<> {
        let lists = match self {
            Zone::Plain | Zone::Inert => [FILES, &[]],
            _ if parent.contains_str("node_modules/") => [bookkeeping(parent), &[]],
            _ if matches!(last_name(parent), b"bin" | b"Scripts") => [ACTIVATION_SCRIPTS, &[]],
            _ => [bookkeeping(parent), VIRTUAL_ENVIRONMENT_BOOKKEEPING],
        };
        move |name| {
            self == Zone::Inert || is_listed(ANYWHERE, name) || lists.iter().any(|list| is_listed(list, name))
        }
    }
}

fn bookkeeping(parent: &[u8]) -> &'static [&'static str] {
    BOOKKEEPING.iter().find(|(name, _)| is_listed(&[name], last_name(parent))).map_or(&[], |(_, names)| names)
}

/// For a path from the root that is not a source, judged by its names alone.
pub fn is_inert_path(path: &[u8], is_directory: bool) -> bool {
    let (mut zone, mut start) = (Zone::Plain, 0);
    for end in path.find_iter("/").chain(is_directory.then_some(path.len())) {
        let name = &path[start..end];
        (zone, start) = (zone.enter(&path[..start], name).as_outermost(&path[..end]), end + 1);
    }
    zone == Zone::Inert || !is_directory && zone.inert_files(&path[..start])(&path[start..])
}

/// No check reads these, whatever names them.
pub fn is_clutter(name: &[u8]) -> bool {
    is_listed(ANYWHERE, name)
}

/// The inert names that a wildcard does not match or no tool looks for, so that a listing can do without them.
pub fn is_hidden_clutter(name: &[u8]) -> bool {
    is_clutter(name) || name.starts_with(b".") && (is_listed(DIRECTORIES, name) || is_listed(FILES, name))
}
