"""The API of 0.1.6, and what has been added to it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import didrun
import pytest
from didrun import evidence
from didrun.evidence import Check, Predicate

RAN = [evidence.matches("ran")]


def sh(script):
    return ["sh", "-c", script]


def test_the_arguments_keep_their_order_and_units(tmp_path):
    script = 'echo "ran $A ${HOME-unset}"; pwd -P; sleep 600'
    result = didrun.run(sh(script), RAN, "ran", 0.5, tmp_path, {"A": "alone"})
    assert result.stdout == f"ran alone unset\n{tmp_path.resolve()}\n"
    assert (result.state, result.code, result.killed, result.ok) == (didrun.RAN_AND_FAILED, 124, True, False)
    assert result.checks == [Check("output matches /ran/", True, "matched 'ran'")]


def test_a_result_made_by_hand_is_reported():
    result = didrun.Result(["x"], "", "", 0, 5, checks=[Check("a", False, "b")], state=didrun.DID_NOT_RUN)
    assert didrun.exit_code_for(result) == didrun.EXIT_DID_NOT_RUN == 3
    assert didrun.report(result).splitlines()[1] == "  --  a: b"
    with pytest.raises(TypeError):
        didrun.exit_code_for(didrun.Result(["x"], "", "", 0, 5))


def test_errors_have_the_usual_types():
    with pytest.raises(TypeError, match="at least one evidence predicate"):
        didrun.run(["true"])
    with pytest.raises(TypeError, match="command"):
        didrun.run([], RAN)
    with pytest.raises(TypeError, match="unknown option"):
        didrun.run(["true"], RAN, timout=5)
    with pytest.raises(FileNotFoundError, match="not found"):
        didrun.run(["no-such-program"], RAN)
    with pytest.raises(re.error, match="unclosed group"):
        evidence.count("(")


def test_the_classes_keep_their_attributes():
    count = evidence.Count(r"(\d+)", 5, "stderr")
    assert (count.re.pattern, count.minimum, count.where, count.weak) == (r"(\d+)", 5, "stderr", False)
    assert evidence.exits([1, 0]).codes == {0, 1} and evidence.took_at_least(5).weak
    assert isinstance(evidence.wrote("a"), evidence.Wrote) and isinstance(count, Predicate)


def test_a_subclass_runs_its_own_code(tmp_path):
    class Long(evidence.Wrote):
        def check(self, result, before):
            fresh = super().check(result, before)
            return Check("long", fresh.satisfied and len(self.path.read_text()) > 3, fresh.detail)

    out = tmp_path / "out"
    verdicts = [
        didrun.run([*sh(script), out], [Long(out)]).ok for script in ("echo a >$0", "echo long >$0", ":")
    ]
    assert verdicts == [False, True, False]


def test_a_custom_predicate_raises_through_and_never_passes_on_truncated_text():
    class Divides(Predicate):
        def check(self, result, before):
            return Check(self.name, 1 / len(result.stdout), "")

    with pytest.raises(ZeroDivisionError):
        didrun.run(["true"], [Divides()])
    assert didrun.run(["echo", "hello"], [Divides()]).ok
    assert not didrun.run(["echo", "hello"], [Divides()], max_capture=2).ok


def test_a_written_path_starts_from_cwd_with_or_without_repeating_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    for path in ("out", Path("sub/out")):
        assert didrun.run(sh("echo x >out"), [evidence.wrote(path)], cwd="sub").ok


@pytest.mark.parametrize("name", [b"caf\xe9"] * (sys.platform == "linux") + ["café".encode()])
def test_arguments_paths_and_variables_pass_as_bytes(tmp_path, name):
    text = os.fsdecode(name)
    assert didrun.run(
        [*sh('printf %s "$A" >"$0"'), text], [evidence.wrote(text)], cwd=tmp_path, env={"A": text}
    ).ok
    assert (tmp_path / text).read_bytes() == name


def test_each(tmp_path):
    (tmp_path / "a.sh").write_text("echo 1..1; echo ok 1 - adds")
    (tmp_path / "b.sh").write_text("echo 1..0")
    told = []
    session = didrun.each(
        ["*.sh", "none"], ["sh"], [evidence.tap()], cwd=tmp_path, jobs=2, on_file=told.append
    )
    assert told == session.files
    assert [file.outcome for file in told] == ["passed", "did-not-run", "infrastructure-failure"]
    assert (told[0].cases[0].name, told[0].result.tests.passed, told[2].result) == ("adds", 1, None)
    assert didrun.exit_code_for(session) == 2
    assert "  ✓ adds\n" in didrun.report(session)


def test_once(tmp_path):
    (tmp_path / "source").write_text("one")
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    first, second = (didrun.once(["echo", "ran"], RAN, cwd=tmp_path, name="unit") for _ in range(2))
    assert (first.skipped, second.skipped, second.ok) == (False, True, True)
    assert didrun.report(second).startswith("unit skipped: this exact code passed")
