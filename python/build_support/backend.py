"""maturin's build backend, with the native `didrun` command added to the wheel.

maturin builds an extension or an executable, not both, but it packs whatever lies in a data directory.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin
from maturin import build_sdist as build_sdist
from maturin import get_requires_for_build_sdist as get_requires_for_build_sdist
from maturin import get_requires_for_build_wheel as get_requires_for_build_wheel

# maturin looks for `<module name>.data` beside pyproject.toml.
DATA = Path("didrun._native.data")


def _build_executable() -> str:
    command = ["cargo", "build", "--release", "--locked", "--bin", "didrun"]
    printed = subprocess.check_output([*command, "--message-format=json-render-diagnostics"])
    messages = [json.loads(line) for line in printed.splitlines()]
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def _stage(executable: str) -> None:
    shutil.rmtree(DATA, ignore_errors=True)
    (DATA / "scripts").mkdir(parents=True)
    Path(shutil.copy(executable, DATA / "scripts")).chmod(0o755)


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    _stage(_build_executable())
    try:
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
    finally:
        shutil.rmtree(DATA)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Stages an executable for `maturin build` to pack.")
    parser.add_argument("executable")
    _stage(parser.parse_args().executable)
