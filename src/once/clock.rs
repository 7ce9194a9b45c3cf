//! Times as records hold them, and as lines say them.

use std::time::{Duration, SystemTime};

use crate::words::counted;

const UNITS: [(u64, &str); 3] = [(86_400_000, "day"), (3_600_000, "hour"), (60_000, "minute")];
/// The last millisecond of the year 9999, which is as far as RFC 3339 goes.
const LATEST_MS: u64 = 253_402_300_799_999;

/// Since the Unix epoch.
pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
}

pub fn ago(at_ms: u64) -> String {
    let elapsed = now_ms().saturating_sub(at_ms);
    let unit = UNITS.iter().find(|(length, _)| elapsed >= *length);
    unit.map_or("just now".into(), |(length, unit)| format!("{} ago", counted(elapsed / length, unit)))
}

pub fn utc(at_ms: u64) -> String {
    let at = SystemTime::UNIX_EPOCH + Duration::from_millis(at_ms.min(LATEST_MS));
    humantime::format_rfc3339_seconds(at).to_string()
}

/// `40ms`, `3.2s`, `38s`, `4m 10s`, `2h 5m`.
pub fn span(ms: u64) -> String {
    let seconds = ms / 1000;
    match ms {
        0..1000 => format!("{ms}ms"),
        1000..10_000 => format!("{seconds}.{}s", ms % 1000 / 100),
        10_000..60_000 => format!("{seconds}s"),
        60_000..3_600_000 => format!("{}m {}s", seconds / 60, seconds % 60),
        _ => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_a_person_would_say_them() {
        assert_eq!(
            [40, 3270, 38_900, 250_000, 7_500_000].map(span),
            ["40ms", "3.2s", "38s", "4m 10s", "2h 5m"]
        );
        assert_eq!(ago(now_ms() - 150_000), "2 minutes ago");
        assert_eq!(ago(u64::MAX), "just now");
        assert_eq!(utc(u64::MAX), "9999-12-31T23:59:59Z");
    }
}
