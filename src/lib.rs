//! The core of didrun. docs/architecture.md describes the layers; each imports only from those above it.

pub mod atomic_file;
pub mod blocking;
pub mod error;
pub mod file_status;
pub mod os_text;
pub mod outcome;
pub mod parts;
pub mod paths;
pub mod signal;
pub mod spec;
mod spill;
mod wildcard;
pub mod words;

mod scripts;

pub mod pattern;

pub mod stream;

pub mod formats;

pub mod trace;

pub mod process;

pub mod evidence;

pub mod verdict;

pub mod run;

pub mod once;

pub mod each;

pub mod render;

pub mod api;

pub mod cli;

#[cfg(test)]
mod testing;
