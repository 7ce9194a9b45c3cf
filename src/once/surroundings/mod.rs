//! What a pass depends on beyond the repository's sources. It is a readable record first and a hash second,
//! so that a miss can be named. It stays in this clone: a shared store sees only the hash of a whole key.

mod contents;
mod dependencies;
mod git_state;
mod locate;
mod machine;
mod mention_cache;
mod mentions;
mod platform;
mod runtimes;
mod tools;
pub mod variables;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::contents::ToolIdentity;
pub use self::dependencies::outside_dependencies;
pub use self::git_state::{git_questions, subject_of};
pub use self::machine::Machine;
pub use self::mentions::{Mentions, command_words};
pub use self::platform::platform;
pub use self::tools::{FoundTools, Toolbox};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Surroundings {
    pub platform: String,
    pub tools: BTreeMap<String, ToolIdentity>,
    /// Hashes of the values of those that are set.
    pub variables: BTreeMap<String, String>,
    /// Digests of the ignored files, the installed ones, and those that the command names, in that order.
    pub files: [String; 3],
    /// Digests of the directories of packages outside the repository, in the order that they are searched.
    pub packages: Vec<String>,
}

impl Surroundings {
    /// How many things differ, with each set of files as one.
    pub fn distance_to(&self, other: &Surroundings) -> usize {
        let Surroundings { platform, tools, variables, files, packages } = other;
        let same = [self.platform == *platform, self.files == *files, self.packages == *packages];
        let by_name = differing(&self.tools, tools).count() + differing(&self.variables, variables).count();
        by_name + same.iter().filter(|is_same| !**is_same).count()
    }
}

pub fn differing<'m, V: PartialEq>(
    old: &'m BTreeMap<String, V>,
    new: &'m BTreeMap<String, V>,
) -> impl Iterator<Item = &'m String> {
    old.keys().merge(new.keys()).dedup().filter(|name| old.get(*name) != new.get(*name))
}
