//! The predicates, as they are asked for and stored.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::os_text::{self, OsText};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Evidence {
    Matches {
        pattern: PatternSource,
        #[serde(default, rename = "where")]
        place: Place,
    },
    Count {
        pattern: PatternSource,
        #[serde(default, rename = "where")]
        place: Place,
        #[serde(default = "one")]
        min: u64,
        #[serde(default)]
        by: CountBy,
    },
    Rejects {
        pattern: PatternSource,
        #[serde(default, rename = "where")]
        place: Place,
    },
    Wrote {
        #[serde(with = "os_text")]
        path: PathBuf,
    },
    WroteEach {
        #[serde(with = "os_text")]
        path: PathBuf,
    },
    Mentions {
        globs: Vec<OsText>,
    },
    #[serde(rename_all = "camelCase")]
    Reads {
        globs: Vec<OsText>,
        #[serde(default)]
        allow_untraced: bool,
    },
    TookAtLeast {
        ms: f64,
    },
    Exits {
        codes: Vec<i64>,
    },
    Tests {
        runner: Option<String>,
        #[serde(flatten)]
        rule: TestRule,
    },
    TestsPattern {
        pattern: PatternSource,
        #[serde(flatten)]
        rule: TestRule,
    },
    Tap {
        #[serde(flatten)]
        rule: TestRule,
    },
    TapFile {
        #[serde(with = "os_text")]
        path: PathBuf,
        #[serde(flatten)]
        rule: TestRule,
    },
    Junit {
        #[serde(with = "os_text")]
        path: PathBuf,
        #[serde(flatten)]
        rule: TestRule,
    },
    Coverage {
        #[serde(with = "os_text")]
        path: PathBuf,
    },
    /// A function of the embedding program, asked through [`Host`].
    Custom {},
}

fn one() -> u64 {
    1
}

/// What every source of test evidence is held to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TestRule {
    pub min: u64,
    pub max_skipped: Option<u64>,
    /// Globs for the workspace tasks that may have no tests.
    pub allow_empty: Vec<String>,
}

impl Default for TestRule {
    fn default() -> TestRule {
        TestRule { min: one(), max_skipped: None, allow_empty: Vec::new() }
    }
}

impl Evidence {
    /// The file, directory or glob that the run must write.
    pub fn written_path(&self) -> Option<&Path> {
        use Evidence::*;
        match self {
            Wrote { path }
            | WroteEach { path }
            | TapFile { path, .. }
            | Junit { path, .. }
            | Coverage { path } => Some(path),
            _ => None,
        }
    }

    pub fn written_path_mut(&mut self) -> Option<&mut PathBuf> {
        use Evidence::*;
        match self {
            Wrote { path }
            | WroteEach { path }
            | TapFile { path, .. }
            | Junit { path, .. }
            | Coverage { path } => Some(path),
            _ => None,
        }
    }

    pub fn reads_one_stream(&self) -> bool {
        use Evidence::*;
        match self {
            Matches { place, .. } | Count { place, .. } | Rejects { place, .. } => *place != Place::Output,
            _ => matches!(self, Tap { .. }),
        }
    }

    /// The globs of the files that it must account for, one by one.
    pub fn globs_mut(&mut self) -> &mut [OsText] {
        match self {
            Evidence::Mentions { globs } | Evidence::Reads { globs, .. } => globs,
            _ => &mut [],
        }
    }

    pub fn reads_files(&self) -> bool {
        self.written_path().is_some() || matches!(self, Evidence::Mentions { .. } | Evidence::Reads { .. })
    }

    /// `None` unless it counts tests.
    pub fn test_rule(&self) -> Option<&TestRule> {
        use Evidence::*;
        match self {
            Tests { rule, .. }
            | TestsPattern { rule, .. }
            | Tap { rule }
            | TapFile { rule, .. }
            | Junit { rule, .. } => Some(rule),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// Either stream. A match never spans the two.
    #[default]
    Output,
    Stdout,
    Stderr,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CountBy {
    #[default]
    Max,
    Sum,
    Min,
    /// The number of matches, whatever they hold.
    Matches,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PatternSource {
    pub source: String,
    #[serde(default)]
    pub dialect: Dialect,
    /// In the dialect's own letters.
    #[serde(default)]
    pub flags: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// A plain string, where `^` and `$` are line anchors.
    #[default]
    Text,
    JavaScript,
    Python,
}

impl From<&str> for PatternSource {
    fn from(source: &str) -> Self {
        PatternSource { source: source.to_owned(), dialect: Dialect::Text, flags: String::new() }
    }
}

impl fmt::Display for PatternSource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "/{}/{}", self.source.replace('\n', "\\n"), self.flags)
    }
}
