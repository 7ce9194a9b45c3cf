"""`run`, `each` and `once`. Each blocks without holding the GIL; Ctrl-C stops the command and is raised."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypedDict

from . import _native
from ._bridge import Path, Pattern, as_list, encode, unwrap
from ._call import Call
from .evidence import Predicate
from .results import CONSTANTS, FileResult, OnceResult, Session, from_core, to_core
from .results import Check as Check
from .results import Result as Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

DID_NOT_RUN: str = CONSTANTS["DID_NOT_RUN"]
RAN_AND_PASSED: str = CONSTANTS["RAN_AND_PASSED"]
RAN_AND_FAILED: str = CONSTANTS["RAN_AND_FAILED"]
RAN_AND_FAILED_WRONGLY: str = CONSTANTS["RAN_AND_FAILED_WRONGLY"]
EXIT_DID_NOT_RUN: int = CONSTANTS["EXIT_DID_NOT_RUN"]
EXIT_WRONG_FAILURE: int = CONSTANTS["EXIT_WRONG_FAILURE"]
VERSION: str = CONSTANTS["VERSION"]


class SharedOptions(TypedDict, total=False):
    kill_after: float
    max_capture: int
    tty: bool
    baseline: Path
    tolerance: float
    update_baseline: bool


class RunOptions(SharedOptions, total=False):
    input: str | bytes
    inherit: bool


class SkipOptions(TypedDict, total=False):
    name: str
    force: bool
    trace: bool
    scope: str
    all_scopes: bool
    key_env: list[str]


class EachOptions(SharedOptions, SkipOptions, total=False):
    jobs: int
    fail_fast: bool
    once: bool


class OnceOptions(RunOptions, SkipOptions, total=False):
    pass


def run(
    command: Iterable[Path],
    evidence: Iterable[Predicate] = (),
    expect_failure: Pattern | None = None,
    timeout: float | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Runs a program, with no shell, and judges the run.

    `timeout` is in seconds, and `env` replaces the environment. Every verdict is returned. It raises only
    when nothing could be measured: TypeError for a bad argument, OSError for a failed spawn.
    """
    made = Call(evidence).make(
        "run", command, env, expect_failure=expect_failure, timeout=timeout, cwd=cwd, **options
    )
    return from_core(Result, made)


def once(
    command: Iterable[Path],
    evidence: Iterable[Predicate] = (),
    expect_failure: Pattern | None = None,
    timeout: float | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    **options: Unpack[OnceOptions],
) -> OnceResult:
    """Like `run`, unless this exact code has passed this exact check."""
    made = Call(evidence).make(
        "once", command, env, expect_failure=expect_failure, timeout=timeout, cwd=cwd, **options
    )
    return from_core(OnceResult, made)


def each(
    globs: Path | Iterable[Path],
    command: Iterable[Path],
    evidence: Iterable[Predicate] = (),
    expect_failure: Pattern | None = None,
    timeout: float | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    *,
    exclude: Path | Iterable[Path] = (),
    on_file: Callable[[FileResult], object] | None = None,
    **options: Unpack[EachOptions],
) -> Session:
    """Runs the command once for each file. `on_file` is called for each, in sorted order."""
    made = Call(evidence, on_file).make(
        "each",
        command,
        env,
        globs=globs,
        exclude=as_list(exclude),
        expect_failure=expect_failure,
        timeout=timeout,
        cwd=cwd,
        **options,
    )
    return from_core(Session, made)


def _without_text(result: Result | Session) -> str:
    """Neither answer depends on a run's captured text, which can be very long."""
    return encode({**to_core(result), "stdout": "", "stderr": ""})


def exit_code_for(result: Result | Session) -> int:
    """The code that the `didrun` command would exit with."""
    return int(unwrap(_native.exit_code(_without_text(result))))


def report(result: Result | Session) -> str:
    """The text that the `didrun` command would print, without colour."""
    return str(unwrap(_native.report(_without_text(result))))
