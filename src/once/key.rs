//! The key: a readable record first and a hash second, so that a miss can be explained.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::job::KeyInputs;
use super::surroundings::Surroundings;

/// Changes whenever a key's parts or their meaning do.
const HASH_CONTEXT: &str = "didrun once key, format 2";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub repository: Option<String>,
    #[serde(rename = "terms")]
    pub inputs: KeyInputs,
    /// Hashes of the values of those that the user listed. An unset variable is not an empty one.
    pub variables: BTreeMap<String, Option<String>>,
    /// Hashes of what the commands of `didrun.yaml` print, and git of its index where that counts.
    #[serde(default)]
    pub commands: BTreeMap<String, String>,
    /// The digest of the sources.
    pub files: String,
    /// Present if the digests are of what a run touched. It is the hash of the paths that the evidence's globs
    /// name, which didrun lists and the command may not.
    #[serde(default)]
    pub traced: Option<String>,
    /// Absent from a portable key, and from one that an older didrun stored.
    #[serde(default)]
    pub surroundings: Option<Surroundings>,
}

impl Key {
    pub fn portable(&self) -> Key {
        Key { surroundings: None, ..self.clone() }
    }

    pub fn hash(&self) -> String {
        let text = serde_json::to_vec(self).expect("a key is plain data");
        blake3::Hasher::new_derive_key(HASH_CONTEXT).update(&text).finalize().to_string()
    }
}
