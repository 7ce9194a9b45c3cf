//! A file for each runner's output, and the list of them.

mod ava;
mod bats;
mod bun_test;
mod cargo_test;
mod ctest;
mod deno_test;
mod didrun;
mod dotnet_test;
mod go_json;
mod go_test;
mod googletest;
mod jasmine;
mod jest;
mod maven_surefire;
mod minitest;
mod mocha;
mod nextest;
mod node_test;
mod phpunit;
mod playwright;
mod prelude;
mod prove;
mod pytest;
mod rspec;
mod tap;
mod unittest;
mod vitest;

pub use self::tap::TAP;
use super::grammar::Runner;

pub const RUNNERS: &[Runner] = &[
    ava::RUNNER,
    bats::RUNNER,
    bun_test::RUNNER,
    cargo_test::RUNNER,
    ctest::RUNNER,
    deno_test::RUNNER,
    didrun::RUNNER,
    dotnet_test::RUNNER,
    go_json::RUNNER,
    go_test::RUNNER,
    googletest::RUNNER,
    jasmine::RUNNER,
    jest::RUNNER,
    maven_surefire::RUNNER,
    minitest::RUNNER,
    mocha::RUNNER,
    nextest::RUNNER,
    node_test::RUNNER,
    phpunit::RUNNER,
    playwright::RUNNER,
    prove::RUNNER,
    pytest::RUNNER,
    rspec::RUNNER,
    tap::RUNNER,
    tap::TAPE,
    unittest::RUNNER,
    vitest::RUNNER,
];
