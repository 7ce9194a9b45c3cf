//! One TAP document: its subtests folded into leaves, and its plan checked.

use super::details::{PointDetails, duration};
use super::level::Level;
use super::syntax::{Point, Syntax, YamlBlock, is_missed_threshold, unescape};
use super::top_level::TopLevel;
use crate::formats::scan::indented;
use crate::formats::stand_in::{is_broken_setup, is_test_file};
use crate::formats::{CaseStatus, Tally, TestRun};

/// Deeper subtests leave the result incomplete.
pub const MAX_SUBTEST_DEPTH: usize = 64;

/// A point that is not yet counted, since YAML or subtests in braces may follow it.
struct Pending {
    indent: usize,
    status: CaseStatus,
    /// It stands for a file, a hook or an empty suite.
    stand_in: bool,
    /// It says that subtests belong to it, with `# Subtest` or a brace.
    announced: bool,
    in_braces: bool,
    has_yaml: bool,
    details: Option<Box<PointDetails>>,
}

#[derive(Default)]
pub struct Document {
    keep_cases: bool,
    root: Level,
    /// Open subtests, outermost first.
    nested: Vec<Level>,
    /// Points whose braces are open, outermost first, and then the latest point.
    pending: Vec<Pending>,
    yaml: YamlBlock,
    stopped: Option<String>,
    duration_ms: Option<f64>,
    versioned: bool,
    /// Its producer escapes a `#` in a name, as version 14 asks.
    escapes: bool,
    /// Some level has asked that lines which are not TAP be failures.
    has_pragma: bool,
    /// QUnit reports an error outside its tests as a point, says that it bails out, and goes on.
    after_global_failure: bool,
    top_level: TopLevel,
}

impl Document {
    pub fn new(keep_cases: bool) -> Self {
        Self { keep_cases, ..Self::default() }
    }

    pub fn has_begun(&self) -> bool {
        self.versioned || self.root.plan.is_some() || self.root.points > 0 || self.stopped.is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.root.is_complete()
    }

    pub fn top_level_points(&self) -> u64 {
        self.root.points
    }

