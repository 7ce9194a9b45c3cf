//! The two regex engines behind one search call.

use std::ops::{ControlFlow, Range};

use fancy_regex::{Expr, RegexInput};
use memchr::{memchr, memrchr};
use regex::Regex;
use regex_automata::Input;
use regex_syntax::ast::ErrorKind;

use super::linear::Linear;
use super::shape::Shape;

/// For one search. Moving on to the next starting point counts too, so it is well above a window's length.
const BACKTRACK_LIMIT: usize = 20_000_000;

pub type Fold = fn(char) -> char;

pub struct Engine {
    kind: Kind,
    pub shape: Shape,
}

enum Kind {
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
}

pub struct Exhausted;

impl Engine {
    /// `fold` is how a back-reference ignores case, where that is not by Unicode's simple folding.
    pub fn new(source: &str, fold: Option<Fold>) -> Result<Engine, String> {
        match regex_syntax::parse(source) {
            Ok(tree) => {
                let shape = Shape::of_linear(&tree);
                let regex = Linear::new(tree).ok_or("it is too large once compiled")?;
                Ok(Engine { kind: Kind::Linear(regex), shape })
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
        Ok(Engine { kind: Kind::Backtracking { regex: Box::new(regex), sieve }, shape })
    }

    pub fn backtracks(&self) -> bool {
        matches!(self.kind, Kind::Backtracking { .. })
    }

    pub fn warm_up(&self) {
        if let Kind::Linear(regex) = &self.kind {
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
        with_capture: bool,
        mut on_hit: impl FnMut(Hit) -> ControlFlow<()>,
    ) -> Result<(), Exhausted> {
        match &self.kind {
            Kind::Linear(regex) => {
                let regex = regex.for_text(is_ascii).ok_or(Exhausted)?;
                let mut groups = (with_capture && regex.captures_len() > 1).then(|| regex.create_captures());
                let _ = walk(text, from..text.len(), &mut on_hit, |at| {
                    let input = Input::new(text).range(at..);
                    let Some(groups) = &mut groups else {
                        return Ok(regex.search(&input).map(|found| Hit::whole(found.range())));
                    };
                    regex.search_captures(&input, groups);
                    let mut taken = groups.iter().flatten().map(|group| group.range());
                    Ok(taken.next().map(|whole| Hit { whole, capture: taken.next() }))
                })?;
            }
            Kind::Backtracking { regex, sieve } => {
                let mut next = from;
                while let Some(region) = self.next_region(sieve.as_ref(), text, next) {
                    next = region.end + 1;
                    let find = |at| backtrack(regex, RegexInput::new(text).range(at..region.end));
                    if walk(text, region.clone(), &mut on_hit, find)?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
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
    fn whole(range: Range<usize>) -> Hit {
        Hit { capture: Some(range.clone()), whole: range }
    }
}

fn backtrack(regex: &fancy_regex::Regex, input: RegexInput<str>) -> Result<Option<Hit>, Exhausted> {
    let Some(groups) = regex.captures_input(input).map_err(|_| Exhausted)? else { return Ok(None) };
    let mut taken = groups.iter().flatten().map(|group| group.range());
    Ok(taken.next().map(|whole| match groups.len() {
        1 => Hit::whole(whole),
        _ => Hit { whole, capture: taken.next() },
    }))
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
