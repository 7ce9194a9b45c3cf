"""The examples of docs/python.md, run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S))
def test_an_example_exits_0(example):
    assert subprocess.run([sys.executable, "-c", example]).returncode == 0