    /// Classifies a line, or takes it and gives None if it is part of a YAML block.
    #[inline(always)]
    pub fn classify<'a>(&mut self, line: &'a str) -> Option<(usize, Syntax<'a>)> {
        let (indent, text) = indented(line);
        if !self.yaml.takes(indent, text) {
            self.escapes |= text == "TAP version 14" && !self.has_begun();
            return Some((indent, Syntax::of(text)));
        }
        if let Some(point) = self.pending.last_mut() {
            point.has_yaml = true;
            // Node's words for an empty suite, and for a test that a broken hook kept from starting.
            point.stand_in |= indent == point.indent + 2
                && matches!(text, "type: 'suite'" | "failureType: 'cancelledByParent'");
            if let Some(details) = &mut point.details {
                details.add_yaml(line);
            }
        }
        None
    }

    /// Takes a line that [`Self::classify`] found to be no TAP. Under `pragma +strict` that is a failure.
    pub fn read_other(&mut self, line: &str) {
        if !self.has_pragma || self.stopped.is_some() || line.trim_ascii().is_empty() {
            return;
        }
        let around = self.nested.iter().rev().filter(|level| level.indent <= indented(line).0);
        // The subtests of a point that has been read are over, unless they are in its braces.
        let ended = self.pending.last().filter(|point| !point.in_braces).map_or(usize::MAX, |p| p.indent);
        let strict = around.filter(|level| level.indent <= ended).find_map(|level| level.strict);
        self.root.errors += u64::from(strict.or(self.root.strict) == Some(true));
    }

    /// Whether the line starts another document, as when several files run in turn.
    #[inline(always)]
    pub fn is_ended_by(&self, indent: usize, syntax: Syntax) -> bool {
        match syntax {
            _ if indent > 0 => false,
            Syntax::Version => self.versioned || self.root.points > 0 || self.is_complete(),
            Syntax::Plan(_) => self.root.plan.is_some(),
            Syntax::Point(point) => point.number == Some(1) && self.is_complete(),
            Syntax::Subtest => self.is_complete() && !self.has_stray_plan(),
            _ => false,
        }
    }

    /// Node 22 prints `1..0` before each file in which the filter matched nothing, and then goes on.
    fn has_stray_plan(&self) -> bool {
        self.versioned && self.root.plan == Some(0)
    }

    #[inline(always)]
    pub fn read(&mut self, indent: usize, syntax: Syntax) {
        match syntax {
            _ if self.stopped.is_some() => {}
            Syntax::Version => self.versioned |= indent == 0,
            Syntax::Plan(count) => {
                let level = self.enter(indent);
                (level.plan, level.plan_came_last) = (Some(count), level.points > 0);
            }
            Syntax::Point(point) => self.read_point(indent, &point),
            Syntax::Subtest => {
                if indent == 0 && self.has_stray_plan() {
                    self.root.plan = None;
                }
                self.enter(indent).announced = true;
            }
            Syntax::Pragma(switches) => {
                if let Some(switch) = switches.rsplit(", ").find(|switch| switch.get(1..) == Some("strict")) {
                    self.enter(indent).strict = Some(switch.starts_with('+'));
                    self.has_pragma = true;
                }
            }
            Syntax::OpenBrace => {
                let has_room = self.pending.len() <= MAX_SUBTEST_DEPTH;
                if let Some(point) = self.pending.last_mut().filter(|p| p.indent == indent && p.has_yaml) {
                    (point.announced, point.in_braces) = (true, has_room);
                }
            }
            Syntax::BailOut(_) if self.after_global_failure => {}
            Syntax::BailOut("") => self.stopped = Some("the run bailed out".into()),
            Syntax::BailOut(reason) => {
                self.stopped = Some(format!("the run bailed out: {}", unescape(reason)))
            }
            Syntax::Comment(comment) => self.read_comment(comment),
            Syntax::CloseBrace if self.pending.iter().any(|p| p.in_braces && p.indent == indent) => {
                self.settle_pending(indent);
            }
            Syntax::CloseBrace | Syntax::Other => {}
        }
    }

    fn read_comment(&mut self, comment: &str) {
        if let Some(time) = comment.strip_prefix("duration_ms ") {
            self.duration_ms = duration(time);
        } else if self.is_complete() && is_missed_threshold(comment) {
            self.root.errors += 1;
        } else if self.versioned && comment.starts_with("SKIP ") {
            // tape gives a skipped test no point.
            self.root.tally.skipped += 1;
        } else if let Some(details) = self.pending.last_mut().and_then(|point| point.details.as_mut()) {
            details.add_comment(comment);
        }
    }

    fn read_point(&mut self, indent: usize, point: &Point) {
        let level = self.enter(indent);
        let announced = std::mem::take(&mut level.announced);
        let names_file = indent == 0 && (announced || point.time.is_some()) && is_test_file(point.name);
        // Node numbers files apart from tests.
        level.count_point(point.number.filter(|_| !announced));
        self.yaml.may_follow(indent);
        if indent == 0 {
            self.top_level.name_point(point.name);
        }
        let failed = point.status == CaseStatus::Failed;
        self.after_global_failure = failed && point.name == "global failure";
        // Where a `#` in a name goes unescaped, a directive after it may be real. It never excuses a failure.
        let late = point.late_directive.filter(|_| !self.escapes && point.status == CaseStatus::Passed);
        let point = &Point { status: late.unwrap_or(point.status), ..*point };
        self.pending.push(Pending {
            indent,
            status: point.status,
            stand_in: names_file || self.after_global_failure || failed && is_broken_setup(point.name),
            has_yaml: false,
            announced: announced || point.opens_brace,
            in_braces: point.opens_brace && self.pending.len() < MAX_SUBTEST_DEPTH,
            details: self.keep_cases.then(|| Box::new(PointDetails::new(point))),
        });
    }

    /// Counts what came before a line at `indent`, and gives that line's level.
    #[inline]
    fn enter(&mut self, indent: usize) -> &mut Level {
        if !self.pending.is_empty() {
            self.settle_pending(indent);
        }
        if indent == 0 {
            return &mut self.root;
        }
        let at = self.nested.partition_point(|level| level.indent < indent);
        if self.nested.get(at).is_none_or(|level| level.indent != indent) {
            if self.nested.len() < MAX_SUBTEST_DEPTH {
                self.nested.insert(at, Level::at(indent));
            } else {
                self.stopped = Some(format!("subtests nest more than {MAX_SUBTEST_DEPTH} deep"));
            }
        }
        self.level_at(indent)
    }

    fn level_at(&mut self, indent: usize) -> &mut Level {
        self.nested.iter_mut().rfind(|level| level.indent == indent).unwrap_or(&mut self.root)
    }

    fn settle_pending(&mut self, indent: usize) {
        while let Some(point) = self.pending.pop_if(|point| !point.in_braces || point.indent >= indent) {
            let (is_top, before) = (point.indent == 0, self.root.tally);
            let mut is_parent = false;
            if self.nested.last().is_some_and(|level| level.indent > point.indent)
                && let Some(subtests) = self.take_subtests(&point)
            {
                is_parent = true;
                settle_parent(self.level_at(point.indent), point, subtests);
            } else {
                settle_leaf(self.level_at(point.indent), point);
            }
            match (is_top, self.root.tally.less(before)) {
                (true, added) if is_parent => self.top_level.add_parent(added),
                (true, added) => self.top_level.add_leaf(added),
                _ => {}
            }
        }
    }

    /// Indented lines that have no plan and were not announced are something that a test logged, unless
    /// they show a failure where subtests belong.
    fn take_subtests(&mut self, parent: &Pending) -> Option<Level> {
        let mut subtests: Option<Level> = None;
        while let Some(mut level) = self.nested.pop_if(|level| level.indent > parent.indent) {
            let announced = level.points > 0 && (parent.announced || level.announced);
            if level.plan.is_some() || announced || is_failed_subtest(&level) {
                if parent.status == CaseStatus::Passed && level.plan.is_some() {
                    level.flaw = level.flaw.take().or_else(|| level.unmet_plan());
                }
                level.absorb(subtests.unwrap_or_default());
                subtests = Some(level);
            }
        }
        subtests
    }

    pub fn finish(mut self) -> TestRun {
        self.settle_pending(0);
        let unmet_plan = self.root.unmet_plan();
        // What is left are subtests that no point closed. In a whole document only their failures count.
        let is_whole = unmet_plan.is_none() && self.stopped.is_none();
        let left = self.nested.into_iter().filter(|level| !is_whole || is_failed_subtest(level));
        left.for_each(|level| self.root.absorb(level));
        let Level { tally, errors, flaw, cases, .. } = self.root;
        let cut_short = self.stopped.or(unmet_plan).or(flaw);
        let duration_ms = self.duration_ms;
        let parts = self.top_level.finish();
        TestRun {
            runner: "tap".into(),
            tally,
            parts,
            errors,
            cut_short,
            duration_ms,
            cases,
            ..TestRun::default()
        }
    }
}

