//! doctest, for C++. A test case is a test.

use super::prelude::*;

const COUNTS: &[(&str, Figure)] =
    &[("# passed", Figure::Passed), ("# failed", Figure::Failed), ("# skipped", Figure::Skipped)];

const ROWS: &[Row] = &[
    ("[doctest] doctest version is *", Means::Banner),
    ("[doctest] test cases:_# | *", Means::Summary(COUNTS)),
    ("[doctest] Status: FAILURE!", Means::Failure),
];

pub const RUNNER: Runner = Runner::table("doctest", ROWS);
