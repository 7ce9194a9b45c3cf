//! Results as text for people and for other programs. Nothing here prints.

pub mod palette;
pub mod text;
