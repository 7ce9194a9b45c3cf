"""What a run comes to. docs/python.md describes the fields."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, TypeVar

from . import _native
from ._bridge import camel_case, snake_case

CONSTANTS = _native.constants()


@dataclass
class Check:
    """One predicate's answer: what was looked for, whether it held, and what was found."""

    name: str
    satisfied: bool
    detail: str
    weak: bool = False


@dataclass
class Tests:
    __test__ = False  # Or pytest collects it wherever it is imported.

    runner: str
    passed: int
    failed: int
    skipped: int


@dataclass
class Part:
    """One piece of a run. Its counts are None if the runner named it but did not count its tests."""

    task: str = ""
    name: str = ""
    passed: int | None = None
    failed: int | None = None
    todo: int | None = None
    skipped: int | None = None


@dataclass
class Result:
    command: list[str]
    stdout: str
    stderr: str
    code: int
    duration_ms: int
    killed: bool = False
    checks: list[Check] = field(default_factory=list)
    state: str = ""
    signal: str | None = None
    truncated: bool = False
    tests: Tests | None = None
    expected_failure: Check | None = None
    notes: list[str] = field(default_factory=list)
    cause: str | None = None
    parts: list[Part] = field(default_factory=list)
    replayed: list[str] = field(default_factory=list)
    retried: int = 0

    @property
    def ok(self) -> bool:
        return bool(self.state == CONSTANTS["RAN_AND_PASSED"])


@dataclass
class OnceResult(Result):
    """After a skip it holds the recorded pass, without its output."""

    name: str = ""
    skipped: bool = False
    reason: str = ""
    recorded: bool = False
    flaky: bool = False
    warning: str | None = None
    untraced: str | None = None


@dataclass
class Case:
    suites: list[str]
    name: str
    status: str
    message: str | None = None
    location: str | None = None
    duration_ms: float | None = None


@dataclass
class FileResult:
    file: str
    outcome: str
    stage: str | None = None
    message: str | None = None
    result: Result | None = None
    cases: list[Case] = field(default_factory=list)
    runner_duration_ms: float | None = None
    stdout_is_tap: bool = False
    skipped: bool = False
    reason: str | None = None
    warning: str | None = None


@dataclass
class Session:
    outcome: str
    ok: bool
    program: str
    jobs: int
    duration_ms: int
    files: list[FileResult]
    totals: dict[str, Any]
    checks: list[Check]
    notes: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


_Data = TypeVar("_Data")
_NESTED = {
    "checks": Check,
    "expected_failure": Check,
    "tests": Tests,
    "parts": Part,
    "cases": Case,
    "files": FileResult,
}


def from_core(kind: type[_Data], data: dict[str, Any]) -> _Data:
    known = kind.__dict__["__dataclass_fields__"]
    values: dict[str, Any] = {}
    for key, value in data.items():
        name = snake_case(key)
        if name in known:
            nested = _NESTED.get(name)
            if nested and isinstance(value, list):
                value = [from_core(nested, item) for item in value]
            elif nested:
                value = from_core(nested, value)
            values[name] = value
    if kind is FileResult and "command" in data:
        values["result"] = from_core(Result, data)
    return kind(**values)


def to_core(data: Any) -> Any:
    if isinstance(data, list):
        return [to_core(item) for item in data]
    if not is_dataclass(data):
        return data
    plain = {camel_case(each.name): to_core(getattr(data, each.name)) for each in fields(data)}
    plain = {name: value for name, value in plain.items() if value is not None}
    if isinstance(data, Result):
        plain.update(ok=data.ok, command=[str(word) for word in data.command])
    return {**(plain.pop("result", None) or {}), **plain}
