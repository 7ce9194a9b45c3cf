//! The linear-time engine, built no sooner and no larger than the output requires.
//!
//! Building `\w` for all of Unicode takes longer than running a small command, and most output is ASCII.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_syntax::hir::{Capture, Class, Hir, HirKind, Look, Repetition};

use super::charset;
use super::framed::Framed;

const MAX_COMPILED_BYTES: usize = 32 << 20;

pub struct Linear {
    tree: Hir,
    /// The bytes before and after its only group, if every match has as many. The group's place then needs
    /// no search, which would take as long as finding the match.
    pub margins: Option<(usize, usize)>,
    pub framed: Option<Box<Framed>>,
    for_ascii: OnceLock<Option<Regex>>,
    for_any: OnceLock<Option<Regex>>,
}

impl Linear {
    /// `None` if it is too large. Only a pattern that might be is built at once.
    pub fn new(tree: Hir) -> Option<Linear> {
        let linear = Linear {
            margins: margins(&tree),
            framed: Framed::of(&tree).map(Box::new),
            tree,
            for_ascii: OnceLock::new(),
            for_any: OnceLock::new(),
        };
        (is_small(&linear.tree) || linear.for_text(false).is_some()).then_some(linear)
    }

    pub fn for_text(&self, is_ascii: bool) -> Option<&Regex> {
        match is_ascii {
            true => self.for_ascii.get_or_init(|| compile(&narrowed(&self.tree))).as_ref(),
            false => self.for_any.get_or_init(|| compile(&self.tree)).as_ref(),
        }
    }
}

fn margins(tree: &Hir) -> Option<(usize, usize)> {
    let parts = if let HirKind::Concat(parts) = tree.kind() { parts } else { std::slice::from_ref(tree) };
    let group = parts.iter().position(|part| matches!(part.kind(), HirKind::Capture(_)))?;
    let fixed = |part: &Hir| {
        part.properties().minimum_len().filter(|least| Some(*least) == part.properties().maximum_len())
    };
    let length = |parts: &[Hir]| parts.iter().map(fixed).sum::<Option<usize>>();
    length(&parts[..group])
        .zip(length(&parts[group + 1..]))
        .filter(|_| tree.properties().explicit_captures_len() == 1)
}

/// This is the engine inside the `regex` crate, which itself takes a pattern only as text.
fn compile(tree: &Hir) -> Option<Regex> {
    let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES));
    Regex::builder().configure(config).build_from_hir(tree).ok()
}

/// The same pattern as far as ASCII text can tell.
fn narrowed(tree: &Hir) -> Hir {
    match tree.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = charset::range(0, 0x7f);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Look(Look::WordUnicode) => Hir::look(Look::WordAscii),
        HirKind::Repetition(outer) => {
            Hir::repetition(Repetition { sub: Box::new(narrowed(&outer.sub)), ..*outer })
        }
        HirKind::Capture(group) => {
            Hir::capture(Capture { index: group.index, name: None, sub: Box::new(narrowed(&group.sub)) })
        }
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(narrowed).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(narrowed).collect()),
        _ => tree.clone(),
    }
}

/// Whether it is sure to compile, far below the engine's limit on size.
fn is_small(tree: &Hir) -> bool {
    fn ranges(tree: &Hir) -> u64 {
        match tree.kind() {
            HirKind::Literal(literal) => literal.0.len() as u64,
            HirKind::Class(Class::Unicode(class)) => class.ranges().len() as u64,
            HirKind::Class(Class::Bytes(class)) => class.ranges().len() as u64,
            HirKind::Repetition(repeated) => {
                ranges(&repeated.sub).saturating_mul(u64::from(repeated.max.unwrap_or(repeated.min)) + 1)
            }
            other => other.subs().iter().map(ranges).fold(1, u64::saturating_add),
        }
    }
    ranges(tree) < 10_000
}
