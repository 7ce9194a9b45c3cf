//! Puts a run's result into the local store, if it belongs to the code that the run began with.

use super::clock;
use super::decision::SharedAnswer;
use super::job::Job;
use super::store::{JournalEntry, LocalResult, Record, Summary};
use super::subject::{Code, Subject};
use super::tree::{Parents, Snapshot};
use crate::outcome::Check;
use crate::words::listed;

/// What became of a run's result.
#[derive(Default)]
pub struct Recording {
    pub recorded: bool,
    pub flaky: bool,
    pub warning: Option<String>,
}

/// Gives no record for a result that belongs to no one version of the code.
pub fn record_here(
    subject: &Subject,
    code: &Code,
    parents: &Parents,
    shared: Option<&SharedAnswer>,
    summary: &Summary,
    checks: Vec<Check>,
) -> (Option<Record>, Recording) {
    let not_recorded = |why: String| Some(format!("not recorded: {why}"));
    let after = match undisturbed(subject, code, parents) {
        Ok(after) => after,
        Err(why) => return (None, Recording { warning: not_recorded(why), ..Recording::default() }),
    };
    let local = subject.local.result(&code.key_hash).ok().flatten().map(|result| result.record);
    let mut earlier = local.iter().chain(shared.and_then(|shared| shared.record.as_ref()));
    let flaky = earlier.any(|earlier| earlier.flaky || earlier.is_pass() != summary.is_pass());
    let record = Record {
        key: code.key_hash.clone(),
        summary: summary.clone(),
        finished_at_ms: clock::now_ms(),
        flaky,
        outputs: after.outputs.digest.clone(),
    };
    let result = LocalResult { record, checks, shared_before: shared.map(SharedAnswer::sighting) };
    let problem = subject.local.put_result(&result).err();
    if summary.is_pass() {
        subject.local.note_pass(&subject.job, &code.key, &after);
    }
    let recorded = problem.is_none();
    let warning = problem.and_then(|doubt| not_recorded(doubt.to_string()));
    (Some(result.record), Recording { recorded, flaky, warning })
}

fn undisturbed(subject: &Subject, code: &Code, parents: &Parents) -> Result<Snapshot, String> {
    match subject.look_again(code, parents).map_err(|doubt| doubt.to_string())? {
        (after, paths) if paths.is_empty() => Ok(after),
        (_, paths) => Err(format!(
            "files changed while it ran ({}). If it writes them, list them in .gitignore",
            listed(paths)
        )),
    }
}

pub fn journal_entry(job: &Job, summary: &Summary, record: Option<&Record>) -> JournalEntry {
    JournalEntry {
        name: job.terms.name.clone(),
        directory: job.terms.directory.clone(),
        at_ms: clock::now_ms(),
        key: record.map(|record| record.key.clone()),
        state: summary.state,
        skipped: false,
        interrupted: false,
        flaky: record.is_some_and(|record| record.flaky),
        duration_ms: summary.duration_ms,
        count: summary.count,
    }
}
