//! A file that looks like a log or a cache may be a test's input all the same. It counts if the sources suggest
//! that, until a check is seen to write it. An empty directory counts on the same grounds.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use bytes::Bytes;

use super::surroundings::variables::longest_word;
use super::tree::{PassedOver, is_clutter, last_name};
use crate::wildcard::is_listed;

const FIXTURE_DIRECTORIES: &[&str] =
    &["*fixture", "*fixtures", "__fixtures__", "testdata", "test_data", "test-data", "samples"];

/// `inert` are the paths that were passed over, and `named` the ends of paths that code has in quotes.
pub fn of_sources(inert: &[Bytes], named: &BTreeSet<String>) -> BTreeSet<Bytes> {
    let mut inputs = BTreeSet::new();
    for path in inert.iter().filter(|path| !is_clutter(last_name(path))) {
        let name = last_name(path);
        if !path.ends_with(b"/") && is_fixture(path) {
            inputs.insert(path.clone());
            continue;
        }
        for end in named.iter().map(String::as_bytes) {
            if !path.ends_with(b"/") {
                inputs.extend((last_name(end) == name).then(|| path.clone()));
            } else if let Some(at) = [b"/", end].concat().find([b"/", name, b"/"].concat()) {
                inputs.insert([path, &end[at + name.len() + 1..]].concat().into());
            }
        }
    }
    inputs
}

pub fn words_to_look_for(passed_over: &PassedOver) -> impl Iterator<Item = String> {
    passed_over.empty.iter().map(|path| word_for(path))
}

/// `mentioned` has those of [`words_to_look_for`] that the sources do.
pub fn empty_directories(passed_over: &PassedOver, mentioned: &BTreeSet<String>) -> BTreeSet<Bytes> {
    let counts =
        |path: &&Bytes| is_fixture(path) || word_for(path).is_empty() || mentioned.contains(&word_for(path));
    passed_over.empty.iter().filter(counts).cloned().collect()
}

fn word_for(path: &[u8]) -> String {
    longest_word(&last_name(path).to_str_lossy()).into()
}

fn is_fixture(path: &[u8]) -> bool {
    path.split_str("/").any(|name| is_listed(FIXTURE_DIRECTORIES, name))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn only_fixtures_and_what_is_named_are_inputs() {
        let inert = [
            "a.log",
            "x/b.log",
            "t/fixtures/c.log",
            "t/fixtures/.DS_Store",
            "p/cache/",
            "target/debug/",
            "logs/",
        ];
        let named = ["b.log", "cache/d/e", "target/debug/app", "reports/blogs/f"].map(String::from).into();
        let inputs = of_sources(&inert.map(Bytes::from), &named);
        assert_eq!(
            inputs.iter().map(|path| path.as_bstr()).join(" "),
            "p/cache/d/e t/fixtures/c.log target/debug/app x/b.log"
        );
    }
}
