//! Where results go: always this clone, and a shared store if one is named.

mod envelope;
mod journal;
mod local;
mod record;
#[cfg(feature = "shared-store")]
mod remote;
#[cfg(feature = "shared-store")]
mod s3;
#[cfg(feature = "shared-store")]
mod settings;
mod shared;
#[cfg(feature = "shared-store")]
mod signature;

pub use journal::JournalEntry;
pub use local::{Habits, LocalResult, LocalStore, PassDetails, PastPass};
pub use record::{Record, RunSummary};
pub use shared::{SharedAnswer, SharedLookup, SharedStore};
