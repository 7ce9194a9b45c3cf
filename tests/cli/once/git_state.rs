//! Checks that ask git what is staged or committed.

use super::Repo;

/// `ARGS` only stand on the command line: nothing runs them.
fn with_tasks() -> Repo {
    let repo = Repo::new();
    let scripts = r#"{"scripts":{"lint":"run-s lint:*","lint:a":"sh tools/a.sh","test":"jest","precheck":"lint-staged",
        "changed":"vitest --changed"}}"#;
    repo.0.write("repo/package.json", format!("\u{feff}{scripts}"));
    repo.0.write("repo/web/package.json", r#"{"scripts":{"spell":"git ls-files | xargs spell"}}"#);
    repo.0.write("repo/tools/a.sh", "node tools/b.js").write("repo/tools/b.js", "execSync('git ls-files')");
    repo.0.write(
        "repo/Makefile",
        "FILES := $(shell git ls-files)\nall: style\nstyle:\n\tlint $(FILES)\nunit:\n\tjest\n",
    );
    repo.0.write(
        "repo/sub/Makefile",
        "include ../rules/*.mk\nouter:\n\t$(MAKE) -C .. \\\n\t  style\nquiet:\n\tls staged\n",
    );
    repo.0.write("repo/low/makefile", "all:\n\tgit status\n");
    repo.0.write("repo/rules/a.mk", "staged:\n\tgit diff --cached\n");
    repo.0.write("repo/tools/c.sh", ". \"$(dirname \"$0\")/d.sh\"").write("repo/tools/d.sh", "git status");
    repo.0.write("repo/tools/e.sh", "# git status\necho lint\ncd ..; sh repo/tools/e.sh");
    repo.given("commit");
    repo
}

#[test]
fn the_index_counts_wherever_the_command_leads_to_a_use_of_it() {
    let repo = with_tasks();
    for (arguments, reads_it) in [
        ("npm run lint", true),
        ("npm run check", true),
        ("pnpm -r spell", true),
        ("make", true),
        ("make style", true),
        ("make -C sub staged", true),
        ("cd sub && make outer", true),
        ("make -C sub staged && make -C web", true),
        ("cd sub && ls ; make style", true),
        ("make -C low", true),
        ("sh tools/c.sh", true),
        ("pnpm run /^lint:/", true),
        ("npm --prefix web run spell", true),
        ("npm --prefix web run lint", false),
        ("make -C sub quiet", false),
        ("npm test tools/e.sh", false),
        ("npm test", false),
        ("npm run spell", false),
        ("make unit", false),
    ] {
        let check = format!("ARGS='{arguments}' check");
        repo.given("put code.txt").passes(&check).given("git add code.txt");
        if reads_it {
            repo.runs(&check)
        } else {
            repo.skips(&check)
        };
    }
}

#[test]
fn the_history_counts_for_a_check_that_goes_by_it() {
    let repo = with_tasks();
    for arguments in ["npm run changed", "commitlint --from main", "git describe", "git diff main"] {
        let check = format!("ARGS='{arguments}' check");
        repo.passes(&check).given("git commit -q --allow-empty -m more").runs(&check).says("git's history");
    }
    let check = "ARGS='git branch --show-current' check";
    repo.given("git branch other").passes(check).given("git checkout -q other").passes(check);
}
