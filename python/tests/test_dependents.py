"""Two published packages that were written for 0.1.6, run as they are."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(sys.executable).parent


@pytest.mark.parametrize(
    "script, code",
    [
        ("cp passing r.xml", 0),
        ("cp passing r.xml; exit 1", 1),
        ("cp skipped r.xml", 3),
        ("true", 3),
    ],
)
def test_zerocase(tmp_path, script, code):
    for name, inside in [("passing", ""), ("r.xml", ""), ("skipped", "<skipped/>")]:
        (tmp_path / name).write_text(f'<testsuite><testcase name="a">{inside}</testcase></testsuite>')
    flags = ["--junit", "r.xml", "--expect", "ran", "--timeout", "60"]
    command = [SCRIPTS / "zerocase", *flags, "--", "sh", "-c", f"echo ran; {script}"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (code, "ran\n")
    assert "[zerocase] " in ended.stderr


@pytest.mark.parametrize(
    "guard, code", [("grep -q safe source.txt || { echo caught; exit 1; }", 0), ("true", 1)]
)
def test_canfail(tmp_path, guard, code):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/source.txt").write_text("safe\n")
    check = {
        "name": "guard",
        "run": f"echo 2 passed | tee report; {guard}",
        "evidence": {"count": r"(\d+) passed", "expect": "passed", "wrote": "report"},
        "breaks": [
            {"name": "break", "file": "source.txt", "replace": "safe", "with": "bad", "expect": "caught"}
        ],
    }
    (tmp_path / "config.json").write_text(json.dumps({"checks": [check]}))
    command = [SCRIPTS / "canfail", "config.json", "--cwd", "sub"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == code, ended.stdout + ended.stderr
