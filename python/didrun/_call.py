"""One call of the core, with its questions answered."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _native
from ._bridge import UsageError, as_list, camel_case, encode, os_text, unwrap
from .evidence import Predicate, _description
from .results import FileResult, Result, from_core

_IN_SECONDS = ("timeout", "kill_after")
_PATHS = ("cwd", "baseline")


class Call:
    def __init__(self, evidence: Iterable[Predicate], on_file: Callable[[FileResult], object] | None = None):
        self._described: list[dict[str, Any]] = []
        self._custom: list[Predicate] = []
        self._on_file = on_file
        # What the custom predicates saw before each run, by ticket.
        self._seen: list[list[Any]] = []
        for index, predicate in enumerate(evidence):
            if not callable(getattr(predicate, "check", None)):
                raise UsageError(f"evidence[{index}] is not a predicate: it has no check()")
            description = _description(predicate)
            self._described.append(description or {"kind": "custom"})
            if description is None:
                self._custom.append(predicate)

    def make(
        self,
        task: str,
        command: object,
        env: Mapping[str, str] | None,
        input: str | bytes | None = None,
        globs: object = None,
        **options: Any,
    ) -> Any:
        request = {
            "task": task,
            "command": as_list(command),
            "globs": as_list(globs),
            "evidence": self._described,
            "options": {camel_case(name): _option(name, value) for name, value in options.items()},
            "onFile": self._on_file is not None,
            "pathsMayRepeatCwd": True,
        }
        environment = None if env is None else [(os.fsdecode(k), os.fsdecode(v)) for k, v in env.items()]
        data = input.encode() if isinstance(input, str) else input
        return unwrap(_native.call(encode(request), environment, data, self._answer))

    def _answer(self, question: dict[str, Any]) -> str:
        if question["ask"] == "before":
            self._seen.append([getattr(predicate, "before", lambda: None)() for predicate in self._custom])
            return encode(len(self._seen) - 1)
        if question["ask"] == "check":
            result = from_core(Result, question["result"])
            seen, self._seen[question["ticket"]] = self._seen[question["ticket"]], []
            return encode([_check(predicate, result, saw) for predicate, saw in zip(self._custom, seen)])
        if self._on_file:
            self._on_file(from_core(FileResult, question["file"]))
        return encode(None)


def _option(name: str, value: object) -> object:
    if name in _IN_SECONDS and isinstance(value, (int, float)):
        return value * 1000
    return os_text(value) if name in _PATHS else value


def _check(predicate: Predicate, result: Result, before: object) -> dict[str, object]:
    check = predicate.check(result, before)
    if not hasattr(check, "satisfied"):
        raise UsageError(f"{type(predicate).__name__}.check() must return a Check, not {check!r}")
    name, detail = (str(text).encode(errors="replace").decode() for text in (check.name, check.detail))
    return {"name": name, "satisfied": bool(check.satisfied), "detail": detail, "weak": bool(check.weak)}
