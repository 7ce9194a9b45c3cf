//! One result, as a team shares it. It holds numbers and hashes: no output, argument or variable.

use serde::{Deserialize, Serialize};

use super::envelope::{open_envelope, to_envelope};
use crate::once::CannotSkip;
use crate::outcome::{State, Tests};
use crate::verdict::Verdict;

pub const MAX_RECORD_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub key: String,
    pub summary: RunSummary,
    /// By the clock of the machine that ran it.
    pub finished_at_ms: u64,
    /// This key has both passed and failed.
    pub flaky: bool,
    /// The digest of the files that the run left under its output paths.
    pub outputs: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub state: State,
    pub duration_ms: u64,
    pub tests: Option<Tests>,
    /// The tests executed, or else the counted evidence.
    pub count: Option<f64>,
    /// For each check of the run, whether it was weak.
    pub weak: Vec<bool>,
}

impl RunSummary {
    pub fn of(Verdict { outcome, count, .. }: &Verdict) -> RunSummary {
        RunSummary {
            state: outcome.state,
            duration_ms: outcome.duration_ms,
            tests: outcome.tests.clone(),
            count: *count,
            weak: outcome.checks.iter().map(|check| check.weak).collect(),
        }
    }

    pub fn is_pass(&self) -> bool {
        self.state == State::RanAndPassed
    }
}

impl Record {
    pub fn file_name(key: &str) -> String {
        format!("{key}.json")
    }

    /// A server that answers every request alike must not vouch for every key.
    pub fn open_envelope(bytes: &[u8], key: &str, what: &'static str) -> Result<Record, CannotSkip> {
        open_envelope::<Record>(bytes, what).and_then(|record| record.require_key(key, what).map(|()| record))
    }

    pub fn require_key(&self, key: &str, what: &'static str) -> Result<(), CannotSkip> {
        if self.key == key { Ok(()) } else { Err(CannotSkip::Corrupt(what)) }
    }

    pub fn is_pass(&self) -> bool {
        self.summary.is_pass()
    }

    pub fn fingerprint(&self) -> String {
        blake3::hash(&to_envelope(self)).to_string()
    }
}

#[cfg(test)]
impl Record {
    pub fn sample(state: State, finished_at_ms: u64) -> Record {
        let tests = Some(Tests { runner: "vitest".into(), passed: 412, failed: 0, skipped: 3 });
        let summary = RunSummary { state, duration_ms: 38_000, tests, count: Some(412.0), weak: vec![false] };
        Record { key: "key".into(), summary, finished_at_ms, flaky: false, outputs: "outputs".into() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn read(bytes: &[u8]) -> Result<Record, CannotSkip> {
        Record::open_envelope(bytes, "key", "the record")
    }

    #[test]
    fn a_record_is_read_only_under_its_own_key_and_version() {
        let record = Record::sample(State::RanAndPassed, 1);
        let text = String::from_utf8(to_envelope(&record)).unwrap();
        assert_eq!(read(text.as_bytes()).unwrap(), record);
        assert!(matches!(Record::open_envelope(text.as_bytes(), "other", ""), Err(CannotSkip::Corrupt(_))));
        assert!(matches!(
            read(text.replace("\"version\":1", "\"version\":0").as_bytes()),
            Err(CannotSkip::Corrupt(_))
        ));
        assert!(matches!(
            read(br#"{"version":2,"anything":[]}"#),
            Err(CannotSkip::NewerFormat { version: 2, .. })
        ));
        assert!(read(text.replace("ran-and-passed", "ran-and-failed").as_bytes()).is_err());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2048))]

        #[test]
        fn noise_is_never_a_record(bytes in vec(any::<u8>(), 0..200), text in r#"[\[\]{}",:0-9a-z\\]{0,60}"#) {
            prop_assert!(read(&bytes).is_err());
            let after_a_good_start = format!(r#"{{"version":1,"checksum":"","body":{text}}}"#);
            prop_assert!(read(after_a_good_start.as_bytes()).is_err());
        }

        #[test]
        fn damage_never_gives_another_record(at in any::<Index>(), cut in 0..12usize, put in vec(any::<u8>(), 0..3)) {
            let record = Record::sample(State::RanAndFailed, 1);
            let mut bytes = to_envelope(&record);
            let start = at.index(bytes.len());
            bytes.splice(start..(start + cut).min(bytes.len()), put);
            prop_assert!(read(&bytes).ok().is_none_or(|read| read == record));
        }
    }
}
