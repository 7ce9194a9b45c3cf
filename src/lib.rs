//! The core of didrun. docs/architecture.md describes the layers; each imports only from those above it.

pub mod error;
pub mod os_text;
pub mod outcome;
pub mod spec;
pub mod words;

pub mod pattern;

pub mod stream;

pub mod formats;

#[cfg(test)]
mod testing;
