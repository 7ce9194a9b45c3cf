//! Dates a report, erring late, so that a fresh one is never taken for an earlier run's.

use std::time::{Duration, SystemTime};

use crate::formats::scan::numbers;

/// Seconds are often cut off, not rounded.
const ROUNDING: Duration = Duration::from_secs(1);
/// More than any local time is behind UTC.
const ANY_ZONE: Duration = Duration::from_secs(24 * 3600);
/// An earlier date, such as 1970 or year 1, stands for a time that was never set.
const YEAR_2001: Duration = Duration::from_secs(978_307_200);

/// The attributes of a suite that Gradle wrote, in their order. Where it names no zone, it means UTC.
pub const GRADLE_SUITE: [&str; 8] =
    ["name", "tests", "skipped", "failures", "errors", "timestamp", "hostname", "time"];

/// The latest moment that an ISO 8601 timestamp can mean. None if it is not one.
pub fn latest_meaning(timestamp: &str, implies_utc: impl FnOnce() -> bool) -> Option<SystemTime> {
    let (clock, rest) = timestamp.split_at_checked("2001-01-01T00:00:00".len())?;
    let clock = humantime::parse_rfc3339_weak(clock).ok()?;
    if clock < SystemTime::UNIX_EPOCH + YEAR_2001 {
        return None;
    }
    let zone = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let moment = match (zone, zone.get(1..).and_then(offset)) {
        ("Z", _) => clock,
        ("", _) if implies_utc() => clock,
        (_, Some(offset)) if zone.starts_with('+') => clock - offset,
        (_, Some(offset)) if zone.starts_with('-') => clock + offset,
        _ => clock + ANY_ZONE,
    };
    Some(moment + ROUNDING)
}

fn offset(text: &str) -> Option<Duration> {
    let [hours, minutes] = numbers(text, "#:#").filter(|_| text.len() == "00:00".len())?;
    Some(Duration::from_secs(hours * 3600 + minutes * 60))
}
