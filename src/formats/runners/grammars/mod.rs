//! A file for each runner's output, and the list of them.

mod ava;
mod bats;
mod bun_test;
mod cargo_test;
mod catch2;
mod ctest;
mod cucumber;
mod cypress;
mod deno_test;
mod didrun;
mod doctest;
mod dotnet_test;
mod exunit;
mod go_json;
mod go_test;
mod googletest;
mod jasmine;
mod jest;
mod karma;
mod maven_surefire;
mod meson;
mod minitest;
mod mocha;
mod nextest;
mod node_tap;
mod node_test;
mod phpunit;
mod playwright;
mod prelude;
mod prove;
mod pytest;
mod qunit;
mod redrawn;
mod rspec;
mod swift_testing;
mod tap;
mod tap_spec;
#[cfg(test)]
mod tests;
mod unittest;
mod unity;
mod uvu;
mod vitest;
mod xctest;

pub use self::tap::TAP;
use super::grammar::Runner;

pub const RUNNERS: &[Runner] = &[
    ava::RUNNER,
    bats::RUNNER,
    bun_test::RUNNER,
    cargo_test::RUNNER,
    catch2::RUNNER,
    ctest::RUNNER,
    cucumber::RUNNER,
    cypress::RUNNER,
    deno_test::RUNNER,
    didrun::RUNNER,
    doctest::RUNNER,
    dotnet_test::RUNNER,
    exunit::RUNNER,
    go_json::RUNNER,
    go_test::RUNNER,
    googletest::RUNNER,
    jasmine::RUNNER,
    jest::RUNNER,
    karma::RUNNER,
    maven_surefire::RUNNER,
    meson::RUNNER,
    minitest::RUNNER,
    mocha::RUNNER,
    nextest::RUNNER,
    node_tap::RUNNER,
    node_test::RUNNER,
    phpunit::RUNNER,
    playwright::RUNNER,
    prove::RUNNER,
    pytest::RUNNER,
    qunit::RUNNER,
    rspec::RUNNER,
    swift_testing::RUNNER,
    tap::RUNNER,
    tap::TAPE,
    tap_spec::RUNNER,
    unittest::RUNNER,
    unity::RUNNER,
    uvu::RUNNER,
    vitest::RUNNER,
    xctest::RUNNER,
];