fn is_failed_subtest(level: &Level) -> bool {
    level.shows_failure() && (level.indent.is_multiple_of(4) || level.plan.is_some())
}

fn settle_leaf(level: &mut Level, point: Pending) {
    match (point.stand_in, point.status) {
        (true, CaseStatus::Passed) => return,
        (true, CaseStatus::Failed) => level.errors += 1,
        (_, status) => level.tally.record(status),
    }
    level.cases.extend(point.details.map(|details| details.into_case()));
}

fn settle_parent(level: &mut Level, mut point: Pending, mut subtests: Level) {
    if subtests.points == 0 {
        // An `ok` over `1..0` checked nothing.
        point.stand_in |= point.status == CaseStatus::Passed;
        level.flaw = level.flaw.take().or(subtests.flaw);
        return settle_leaf(level, point);
    }
    let is_executed = |status| matches!(status, CaseStatus::Passed | CaseStatus::Failed);
    if !is_executed(point.status) {
        let Tally { skipped, todo, .. } = subtests.tally;
        let mut excused = Tally { skipped, todo, ..Tally::default() };
        excused.add(point.status, subtests.tally.executed());
        (subtests.tally, subtests.errors) = (excused, 0);
    }
    let failed_alone = point.status == CaseStatus::Failed && subtests.tally.failed == 0;
    subtests.errors += u64::from(failed_alone);
    if let Some(parent) = point.details.map(|details| details.into_case()) {
        level.cases.extend(std::mem::take(&mut subtests.cases).iter().map(|mut case| {
            case.suites.insert(0, parent.name.clone());
            if is_executed(case.status) && !is_executed(point.status) {
                case.status = point.status;
            }
            case
        }));
        level.cases.extend(failed_alone.then_some(parent));
    }
    level.absorb(subtests);
}
