"""Evidence that everything ran. Its rules are tested on the command."""

import re
import subprocess
import sys

import pytest
from didrun import Part, each, evidence, report, run


@pytest.fixture
def project(tmp_path):
    for name in ("a", "b"):
        (tmp_path / "p" / name).mkdir(parents=True)
        (tmp_path / "p" / name / "main.py").touch()
    return tmp_path


def test_mentions_and_wrote_each_name_what_is_missing(project):
    checks = [evidence.mentions("p/*/*.py"), evidence.wrote_each("p/*/dist")]
    result = run(["sh", "-c", "echo p/a/main.py | tee p/b/dist"], checks, cwd=project)
    assert result.cause == "missing-evidence"
    assert re.search("never named: p/b/main.py\n.*not written for p/a\n", report(result))


def test_a_compiled_pattern_with_named_groups_counts_tests():
    pattern = re.compile(r"(?P<passed>\d+) good(, (?P<skipped>\d+) off)?")
    result = run(["echo", "3 good, 2 off"], [evidence.tests_pattern(pattern, max_skipped=1)])
    assert (result.state, result.parts) == ("did-not-run", [Part(passed=3, failed=0, todo=0, skipped=2)])
    assert "some evidence is missing" in report(result)


def test_turkish_letters_are_cases_of_i_as_they_are_to_re():
    assert not run(
        ["echo", "ok FA\u0130L"], [evidence.matches("ok"), evidence.rejects(re.compile("fail", re.I))]
    ).ok


@pytest.mark.skipif(sys.platform != "linux", reason="tracing takes Linux")
def test_reads_traces_the_command(project):
    reads = [evidence.reads(["p", "!p/b"])]
    assert [run(["cat", f"p/{name}/main.py"], reads, cwd=project).ok for name in "ab"] == [True, False]


@pytest.mark.skipif(sys.platform != "linux", reason="tracing takes Linux")
def test_each_skips_the_files_that_an_edit_did_not_touch(project):
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
    skips = []
    for text in ("one", "two"):
        (project / "p/b/main.py").write_text(text)
        session = each("p/*/*.py", ["cat"], [evidence.exits(0)], cwd=project, once=True, trace=True)
        skips.append([file.skipped for file in session.files])
    assert skips == [[False, False], [True, False]]
    assert "p/a/main.py" in report(session)
