//! What nearly every grammar needs.

pub use crate::formats::CaseStatus::{self, Failed, Passed, Skipped, Todo};
pub use crate::formats::Tally;
pub use crate::formats::runners::grammar::{Figure, Grammar, Line, MARKS_CUE, Means, Row, Runner, TITLE_CUE};
pub use crate::formats::runners::ledger::{Backing, Clue, Conclusion, Ledger, Retraction};
pub use crate::formats::runners::marks::Marks;
pub use crate::formats::scan::{
    Counts, figure, fits, labelled, number, numbers, split_first, split_last, starred,
};
pub use crate::stream::Stream;
