//! Minitest, also under Rails and minitest-reporters.

use super::prelude::*;

const MARKS: Marks = Marks { failed: "FE", skipped: "S", other: "" };

const FIGURES: &[(&str, Figure)] = &[
    ("# runs", Figure::Total),
    ("# tests", Figure::Total),
    ("# failures", Figure::Failed),
    ("# errors", Figure::Failed),
    ("# skips", Figure::Skipped),
];

const ROWS: &[Row] = &[
    ("Run options: *--seed*", Means::Banner),
    ("Started with run options *--seed*", Means::Banner),
    ("* Running tests with run options *--seed*:", Means::Banner),
    (MARKS_CUE, Means::Marks(&MARKS)),
    ("Finished *", Means::Epilogue),
    ("Fabulous *", Means::Epilogue),
    ("# runs, # assertions, # failures, # errors, # skips*", Means::Summary(FIGURES)),
    ("# tests, # assertions, # failures, # errors, # skips*", Means::Summary(FIGURES)),
];

pub const RUNNER: Runner = Runner { aliases: &["rails"], ..Runner::table("minitest", ROWS) };
