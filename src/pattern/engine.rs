//! The two regex engines behind one search call.

use std::ops::{ControlFlow, Range};

use fancy_regex::{Expr, RegexInput};
use memchr::{memchr, memrchr};
use regex::Regex;
use regex_automata::Input;
use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::{Hir, HirKind};

use super::linear::Linear;
use super::reach::Reach;
use super::shape::Shape;

/// For one search. Moving on to the next starting point counts too, so it is well above a window's length.
const BACKTRACK_LIMIT: usize = 20_000_000;

pub type Fold = fn(char) -> char;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// One match is enough, and to miss one is only a false alarm.
    FirstMatch,
    /// One match is enough, and to miss one would be a false pass.
    AnyMatch,
    EveryMatch,
    /// The number in every match.
    EveryCount,
    /// The number in every group of every match.
    EveryGroup,
}

impl Goal {
    pub(super) fn wants_every_match(self) -> bool {
        matches!(self, Goal::EveryMatch | Goal::EveryCount | Goal::EveryGroup)
    }
}

pub struct Engine {
    kind: Matcher,
    pub shape: Shape,
    pub reach: Reach,
    /// Of each group in the source that it was given, in order.
    pub group_names: Vec<Option<String>>,
}

enum Matcher {
    Linear(Linear),
    /// `sieve` matches wherever `regex` can, so the slow engine never sees most of the text.
    Backtracking {
        regex: Box<fancy_regex::Regex>,
        sieve: Option<Regex>,
    },
}

pub struct Hit {
    pub whole: Range<usize>,
    /// The first group that took part; the whole match if the pattern has none.
    pub capture: Option<Range<usize>>,
    /// All of them, in order. Empty unless the goal is [`Goal::EveryGroup`].
    pub groups: Vec<Option<Range<usize>>>,
}

pub struct Exhausted;

impl Engine {
    /// `fold` is how a back-reference ignores case, where that is not by Unicode's simple folding.
    pub fn new(source: &str, fold: Option<Fold>) -> Result<Engine, String> {
        match regex_syntax::parse(source) {
            Ok(tree) => {
                let (shape, reach, mut group_names) =
                    (Shape::of_linear(&tree), Reach::of_linear(&tree), Vec::new());
                name_groups(&tree, &mut group_names);
                let regex = Linear::new(tree).ok_or("it is too large once compiled")?;
                Ok(Engine { kind: Matcher::Linear(regex), shape, reach, group_names })
            }
            // The other engine would quietly swap the bounds of `a{2,1}`.
            Err(regex_syntax::Error::Parse(e)) if *e.kind() == ErrorKind::RepetitionCountInvalid => {
                Err(e.kind().to_string())
            }
            Err(refusal) => {
                Engine::backtracking(source, fold).map_err(|e| plain_cause(&refusal).unwrap_or(e))
            }
        }
    }

    pub fn backtracking(source: &str, fold: Option<Fold>) -> Result<Engine, String> {
        let regex = fancy_regex::RegexBuilder::new(source)
            .backtrack_limit(BACKTRACK_LIMIT)
            .backref_fold(fold)
            .max_prog_size(1 << 20)
            .build()
            .map_err(|error| match error {
                fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
                other => other.to_string(),
            })?;
        let tree = Expr::parse_tree(source).map_err(|error| error.to_string())?.expr;
        let shape = Shape::of_backtracking(&tree, regex.is_match("").unwrap_or(false));
        let sieve = Regex::new(&shape.sieve(&tree)).ok();
        let group_names = regex.capture_names().skip(1).map(|name| name.map(String::from)).collect();
        let kind = Matcher::Backtracking { regex: Box::new(regex), sieve };
        Ok(Engine { kind, shape, reach: Reach::of_backtracking(&tree), group_names })
    }

    pub fn backtracks(&self) -> bool {
        matches!(self.kind, Matcher::Backtracking { .. })
    }

    pub fn warm_up(&self) {
        if let Matcher::Linear(regex @ Linear { framed: None, .. }) = &self.kind {
            // The first search allocates the engine's caches.
            regex.for_text(true).map(|regex| regex.is_match(""));
        }
    }

