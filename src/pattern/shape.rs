//! What a parsed pattern proves about its matches, so that the fast paths give the same answers.

use fancy_regex::{Assertion, Expr, LookAround};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

pub struct Shape {
    /// It can match or look at a line end. If not, a finished line is all that a match depends on.
    pub spans_lines: bool,
    /// It tests its surroundings, so the end of a window could pass for the end of the text.
    pub asserts: bool,
    /// More text could undo a match, as in `(?s)ok(?!.*FAIL)`.
    pub denies: bool,
    pub matches_empty_text: bool,
}

impl Shape {
    pub fn of_linear(tree: &Hir) -> Shape {
        Shape {
            spans_lines: can_consume(tree, b'\n'),
            asserts: !tree.properties().look_set().is_empty(),
            denies: false,
            matches_empty_text: matches_empty_text(tree),
        }
    }

    pub fn of_backtracking(tree: &Expr, matches_empty_text: bool) -> Shape {
        let denies = |part: &Expr| match part {
            Expr::LookAround(body, LookAround::LookAhead) => {
                body.has_descendant_or_self(|inner| matches!(inner, Expr::Assertion(_) | Expr::Group(_)))
            }
            Expr::LookAround(_, LookAround::LookAheadNeg) => true,
            other => matches!(other, Expr::AtomicGroup(_) | Expr::Conditional { .. } | Expr::Absent(_)),
        };
        Shape {
            spans_lines: can_see(tree, b'\n'),
            asserts: true,
            denies: tree.has_descendant_or_self(denies),
            matches_empty_text,
        }
    }

    /// A pattern for the linear engine that occurs in every line, or text, in which `tree` matches.
    pub fn sieve(&self, tree: &Expr) -> String {
        self.relax(tree, true, true)
    }

    /// `first` and `last` say that nothing can be consumed before or after `part`. Only there can the
    /// body of a look-around be read as plain text.
    fn relax(&self, part: &Expr, first: bool, last: bool) -> String {
        match part {
            Expr::Concat(parts) => (parts.iter().enumerate())
                .map(|(at, part)| self.relax(part, first && at == 0, last && at + 1 == parts.len()))
                .collect(),
            Expr::Alt(parts) => {
                let branches: Vec<_> = parts.iter().map(|part| self.relax(part, first, last)).collect();
                format!("(?:{})", branches.join("|"))
            }
            Expr::Group(body) => self.relax(body, first, last),
            Expr::AtomicGroup(body) => self.relax(body, first, last),
            Expr::Repeat { child, lo, hi, .. } => {
                let hi = if *hi == usize::MAX { String::new() } else { hi.to_string() };
                format!("(?:{}){{{lo},{hi}}}", self.relax(child, false, false))
            }
            Expr::LookAround(body, LookAround::LookBehind) if first => self.relax(body, true, false),
            Expr::LookAround(body, LookAround::LookAhead) if last => self.relax(body, false, true),
            Expr::Empty | Expr::Assertion(_) | Expr::LookAround(..) => String::new(),
            _ => plain_text(part).unwrap_or_else(|| if self.spans_lines { "(?s:.*)" } else { ".*" }.into()),
        }
    }
}

fn matches_empty_text(tree: &Hir) -> bool {
    use Look::*;
    match tree.kind() {
        HirKind::Literal(_) | HirKind::Class(_) => false,
        HirKind::Look(look) => !matches!(
            look,
            WordAscii | WordUnicode | WordStartAscii | WordStartUnicode | WordEndAscii | WordEndUnicode
        ),
        HirKind::Repetition(repetition) if repetition.min == 0 => true,
        HirKind::Alternation(branches) => branches.iter().any(matches_empty_text),
        other => other.subs().iter().all(matches_empty_text),
    }
}

pub fn plain_text(leaf: &Expr) -> Option<String> {
    matches!(leaf, Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. }).then(|| {
        let mut source = String::new();
        leaf.to_str(&mut source, 1);
        source
    })
}

/// Errs towards yes: that only costs speed.
fn can_see(tree: &Expr, byte: u8) -> bool {
    tree.has_descendant_or_self(|part| match part {
        Expr::GeneralNewline { .. } | Expr::Absent(_) | Expr::LiteralBytes { .. } => true,
        Expr::Assertion(Assertion::EndTextIgnoreTrailingNewlines { .. }) => true,
        _ => plain_text(part)
            .is_some_and(|source| regex_syntax::parse(&source).map_or(true, |tree| can_consume(&tree, byte))),
    })
}

fn can_consume(tree: &Hir, byte: u8) -> bool {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.contains(&byte),
        HirKind::Class(Class::Unicode(class)) => super::charset::contains(class, char::from(byte)),
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|r| (r.start()..=r.end()).contains(&byte)),
        other => other.subs().iter().any(|part| can_consume(part, byte)),
    }
}
