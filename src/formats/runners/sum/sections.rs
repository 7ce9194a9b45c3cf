//! Puts runs down to the headings above them, or to those that came in the same order on the other stream.

use std::collections::BTreeSet;

use super::real_runs::PlacedRun;
use crate::formats::runners::heading::{Heading, HeadingKind, script_name, starts_runner};
use crate::stream::Stream;

/// The output of one task, which has a heading instead of a label.
pub struct Section {
    pub name: String,
    pub is_replayed: bool,
    pub hides_output: bool,
    pub is_skipped: bool,
    stream: Stream,
    lines: std::ops::Range<u64>,
    commands: Vec<String>,
    is_script: bool,
    /// As npm gives it. npm 12 prints no line twice, so there may be no command with it.
    script_name: Option<String>,
}

pub fn sections(headings: &[Vec<Heading>; 2]) -> Vec<Section> {
    let of_both = |scripts| -> Vec<_> {
        Stream::BOTH
            .into_iter()
            .flat_map(|stream| of_stream(stream, &headings[stream as usize], scripts))
            .collect()
    };
    let tasks = of_both(false);
    if tasks.iter().any(|task| !task.name.is_empty()) {
        return tasks;
    }
    let mut scripts = of_both(true);
    let starts_the_others =
        |command: &String| ["workspace", " -w", " -r "].iter().any(|flag| command.contains(flag));
    scripts.retain(|script| !script.is_script || !script.commands.iter().any(starts_the_others));
    // The scripts of a single package are no workspace, and `npm test` must name parts as the runner alone does.
    let mut names = scripts.iter().map(|script| &script.name).filter(|name| !name.is_empty());
    let is_workspace = names.next().is_some_and(|first| names.any(|name| name != first));
    if is_workspace { scripts } else { tasks }
}

fn of_stream(stream: Stream, headings: &[Heading], with_scripts: bool) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    // Groups inside a task's own, as bun makes one for each file.
    let mut inner_groups = 0_u64;
    for (at, Heading { line, kind, text, is_replayed }) in headings.iter().enumerate() {
        let next = headings.get(at + 1).filter(|next| next.line == line + 1).map(|next| next.kind);
        let open = sections.last_mut().filter(|section| section.lines.end == u64::MAX);
        let name = match (*kind, next, open) {
            (HeadingKind::Script, Some(HeadingKind::Command), _) if with_scripts => package_of(text),
            (HeadingKind::Script, ..) if with_scripts && script_name(text).is_some() => package_of(text),
            (HeadingKind::Script, Some(HeadingKind::Command), _) => continue,
            (HeadingKind::Script, ..) if text.contains(':') && !text.contains(' ') => text,
            (HeadingKind::Task | HeadingKind::SkippedTask, ..)
            | (HeadingKind::Group | HeadingKind::Script, Some(HeadingKind::Status { .. }), _) => text,
            (HeadingKind::Status { hides_output }, _, Some(open)) if open.lines.start + 1 == *line => {
                (open.is_replayed, open.hides_output) = (*is_replayed, hides_output);
                continue;
            }
            (HeadingKind::Status { .. }, ..) if *is_replayed => "",
            (HeadingKind::Command, _, Some(open)) => {
                open.commands.push(text.clone());
                continue;
            }
            (HeadingKind::Group, ..) => {
                inner_groups += 1;
                continue;
            }
            (HeadingKind::End, ..) if inner_groups > 0 => {
                inner_groups -= 1;
                continue;
            }
            (HeadingKind::End, _, Some(open)) => {
                open.lines.end = *line;
                continue;
            }
            _ => continue,
        };
        if let Some(before) = sections.last_mut() {
            before.lines.end = before.lines.end.min(*line);
        }
        inner_groups = 0;
        let is_skipped = *kind == HeadingKind::SkippedTask;
        sections.push(Section {
            name: name.into(),
            is_replayed: *is_replayed,
            hides_output: *kind == HeadingKind::Status { hides_output: true },
            is_skipped,
            stream,
            lines: *line..if is_skipped { *line } else { u64::MAX },
            commands: Vec::new(),
            is_script: *kind == HeadingKind::Script,
            script_name: script_name(text).map(String::from),
        });
    }
    sections
}

/// From `@shop/web@1.0.0 test`. npm names no package that has no version.
fn package_of(script: &str) -> &str {
    script.split(' ').next().and_then(|word| word.rsplit_once('@')).map_or("", |(name, _)| name)
}

