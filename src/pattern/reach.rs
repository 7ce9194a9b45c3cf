//! Tells whether a search needs text that the window does not hold, so that it is never decided by a guess.
//!
//! In a partial pattern, every atom may also match the edge of the text. So it matches up to the edge
//! exactly where the real pattern would have wanted to read on.

use std::sync::OnceLock;

use fancy_regex::{Assertion, Expr, LookAround};
use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind, Look, Repetition};

use super::MAX_MATCH_BYTES;
use super::shape::plain_text;

const MAX_COMPILED_BYTES: usize = 64 << 20;
const ANYTHING: &str = "(?s:.*)";

#[derive(Default)]
pub struct Reach {
    /// Matches from wherever an attempt may run to the end.
    to_end: Option<Deferred>,
    /// Of the linear engine: the same without the final anchor, so that it prefers what the pattern prefers.
    preferring: Option<Deferred>,
    /// Matches a whole text, if a look-behind may cross it.
    behind: Option<Deferred>,
}

/// Most output never fills a window, and so never needs these compiled.
struct Deferred(Box<dyn Fn() -> String + Send + Sync>, OnceLock<Option<Regex>>);

impl Deferred {
    fn new(source: impl Fn() -> String + Send + Sync + 'static) -> Option<Deferred> {
        Some(Deferred(Box::new(source), OnceLock::new()))
    }

    fn get(&self) -> Option<&Regex> {
        self.1
            .get_or_init(|| RegexBuilder::new(&self.0()).size_limit(MAX_COMPILED_BYTES).build().ok())
            .as_ref()
    }
}

impl Reach {
    pub fn of_linear(tree: &Hir) -> Reach {
        if tree.properties().maximum_len().is_some_and(|longest| longest < MAX_MATCH_BYTES) {
            return Reach::default();
        }
        let source = |after: &'static str| {
            let tree = tree.clone();
            Deferred::new(move || format!("(?:{}){after}", partial_linear(&tree)))
        };
        Reach { to_end: source(r"\z"), preferring: source(""), behind: None }
    }

    pub fn of_backtracking(tree: &Expr) -> Reach {
        let mut grouped = Vec::new();
        visit(tree, &mut |part| {
            if let Expr::Group(body) = part {
                visit(body, &mut |leaf| grouped.extend(plain_text(leaf)));
            }
        });
        let reference = format!("(?i:{})*", grouped.join("|"));
        let mut bodies = Vec::new();
        visit(tree, &mut |part| {
            if let Expr::LookAround(body, LookAround::LookBehind | LookAround::LookBehindNeg) = part {
                bodies.push(partial(body, r"\A|\z", &reference));
            }
        });
        let ahead = partial(tree, r"\z", &reference);
        Reach {
            to_end: Deferred::new(move || format!(r"(?:{ahead})\z")),
            preferring: None,
            behind: (!bodies.is_empty())
                .then(|| Deferred::new(move || format!(r"\A(?:{})\z", bodies.join("|"))))
                .flatten(),
        }
    }

    /// The first start, from `from` and before `settled`, whose fate may depend on what follows `text`.
    pub fn first_undecided(&self, text: &str, from: usize, settled: usize) -> Option<usize> {
        let Some(to_end) = self.to_end.as_ref()?.get() else { return Some(from) };
        let earliest = to_end.find_at(text, from)?.start();
        let Some(preferring) =
            self.preferring.as_ref().filter(|_| earliest < settled).and_then(Deferred::get)
        else {
            return Some(earliest).filter(|_| earliest < settled);
        };
        let mut at = from;
        while let Some(attempt) = preferring.find_at(text, at).filter(|attempt| attempt.start() < settled) {
            if attempt.end() == text.len() {
                return Some(attempt.start());
            }
            at = text.ceil_char_boundary(attempt.end().max(attempt.start() + 1));
        }
        None
    }

    /// Whether a look-behind may read back through all of `context`, and want more.
    pub fn may_look_past(&self, context: &str) -> bool {
        self.behind.as_ref().is_some_and(|behind| behind.get().is_none_or(|behind| behind.is_match(context)))
    }
}

fn partial_linear(tree: &Hir) -> Hir {
    let or_end = |atom| Hir::alternation(vec![atom, Hir::look(Look::End)]);
    match tree.kind() {
        HirKind::Literal(literal) => Hir::concat(
            String::from_utf8_lossy(&literal.0)
                .chars()
                .map(|c| or_end(Hir::literal(c.to_string().into_bytes())))
                .collect(),
        ),
        HirKind::Repetition(outer) => {
            Hir::repetition(Repetition { sub: Box::new(partial_linear(&outer.sub)), ..*outer })
        }
        HirKind::Capture(group) => partial_linear(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(partial_linear).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(partial_linear).collect()),
        HirKind::Empty | HirKind::Class(_) | HirKind::Look(_) => or_end(tree.clone()),
    }
}

/// It errs towards matching. `reference` stands for any back-reference.
fn partial(part: &Expr, edge: &str, reference: &str) -> String {
    let of = |part: &Expr| partial(part, edge, reference);
    let either =
        |parts: &[&Expr]| format!("(?:{})", parts.iter().map(|part| of(part)).collect::<Vec<_>>().join("|"));
    let looks_ahead =
        |part: &Expr| matches!(part, Expr::LookAround(_, LookAround::LookAhead | LookAround::LookAheadNeg));
    match part {
        Expr::Concat(parts) => parts.iter().map(of).collect(),
        Expr::Alt(parts) => either(&parts.iter().collect::<Vec<_>>()),
        Expr::Group(body) => of(body),
        Expr::AtomicGroup(body) => of(body),
        Expr::Conditional { condition, true_branch, false_branch } => {
            format!("(?:{})?{}", of(condition), either(&[true_branch, false_branch]))
        }
        Expr::Repeat { child, lo, hi: usize::MAX, .. } => format!("(?:{}){{{lo},}}", of(child)),
        Expr::Repeat { child, lo, hi, .. } => format!("(?:{}){{{lo},{hi}}}", of(child)),
        Expr::LookAround(body, _) if looks_ahead(part) => format!(r"(?:{}\z)?", of(body)),
        Expr::LookAround(body, _) if body.has_descendant_or_self(looks_ahead) => {
            let mut aheads = String::new();
            visit(body, &mut |inner| aheads.extend(looks_ahead(inner).then(|| of(inner))));
            aheads
        }
        Expr::Assertion(Assertion::StartText | Assertion::StartLine { crlf: false }) => {
            format!("(?:(?m:^)|{edge})")
        }
        Expr::Empty | Expr::Assertion(_) | Expr::LookAround(..) | Expr::KeepOut => String::new(),
        Expr::BackrefExistsCondition { .. } => String::new(),
        Expr::Backref { .. } => reference.into(),
        Expr::Literal { val, casei } => {
            let one = |c: char| plain_text(&Expr::Literal { val: c.into(), casei: *casei });
            val.chars().filter_map(one).map(|atom| format!("(?:{atom}|{edge})")).collect()
        }
        _ => plain_text(part).map_or(ANYTHING.into(), |atom| format!("(?:{atom}|{edge})")),
    }
}

fn visit<'a>(tree: &'a Expr, on_part: &mut dyn FnMut(&'a Expr)) {
    on_part(tree);
    tree.children_iter().for_each(|child| visit(child, on_part));
}
