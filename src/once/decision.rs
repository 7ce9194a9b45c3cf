//! Which of the results known for a key decides. Pure: it reads and writes nothing.

use super::store::{LocalResult, PassDetails, Record, SharedAnswer};

#[derive(Debug, PartialEq)]
pub enum Decision<'a> {
    Nothing,
    /// With its details, if it ran here.
    Pass(&'a Record, Option<&'a PassDetails>),
    PassWithOtherOutputs(&'a Record),
    Failure(&'a Record),
}

/// `outputs` is the digest of the output files as they are now.
pub fn decide<'a>(
    local: Option<&'a LocalResult>,
    shared: Option<&'a SharedAnswer>,
    outputs: &str,
) -> Decision<'a> {
    let mut standing: Vec<(&Record, Option<&PassDetails>)> = Vec::new();
    standing.extend(
        local
            .filter(|local| !is_superseded(local, shared))
            .map(|local| (&local.record, Some(&local.details))),
    );
    standing.extend(
        shared
            .filter(|shared| !was_seen(shared, local))
            .and_then(|shared| Some((shared.record.as_ref()?, None))),
    );

    // Of two results whose order is unknown, the failure decides.
    if let Some((failure, _)) = standing.iter().find(|(record, _)| !record.is_pass()) {
        return Decision::Failure(failure);
    }
    match standing.iter().find(|(pass, _)| pass.outputs == outputs) {
        Some((pass, details)) => Decision::Pass(pass, *details),
        None => standing.first().map_or(Decision::Nothing, |(pass, _)| Decision::PassWithOtherOutputs(pass)),
    }
}

/// The shared record was already there when the local run began, so it is the older.
fn was_seen(shared: &SharedAnswer, local: Option<&LocalResult>) -> bool {
    local.is_some_and(|local| local.shared_before == Some(shared.sighting()))
}

/// A shared result outranks a local failure only if the same store has changed since and the clocks agree.
/// Clocks alone would let a machine that runs fast hide the failure.
fn is_superseded(local: &LocalResult, shared: Option<&SharedAnswer>) -> bool {
    let (Some(before), Some(shared)) = (&local.shared_before, shared) else { return false };
    !local.record.is_pass()
        && before.store == shared.store
        && *before != shared.sighting()
        && shared.record.as_ref().is_some_and(|record| record.finished_at_ms > local.record.finished_at_ms)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::State::{self, *};

    fn store(name: &str, record: Option<(State, u64)>) -> SharedAnswer {
        SharedAnswer { store: name.into(), record: record.map(|(state, at)| Record::sample(state, at)) }
    }

    fn here(state: State, at: u64, before: Option<&SharedAnswer>) -> LocalResult {
        LocalResult {
            record: Record::sample(state, at),
            details: PassDetails::default(),
            shared_before: before.map(SharedAnswer::sighting),
            machine: Default::default(),
        }
    }

    fn skips(local: &LocalResult, shared: &SharedAnswer) -> bool {
        matches!(decide(Some(local), Some(shared), "outputs"), Decision::Pass(..))
    }

    #[test]
    fn only_a_pass_with_its_outputs_skips() {
        assert_eq!(decide(None, None, "outputs"), Decision::Nothing);
        for state in [DidNotRun, RanAndFailed, RanAndFailedWrongly] {
            assert!(matches!(decide(Some(&here(state, 1, None)), None, "outputs"), Decision::Failure(_)));
            assert!(matches!(
                decide(None, Some(&store("s", Some((state, 1)))), "outputs"),
                Decision::Failure(_)
            ));
        }
        let pass = here(RanAndPassed, 1, None);
        assert!(matches!(decide(Some(&pass), None, "outputs"), Decision::Pass(_, Some(_))));
        assert!(matches!(decide(Some(&pass), None, "edited"), Decision::PassWithOtherOutputs(_)));
        assert!(skips(&pass, &store("s", None)));
    }

    #[test]
    fn a_fast_clock_cannot_hide_a_local_failure() {
        let from_the_future = store("s", Some((RanAndPassed, 999)));
        assert!(!skips(&here(RanAndFailed, 5, Some(&from_the_future)), &from_the_future));
        assert!(!skips(&here(RanAndFailed, 5, None), &from_the_future));
        assert!(!skips(&here(RanAndFailed, 5, Some(&store("other", None))), &from_the_future));
    }

    #[test]
    fn a_slow_clock_cannot_hide_a_shared_failure() {
        let from_the_past = store("s", Some((RanAndFailed, 1)));
        assert!(!skips(&here(RanAndPassed, 5, Some(&store("s", None))), &from_the_past));
        assert!(!skips(&here(RanAndPassed, 5, None), &from_the_past));
    }

    #[test]
    fn a_pass_that_came_after_a_failure_decides() {
        let failed = here(RanAndFailed, 5, Some(&store("s", None)));
        assert!(skips(&failed, &store("s", Some((RanAndPassed, 6)))));
        assert!(!skips(&failed, &store("s", Some((RanAndPassed, 5)))));
        assert!(!skips(&failed, &store("s", None)));

        let shared_failure = store("s", Some((RanAndFailed, 999)));
        assert!(skips(&here(RanAndPassed, 5, Some(&shared_failure)), &shared_failure));
    }
}