/// For each run, the index of its section.
pub fn place(runs: &[PlacedRun], sections: &[Section]) -> Vec<Option<usize>> {
    let above = |each: &PlacedRun| {
        let key = (each.stream as usize, each.run.position());
        let at = sections.partition_point(|section| (section.stream as usize, section.lines.start) <= key);
        let is_around = |section: &Section| section.stream == each.stream && section.lines.contains(&key.1);
        at.checked_sub(1).filter(|&at| is_around(&sections[at]))
    };
    let mut places: Vec<_> = runs.iter().map(above).collect();
    let Some(headed) = sections.first().map(|section| section.stream) else { return places };
    let mut pair = |runner: Option<&str>, slots_in: &dyn Fn(&Section, bool) -> usize| {
        let mut has_run = vec![false; sections.len()];
        places.iter().flatten().for_each(|&at| has_run[at] = true);
        let slots = sections.iter().enumerate().filter(|(_, section)| section.stream == headed);
        let slots: Vec<_> =
            slots.flat_map(|(at, section)| vec![at; slots_in(section, has_run[at])]).collect();
        let is_loose =
            |each: &PlacedRun| each.stream != headed && runner.is_none_or(|name| each.run.name == name);
        let loose: Vec<_> =
            (0..runs.len()).filter(|&at| places[at].is_none() && is_loose(&runs[at])).collect();
        if loose.len() == slots.len() && loose.iter().all(|&at| runs[at].run.count == 1) {
            loose.into_iter().zip(slots).for_each(|(run, section)| places[run] = Some(section));
        }
    };
    let mut names: Vec<_> = runs.iter().map(|each| each.run.name).collect();
    names.sort_unstable();
    names.dedup();
    for name in names {
        let starts_it = |command: &&String| starts_runner(command, name);
        let starts = |section: &Section| section.commands.iter().filter(starts_it).count();
        let starters = sections.iter().filter(|section| starts(section) > 0);
        let starting_scripts =
            BTreeSet::from_iter(starters.filter_map(|section| section.script_name.as_ref()));
        let may_repeat_one = |section: &Section| {
            section.commands.is_empty()
                && section.script_name.as_ref().is_some_and(|it| starting_scripts.contains(it))
        };
        pair(Some(name), &|section, _| starts(section) + usize::from(may_repeat_one(section)));
    }
    pair(None, &|section, has_run| usize::from(!has_run && !section.lines.is_empty()));
    places
}

/// For each run, the part that was announced for it.
pub fn announced_parts<'a>(runs: &[PlacedRun], headings: &'a [Vec<Heading>; 2]) -> Vec<Option<&'a str>> {
    let mut parts = vec![None; runs.len()];
    for stream in Stream::BOTH {
        let runner_of = |heading: &'a Heading| match heading.kind {
            HeadingKind::Part { runner } => Some((runner, heading)),
            _ => None,
        };
        let mut announced: Vec<_> = headings[stream as usize].iter().filter_map(runner_of).collect();
        announced.sort_by_key(|(runner, _)| *runner);
        for names in announced.chunk_by(|one, next| one.0 == next.0) {
            let own = (0..runs.len()).filter(|&at| runs[at].run.runner == names[0].0);
            let (below, across): (Vec<_>, Vec<_>) = own.partition(|&at| runs[at].stream == stream);
            for &at in below.iter().filter(|&&at| runs[at].run.count == 1) {
                let above = names.partition_point(|(_, heading)| heading.line <= runs[at].run.position());
                parts[at] = above.checked_sub(1).map(|above| &*names[above].1.text);
            }
            // One announcement may cover two runs that name their own parts, as with doc-tests.
            let mut surplus = across.len().saturating_sub(names.len());
            let mut across = across;
            across.dedup_by(|next, before| {
                let is_extra =
                    surplus > 0 && [*next, *before].iter().all(|&at| !runs[at].run.parts.is_empty());
                surplus -= usize::from(is_extra);
                is_extra
            });
            if below.is_empty()
                && across.len() == names.len()
                && across.iter().all(|&at| runs[at].run.count == 1)
            {
                across.into_iter().zip(names).for_each(|(at, (_, heading))| parts[at] = Some(&*heading.text));
            }
        }
    }
    parts
}
