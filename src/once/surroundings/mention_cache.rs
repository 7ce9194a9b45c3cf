//! What the sources name, cached by each file's hash.

use std::collections::{BTreeSet, HashMap, HashSet};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::dependencies;
use super::locate::languages;
use super::mentions::{Mentions, Vocabulary};
use crate::once::CannotSkip;
use crate::once::parallel::for_each_batch;
use crate::once::tree::{FileEntry, HashedFiles, WorkTree};
use crate::scripts::SourceKind;

const CACHE_NAME: &str = "mentions";
const FILES_PER_BATCH: usize = 32;
/// Past this many, the words that earlier shells asked for are forgotten.
const MAX_REMEMBERED_WORDS: usize = 4096;

/// The cache's first line. After it, each file has a line: its fingerprint, then its mentions if it has any.
#[derive(Default, Serialize, Deserialize)]
struct CacheHeader {
    digest: String,
    looked_for: BTreeSet<String>,
    found: Mentions,
}

const FINGERPRINT_BYTES: usize = 24;

impl Mentions {
    pub fn in_sources(
        tree: &WorkTree,
        sources: &HashedFiles,
        wanted: &BTreeSet<String>,
    ) -> Result<Mentions, CannotSkip> {
        let cache = tree.cache_file(CACHE_NAME);
        let cached = cache.read();
        let mut lines = cached.lines();
        let header = lines.next().and_then(|line| serde_json::from_slice(line).ok());
        let CacheHeader { digest, mut looked_for, found } = header.unwrap_or_default();
        let is_enough = wanted.is_subset(&looked_for);
        if is_enough && digest == sources.digest {
            return Ok(found);
        }
        let known: HashMap<_, _> = lines
            .take_while(|_| is_enough)
            .filter_map(|line| line.split_at_checked(FINGERPRINT_BYTES))
            .collect();
        if !is_enough && looked_for.len() > MAX_REMEMBERED_WORDS {
            looked_for.clear();
        }
        looked_for.extend(wanted.iter().cloned());

        let vocabulary = Vocabulary::new(&looked_for);
        let files = sources.entries.iter().filter(|entry| entry.status.is_file());
        let mut files = files.map(|entry| (entry, Vec::new())).collect::<Vec<_>>();
        for_each_batch(&mut files, FILES_PER_BATCH, tree.cancel(), |batch| {
            let mut buffer = Vec::new();
            batch.iter_mut().try_for_each(|(entry, line)| {
                line.extend(fingerprint(entry));
                match known.get(&line[..]) {
                    Some(mentions) => line.extend(*mentions),
                    None => vocabulary.search(&tree.root, entry, &mut buffer, tree.cancel())?.append_to(line),
                }
                Ok(())
            })
        })?;

        let mut found = Mentions {
            outside: dependencies::outside_dependencies(&tree.root, &sources.entries)?,
            runtimes: languages(sources),
            ..Mentions::default()
        };
        for text in files
            .iter()
            .map(|(_, line)| &line[FINGERPRINT_BYTES..])
            .filter(|text| !text.is_empty())
            .collect::<HashSet<_>>()
        {
            found.add(
                serde_json::from_slice(text)
                    .map_err(|_| CannotSkip::Corrupt("the cache of what files name"))?,
            );
        }
        let header = CacheHeader { digest: sources.digest.clone(), looked_for, found };
        let mut content = serde_json::to_vec(&header).expect("the header is plain data");
        files.iter().for_each(|(_, line)| content.extend(b"\n".iter().chain(line)));
        cache.write(content);
        Ok(header.found)
    }

    fn append_to(&self, line: &mut Vec<u8>) {
        if *self != Mentions::default() {
            serde_json::to_writer(line, self).expect("mentions are plain data");
        }
    }
}

/// One content is read differently under different names.
fn fingerprint(entry: &FileEntry) -> [u8; FINGERPRINT_BYTES] {
    let hash = entry.hash.expect("every entry of a set is hashed").to_hex();
    std::array::from_fn(|at| {
        if at == 0 { b'0' + SourceKind::of(entry.name(), &entry.status) as u8 } else { hash.as_bytes()[at] }
    })
}
