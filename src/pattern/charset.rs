//! Sets of characters, for the translators. Spelling every set out keeps the engines' own ideas of
//! `\d`, `\w` and case out of a translated pattern.

use std::fmt::Write;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

pub type Set = ClassUnicode;

/// The characters among these code points. Surrogates are none.
pub fn range(first: u32, last: u32) -> Set {
    let parts = [(first, last.min(0xd7ff)), (first.max(0xe000), last)];
    Set::new(parts.into_iter().filter(|(first, last)| first <= last).filter_map(|(first, last)| {
        Some(ClassUnicodeRange::new(char::from_u32(first)?, char::from_u32(last)?))
    }))
}

pub fn single(character: char) -> Set {
    range(character.into(), character.into())
}

/// The set that `class`, in the syntax of the `regex` crate, stands for.
pub fn parse(class: &str) -> Result<Set, String> {
    let unknown = || format!("{class} is not supported");
    match regex_syntax::parse(class).map_err(|_| unknown())?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Ok(set),
        HirKind::Class(Class::Bytes(set)) => set.to_unicode_class().ok_or_else(unknown),
        HirKind::Literal(literal) => {
            String::from_utf8_lossy(&literal.0).chars().next().map(single).ok_or_else(unknown)
        }
        _ => Err(unknown()),
    }
}

pub fn negated(mut set: Set) -> Set {
    set.negate();
    set
}

pub fn contains(set: &Set, character: char) -> bool {
    let after = set.ranges().partition_point(|range| range.end() < character);
    set.ranges().get(after).is_some_and(|range| range.start() <= character)
}

pub fn with_all_cases(mut set: Set) -> Set {
    set.case_fold_simple();
    set
}

/// Adds the other cases of the set's members, where `alike` agrees that the two are one letter.
pub fn with_cases_where(mut set: Set, alike: impl Fn(char, char) -> bool) -> Set {
    let members = |set: &Set| set.iter().flat_map(|range| range.start()..=range.end()).collect::<Vec<_>>();
    let mut candidates = with_all_cases(set.clone());
    candidates.difference(&set);
    let belongs = |candidate: &char| {
        let cases = members(&with_all_cases(single(*candidate)));
        cases.into_iter().any(|case| contains(&set, case) && alike(case, *candidate))
    };
    let added = members(&candidates).into_iter().filter(belongs);
    set.union(&Set::new(added.map(|c| ClassUnicodeRange::new(c, c)).collect::<Vec<_>>()));
    set
}

/// The set as one atom that both engines read alike.
pub fn spell(set: &Set) -> String {
    let letter =
        |c: char| if c.is_ascii_alphanumeric() { c.into() } else { format!("\\x{{{:x}}}", c as u32) };
    match set.ranges() {
        [] => r"[^\x{0}-\x{10ffff}]".into(),
        [only] if only.start() == only.end() => letter(only.start()),
        ranges => {
            let mut class = String::from("[");
            for range in ranges {
                let _ = write!(class, "{}-{}", letter(range.start()), letter(range.end()));
            }
            class + "]"
        }
    }
}

/// `\b`, or `\B` when not `wanted`, for any idea of a word character. It needs the backtracking engine.
pub fn word_boundary(word: &Set, wanted: bool) -> String {
    let word = spell(word);
    let (after_word, after_other) = if wanted { ('!', '=') } else { ('=', '!') };
    format!("(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_other}{word}))")
}
