//! Keys made of what a traced run touched.
//!
//! A footprint only says what to look at. The key is the hash of what is there now, so a footprint can be
//! shared without any file's hash, and a wrong one finds no pass.

mod footprint;
mod hashes;
mod marks;
mod reading;

pub use self::footprint::{Footprint, Unusable};
pub use self::hashes::KnownHashes;
pub use self::marks::Landmarks;
pub use self::reading::MarkReader;
