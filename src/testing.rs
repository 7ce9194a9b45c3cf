//! Shared by the unit tests.

use proptest::test_runner::{Config, RngSeed};

/// Property tests give the same cases on every machine.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() }
}
