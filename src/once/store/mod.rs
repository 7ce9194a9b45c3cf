//! Where results go: always this clone, and a shared store if one is named.

mod journal;
mod local;
mod record;
#[cfg(feature = "shared-store")]
mod remote;
#[cfg(feature = "shared-store")]
mod s3;
mod sealed;
mod shared;

pub use journal::JournalEntry;
pub use local::{LocalResult, LocalStore, Sighting};
pub use record::{Record, Summary};
pub use shared::SharedStore;