    /// Reports the matches that start at `from` or later, in order. Text before `from` is context.
    pub fn each_hit(
        &self,
        text: &str,
        is_ascii: bool,
        from: usize,
        goal: Goal,
        mut on_hit: impl FnMut(Hit) -> ControlFlow<()>,
    ) -> Result<(), Exhausted> {
        match &self.kind {
            Matcher::Linear(Linear { framed: Some(framed), margins, .. }) if goal != Goal::EveryGroup => {
                let find = |at| {
                    Ok(framed.find(text, at).map(|whole| Hit::within(whole, margins.unwrap_or_default())))
                };
                let _ = walk(text, from..text.len(), &mut on_hit, find)?;
            }
            Matcher::Linear(linear) => {
                let regex = linear.for_text(is_ascii).ok_or(Exhausted)?;
                let margins = linear.margins.filter(|_| goal == Goal::EveryCount);
                let wants_groups =
                    matches!(goal, Goal::EveryCount | Goal::EveryGroup) && regex.captures_len() > 1;
                let mut groups = (wants_groups && margins.is_none()).then(|| regex.create_captures());
                let _ = walk(text, from..text.len(), &mut on_hit, |at| {
                    let input = Input::new(text).range(at..);
                    let Some(groups) = &mut groups else {
                        return Ok(regex
                            .search(&input)
                            .map(|found| Hit::within(found.range(), margins.unwrap_or_default())));
                    };
                    regex.search_captures(&input, groups);
                    Ok(Hit::of(groups.iter().map(|group| group.map(|group| group.range())), goal))
                })?;
            }
            Matcher::Backtracking { regex, sieve } => {
                let mut next = from;
                while let Some(region) = self.next_region(sieve.as_ref(), text, next) {
                    next = region.end + 1;
                    let find = |at| {
                        let input = RegexInput::new(text).range(at..region.end);
                        let groups = regex.captures_input(input).map_err(|_| Exhausted)?;
                        Ok(groups.and_then(|groups| {
                            Hit::of(groups.iter().map(|group| group.map(|group| group.range())), goal)
                        }))
                    };
                    if walk(text, region.clone(), &mut on_hit, find)?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// False only if the search from `from` is sure to find nothing. It takes linear time.
    pub fn may_match(&self, text: &str, from: usize) -> bool {
        match &self.kind {
            Matcher::Linear(_) => true,
            Matcher::Backtracking { sieve, .. } => self.next_region(sieve.as_ref(), text, from).is_some(),
        }
    }

    /// The next line, or for a pattern that spans lines all the rest, that may hold a match.
    fn next_region(&self, sieve: Option<&Regex>, text: &str, from: usize) -> Option<Range<usize>> {
        let bytes = text.as_bytes();
        let rest = (from <= text.len()).then_some(from..text.len())?;
        let Some(sieve) = sieve else { return Some(rest) };
        if self.shape.spans_lines {
            return sieve.is_match(text).then_some(rest);
        }
        let line_start = |at: usize| memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
        let seen = sieve.shortest_match_at(text, line_start(from))?;
        let end = memchr(b'\n', &bytes[seen..]).map_or(text.len(), |length| seen + length);
        Some(line_start(seen).max(from)..end)
    }
}

impl Hit {
    fn within(whole: Range<usize>, (before, after): (usize, usize)) -> Hit {
        Hit { capture: Some(whole.start + before..whole.end - after), whole, groups: Vec::new() }
    }

    /// From the whole match, followed by each group.
    fn of(mut spans: impl Iterator<Item = Option<Range<usize>>>, goal: Goal) -> Option<Hit> {
        let whole = spans.next()??;
        let mut groups = spans.peekable();
        Some(match groups.peek() {
            None => Hit::within(whole, (0, 0)),
            Some(_) if goal == Goal::EveryGroup => Hit { whole, capture: None, groups: groups.collect() },
            Some(_) => Hit { whole, capture: groups.flatten().next(), groups: Vec::new() },
        })
    }
}

fn name_groups(tree: &Hir, names: &mut Vec<Option<String>>) {
    if let HirKind::Capture(group) = tree.kind() {
        names.resize(names.len().max(group.index as usize), None);
        names[group.index as usize - 1] = group.name.as_deref().map(String::from);
    }
    tree.kind().subs().iter().for_each(|part| name_groups(part, names));
}

fn walk(
    text: &str,
    region: Range<usize>,
    on_hit: &mut impl FnMut(Hit) -> ControlFlow<()>,
    mut find: impl FnMut(usize) -> Result<Option<Hit>, Exhausted>,
) -> Result<ControlFlow<()>, Exhausted> {
    let mut at = region.start;
    while at <= region.end {
        let Some(hit) = find(at)? else { break };
        at = hit.whole.end;
        if hit.whole.is_empty() {
            at += text[at..].chars().next().map_or(1, char::len_utf8);
        }
        if on_hit(hit).is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// The linear engine words mistakes better, unless its complaint is a feature that it lacks.
fn plain_cause(refusal: &regex_syntax::Error) -> Option<String> {
    match refusal {
        regex_syntax::Error::Parse(error) => match error.kind() {
            ErrorKind::UnsupportedBackreference | ErrorKind::UnsupportedLookAround => None,
            kind => Some(kind.to_string()),
        },
        regex_syntax::Error::Translate(error) => Some(error.kind().to_string()),
        _ => None,
    }
}
