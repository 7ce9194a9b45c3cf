//! The core of didrun. docs/architecture.md describes the layers; each imports only from those above it.

pub mod stream;

pub mod formats;

#[cfg(test)]
mod testing;
