//! The key: a readable record first and a hash second, so that a miss can be explained.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Environment;
use super::job::{Job, Terms};

/// Changes whenever a key's parts or their meaning do.
const HASH_CONTEXT: &str = "didrun once key, format 1";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub repository: Option<String>,
    pub terms: Terms,
    /// Hashes of the values. An unset variable is not an empty one.
    pub variables: BTreeMap<String, Option<String>>,
    /// The digest of the files.
    pub files: String,
}

impl Key {
    pub fn new(job: &Job, repository: Option<String>, files: &str, environment: &Environment) -> Key {
        let hashed = |name: &String| {
            (
                name.clone(),
                environment.var(name).map(|value| blake3::hash(value.as_encoded_bytes()).to_string()),
            )
        };
        Key {
            repository,
            terms: job.terms.clone(),
            variables: job.key_env.iter().map(hashed).collect(),
            files: files.into(),
        }
    }

    pub fn hash(&self) -> String {
        let text = serde_json::to_vec(self).expect("a key is plain data");
        blake3::Hasher::new_derive_key(HASH_CONTEXT).update(&text).finalize().to_string()
    }
}
