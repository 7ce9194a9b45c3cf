//! A number in the output, or the number of matches, held to a floor.

use super::probe::{Finding, Probe};
use super::searching::{self, SearchResult};
use super::setting::Setting;
use crate::error::Error;
use crate::pattern::Goal;
use crate::spec::{CountBy, PatternSource, Place};
use crate::words::{counted, quoted_excerpt};

pub fn probe(
    pattern: PatternSource,
    place: Place,
    min: u64,
    by: CountBy,
    setting: &Setting,
) -> Result<Box<dyn Probe>, Error> {
    let goal = if by == CountBy::Matches { Goal::EveryMatch } else { Goal::EveryCount };
    searching::probe((pattern, place), goal, setting, move |seen| judge(&seen, min, by))
}

fn judge(seen: &SearchResult, min: u64, by: CountBy) -> Finding {
    let found = &seen.found;
    let matches = counted(found.matches, "match");
    let (reading, which) = match by {
        CountBy::Max => (found.largest.as_ref(), "largest"),
        CountBy::Sum => (found.largest.as_ref(), "sum"),
        // A match with no number cannot be shown to reach the floor.
        CountBy::Min => (found.smallest.as_ref().filter(|_| found.unreadable.is_none()), "smallest"),
        CountBy::Matches => {
            let detail = if found.matches == 0 { seen.miss("") } else { format!("{matches} (needed {min})") };
            return Finding {
                count: Some(found.matches as f64),
                ..Finding::new(found.matches >= min, detail)
            };
        }
    };
    let Some(reading) = reading else {
        let detail = found.unreadable.as_deref().map(no_number);
        return Finding::new(false, detail.unwrap_or_else(|| seen.miss(", so no count was reported at all")));
    };
    let count = if by == CountBy::Sum { found.sum } else { reading.value };
    let source =
        if found.matches == 1 { format!("from {matches}") } else { format!("the {which} of {matches}") };
    let finding = if count >= min as f64 {
        Finding::new(true, format!("{count} (needed {min}), {source}"))
    } else {
        let excerpt = quoted_excerpt(&reading.excerpt);
        Finding::new(false, format!("reported {count}, which is below {min} — {excerpt}, {source}"))
    };
    Finding { count: Some(count), ..finding }
}

pub fn no_number(matched: &str) -> String {
    format!("matched {} but no number could be read from it", quoted_excerpt(matched))
}
