//! Results as text for people and for other programs. Nothing here prints.

pub mod github;
pub mod history;
pub mod history_page;
pub mod junit;
pub mod once;
pub mod palette;
pub mod session;
pub mod text;
