//! Lines with which a task runner says what comes next: npm, Yarn, turbo, nx, lerna, tox and nox.

use crate::formats::scan::{fits, split_first, starred};

/// A longer text loses its end.
const MAX_TEXT_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum HeadingKind {
    /// A task's output follows, up to the next one.
    Task,
    SkippedTask,
    /// `> TEXT`: a package's script if a command follows, or else perhaps a task of lerna's or Yarn 1's.
    Script,
    /// `::group::TEXT`, which is a task of turbo's if a status follows.
    Group,
    /// What the latest task or script runs.
    Command,
    /// The task runner's own word on the task, which shows that there is one.
    Status {
        hides_output: bool,
    },
    End,
    /// The name of a runner's next run.
    Part {
        runner: usize,
    },
}

pub struct Heading {
    pub line: u64,
    pub kind: HeadingKind,
    pub text: String,
    /// The task's output comes out of a cache.
    pub is_replayed: bool,
}

impl Heading {
    pub fn new(kind: HeadingKind, text: &str) -> Self {
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim_ascii().into();
        Self { line: 0, kind, text, is_replayed: false }
    }

    /// A quick test, which every line that [`Heading::of_line`] takes passes.
    #[inline]
    pub fn may_be(line: &str) -> bool {
        matches!(
            line.as_bytes().first_chunk(),
            Some([b'>' | b'$', b' ', _] | b"::g" | b"::e" | b"nox" | b"npm" | b"cac" | b"yar")
        )
    }

    pub fn of_line(line: &str, continues_script: bool) -> Option<Self> {
        let line = line.trim_ascii_end();
        if let Some(group) = line.strip_prefix("::group::") {
            let nx_task = split_first(group, "> ").and_then(|(_, quoted)| of_quoted(quoted));
            return nx_task.map(Self::into_task).or_else(|| Some(Self::new(HeadingKind::Group, group)));
        }
        // npm 12 has the second form, and prints it on stderr.
        if let Some(quoted) = line.strip_prefix("> ").or_else(|| line.strip_prefix("npm notice run ")) {
            let command = || Self::new(HeadingKind::Command, quoted);
            return if continues_script && script_name(quoted).is_none() {
                Some(command())
            } else {
                of_quoted(quoted.trim_ascii_start())
            };
        }
        if let Some(text) = line.strip_prefix("nox > ") {
            return Some(match text.strip_prefix("Running session ") {
                Some(session) => Self::new(HeadingKind::Task, session),
                None if text.starts_with("Session ") => match starred(text, "Session * skipped*") {
                    Some(session) => Self::new(HeadingKind::SkippedTask, session),
                    None => Self::new(HeadingKind::End, ""),
                },
                None => Self::new(HeadingKind::Command, text),
            });
        }
        if let Some(command) = line.strip_prefix("$ ") {
            return Some(Self::new(HeadingKind::Command, command));
        }
        if line == "::endgroup::" {
            return Some(Self::new(HeadingKind::End, ""));
        }
        let is_replayed = line.starts_with("cache hit") && line.contains("ing logs");
        let is_run = fits(line, "yarn run v#.*")
            || fits(line, "cache miss, executing *")
            || fits(line, "cache bypass, force executing *");
        let kind = HeadingKind::Status { hides_output: line.contains("suppressing logs") };
        (is_replayed || is_run).then(|| Self { is_replayed, ..Self::new(kind, "") })
    }

    /// What pnpm, bun and Yarn say under a task's label.
    #[inline]
    pub fn of_status(label: &str, line: &str) -> Option<Self> {
        let is_status = line == "Done" && label.contains(' ')
            || line.starts_with("Exited with code ")
            || line == "Process started";
        is_status.then(|| Self::new(HeadingKind::Status { hides_output: false }, ""))
    }

    /// tox labels only its own lines, and an environment's output follows them.
    #[inline]
    pub fn of_tox(label: &str, line: &str) -> Option<[Self; 2]> {
        let (kind, command) = match line.as_bytes().first_chunk()? {
            b"comm" if fits(line, "commands*[#]> *") || fits(line, "commands[#] | *") => {
                (HeadingKind::Task, split_first(line, "]")?.1)
            }
            b"skip" if line.starts_with("skipped because ") => (HeadingKind::SkippedTask, ""),
            b"SKIP" if fits(line, "SKIP * in *") => (HeadingKind::SkippedTask, ""),
            _ => return None,
        };
        let environment = label.trim_end_matches(':').trim_end_matches(" run-test");
        Some([Self::new(kind, environment), Self::new(HeadingKind::Command, command)])
    }

    fn into_task(self) -> Self {
        Self { kind: HeadingKind::Task, ..self }
    }
}

/// The `test` of npm's `@shop/web@1.0.0 test`.
pub fn script_name(heading: &str) -> Option<&str> {
    let (package, script) = split_first(heading, " ")?;
    let version = package.rsplit_once('@')?.1;
    (version.starts_with(|first: char| first.is_ascii_digit()) && !script.contains(' ')).then_some(script)
}

/// Whether a command line seems to start the runner of that name.
pub fn starts_runner(command: &str, runner: &str) -> bool {
    let program = runner.split('-').next().unwrap_or(runner);
    command.split([' ', '/', '\\']).any(|word| word == program)
}

fn of_quoted(quoted: &str) -> Option<Heading> {
    let (text, status) = split_first(quoted, "  [").unwrap_or((quoted, ""));
    let is_replayed = status.contains("cache");
    match text.strip_prefix("nx run ").filter(|task| task.contains(':')) {
        Some(task) => {
            let task = task.split(' ').next().unwrap_or(task);
            Some(Heading { is_replayed, ..Heading::new(HeadingKind::Task, task) })
        }
        None if text.split(' ').next()?.contains('@') || !text.contains(' ') => {
            Some(Heading { is_replayed, ..Heading::new(HeadingKind::Script, text) })
        }
        None => None,
    }
}
