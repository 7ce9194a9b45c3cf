"""One table, through the API and both commands of the wheel. The ava tests run it too."""

import json
import subprocess
import sys
from pathlib import Path

import didrun
import pytest

CASES = json.loads((Path(__file__).parents[2] / "tests/fixtures/verdicts.json").read_text())
SCRIPTS = Path(sys.executable).parent
FLAGS = {
    "matches": "expect",
    "rejects": "reject",
    "count": "expect-count",
    "tookAtLeast": "took-at-least",
    "exits": "expect-exit",
    "expectFailure": "expect-failure",
    "timeoutSeconds": "timeout",
}


@pytest.fixture
def cwd(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["script"])
def test_the_api(case, cwd):
    floor = {"minimum": case["min"]} if "min" in case else {}
    predicates = [
        getattr(didrun.evidence, kind.replace("AtLeast", "_at_least"))(*values, **floor)
        for kind, *values in case["evidence"]
    ]
    result = didrun.run(
        ["sh", "-c", case["script"]], predicates, case.get("expectFailure"), case.get("timeoutSeconds"), cwd
    )
    assert (result.state, result.code, didrun.exit_code_for(result)) == (
        case["state"],
        case["code"],
        case["exit"],
    )


@pytest.mark.parametrize(
    "command", [[SCRIPTS / "didrun"], [sys.executable, "-m", "didrun"]], ids=["native", "module"]
)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["script"])
def test_the_commands(case, command, cwd):
    flags = []
    options = [[name, case[name]] for name in ("min", "expectFailure", "timeoutSeconds") if name in case]
    for kind, *values in case["evidence"] + options:
        flags.append(f"--{FLAGS.get(kind, kind)}")
        flags += [",".join(map(str, value)) if isinstance(value, list) else str(value) for value in values]
    ended = subprocess.run(
        [*command, "--json", *flags, "--", "sh", "-c", case["script"]], cwd=cwd, capture_output=True
    )
    printed = json.loads(ended.stdout)
    assert (printed["state"], printed["code"], ended.returncode) == (
        case["state"],
        case["code"],
        case["exit"],
    )


def test_the_command_is_native():
    assert not (SCRIPTS / "didrun").read_bytes().startswith(b"#!")
