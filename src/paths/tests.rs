use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

const FILES: [&str; 9] =
    ["a.x", "ab.x", "b.y", "d/a.x", "d/ab.y", "d/e/a.x", "de/b.x", "de/e/ab.x", "e/d/b.y"];

fn tree() -> tempfile::TempDir {
    let top = tempfile::tempdir().unwrap();
    for file in FILES.map(|file| top.path().join(file)) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, "").unwrap();
    }
    top
}

fn glob() -> impl Strategy<Value = String> {
    let parts = vec!["*", "**", "d", "e", "d*", "a*.x", "*.y", "a.x", "?b.*", "{a,b}.x", "{d/e,e}", "[de]"];
    prop::collection::vec(prop::sample::select(parts), 1..4).prop_map(|parts| parts.join("/"))
}

#[test]
fn a_walk_finds_what_matching_every_path_finds() {
    let top = tree();
    proptest!(seeded(400), |(typed in glob())| {
        let whole = globset::GlobBuilder::new(&typed).literal_separator(true).build().unwrap().compile_matcher();
        let is_named = |file: &Path| file.ancestors().any(|part| part != Path::new("") && whole.is_match(part));
        let expected: Vec<_> = FILES.into_iter().map(PathBuf::from).filter(|file| is_named(file)).collect();
        let pattern = PathPattern::new(typed.as_ref(), top.path());
        prop_assert_eq!(&pattern.files().unwrap(), &expected);
        for file in FILES.map(PathBuf::from) {
            prop_assert_eq!(pattern.covers(&file), expected.contains(&file), "{:?}", file);
        }
    });
}

#[test]
fn patterns_that_share_a_file_always_overlap() {
    let top = tree();
    proptest!(seeded(1000), |(one in glob(), other in glob())| {
        let [one, other] = [one, other].map(|typed| PathPattern::new(typed.as_ref(), top.path()));
        let theirs = other.files().unwrap();
        prop_assert!(one.may_overlap(&other) || !one.files().unwrap().iter().any(|file| theirs.contains(file)));
    });
}

#[test]
fn reports_named_after_different_files_do_not_overlap() {
    let overlap = |one: &str, other: &str| {
        let [one, other] = [one, other].map(|typed| PathPattern::new(typed.as_ref(), Path::new("/nowhere")));
        one.may_overlap(&other)
    };
    assert!(overlap("out/cart*.xml", "./out/cart-api*.xml") && overlap("out/A.xml", "x/../out/a.xml"));
    for (one, other) in [("o/a-*.xml", "o/ab-*.xml"), ("o/1/**", "o/10/**"), ("**/T-a.xml", "**/T-b.xml")] {
        assert!(!overlap(one, other), "{one} and {other}");
    }
}

#[test]
fn a_remembered_listing_keeps_up_with_its_directory() {
    let (top, listings) = (tempfile::tempdir().unwrap(), Listings::remembering());
    let out = top.path().join("out");
    for round in 0..600 {
        if round % 250 == 0 {
            let _ = std::fs::rename(&out, top.path().join(format!("old-{round}")));
            std::fs::create_dir(&out).unwrap();
        }
        let pattern =
            PathPattern::new(format!("out/{round}-*").as_ref(), top.path()).listed_through(&listings);
        assert_eq!(pattern.files().unwrap().len(), 0);
        for name in ["made", "gone"] {
            std::fs::write(out.join(format!("{round}-{name}")), "").unwrap();
        }
        std::fs::rename(out.join(format!("{round}-gone")), out.join(format!("{round}-moved"))).unwrap();
        assert_eq!(
            pattern.files().unwrap(),
            ["made", "moved"].map(|name| PathBuf::from(format!("out/{round}-{name}")))
        );
    }
}
