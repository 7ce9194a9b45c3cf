//! Lists of names, in which one `*` stands for any text.

pub fn matches(pattern: &str, name: &[u8]) -> bool {
    // Every ignored file meets some thirty patterns, and nearly all differ from it at one end.
    let differs = |wanted: Option<&u8>, found| wanted != found && wanted != Some(&b'*');
    if differs(pattern.as_bytes().first(), name.first()) || differs(pattern.as_bytes().last(), name.last()) {
        return false;
    }
    match pattern.split_once('*') {
        Some((start, end)) => {
            name.strip_prefix(start.as_bytes()).is_some_and(|rest| rest.ends_with(end.as_bytes()))
        }
        None => name == pattern.as_bytes(),
    }
}

pub fn is_listed(patterns: &[impl AsRef<str>], name: impl AsRef<[u8]>) -> bool {
    patterns.iter().any(|pattern| matches(pattern.as_ref(), name.as_ref()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn it_agrees_with_a_regex(pattern in "[ab]{0,3}\\*?[ab]{0,3}", name in "[ab]{0,6}") {
            let regex = regex::Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
            prop_assert_eq!(matches(&pattern, name.as_bytes()), regex.is_match(&name));
        }
    }
}
