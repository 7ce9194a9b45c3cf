//! A number in the output, held to a floor.

use super::{Finding, Seen};
use crate::error::Error;
use crate::spec::{CountBy, PatternSource, Place};
use crate::words::{counted, quoted_excerpt};

pub fn judge(
    pattern: &PatternSource,
    place: Place,
    min: u64,
    by: CountBy,
    seen: Seen,
) -> Result<Finding, Error> {
    let found = seen.found_in(place).unless_given_up(pattern)?;
    let (reading, which) = match by {
        CountBy::Max => (found.largest, "largest"),
        CountBy::Sum => (found.largest, "sum"),
        // A match with no number cannot be shown to reach the floor.
        CountBy::Min => (found.smallest.filter(|_| found.unreadable.is_none()), "smallest"),
    };
    let Some(reading) = reading else {
        let detail = match found.unreadable {
            Some(text) => format!("matched {} but no number could be read from it", quoted_excerpt(&text)),
            None => format!(
                "nothing in {place} matched {pattern}, so no count was reported at all{}",
                seen.hint(place)
            ),
        };
        return Ok(Finding::new(false, detail));
    };
    let count = if by == CountBy::Sum { found.sum } else { reading.value };
    let matches = counted(found.matches, "match");
    let source =
        if found.matches == 1 { format!("from {matches}") } else { format!("the {which} of {matches}") };
    let finding = if count >= min as f64 {
        Finding::new(true, format!("{count} (needed {min}), {source}"))
    } else {
        let excerpt = quoted_excerpt(&reading.excerpt);
        Finding::new(false, format!("reported {count}, which is below {min} — {excerpt}, {source}"))
    };
    Ok(Finding { count: Some(count), ..finding })
}
