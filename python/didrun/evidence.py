"""The predicates: what would show that a command did something."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from typing import Any

from . import _native
from ._bridge import Path, Pattern, UsageError, as_list, encode, os_text, unwrap
from .results import Check as Check
from .results import Result, to_core


class PatternError(UsageError, re.error):
    """A pattern that does not compile, or that empty output would satisfy."""

    def __init__(self, message: str) -> None:
        re.error.__init__(self, message)


class Predicate:
    """Subclass this for evidence of your own. It never holds for a result that is `truncated`."""

    name = "a custom predicate"
    weak = False

    def before(self) -> Any:
        """Called before the command starts. `check` gets what it returns."""
        return None

    def check(self, result: Result, before: Any) -> Check:
        raise NotImplementedError


@functools.lru_cache(maxsize=64)
def _described(description: str) -> Any:
    """Cached, since a loop of runs makes the same predicates again and again."""
    return unwrap(_native.describe(description))


class _BuiltIn(Predicate):
    """A description that the core acts on. Called directly, it takes paths from our own directory."""

    def __init__(self) -> None:
        described = _described(encode(self._describe()))
        self.name, self.weak = described["name"], described["weak"]

    def _describe(self) -> dict[str, Any]:
        raise NotImplementedError

    def before(self) -> Any:
        return unwrap(_native.before(encode(self._describe())))

    def check(self, result: Result, before: Any = None) -> Check:
        observed = to_core(result) or {}
        observed.pop("state", None)
        return Check(**unwrap(_native.check(encode(self._describe()), encode(observed), before)))


class _OfPattern(_BuiltIn):
    _kind: str

    def __init__(self, pattern: Pattern, where: str = "output") -> None:
        self.pattern, self.where = pattern, where
        try:
            super().__init__()
        except UsageError as error:
            raise PatternError(str(error)) from None

    @property
    def re(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def _describe(self) -> dict[str, Any]:
        return {"kind": self._kind, "pattern": self.pattern, "where": self.where}


class Matches(_OfPattern):
    """The output matches. `where` is `output`, `stdout` or `stderr`."""

    _kind = "matches"


class Rejects(_OfPattern):
    """The output does not match. Alone, this is not evidence."""

    _kind = "rejects"


class Count(_OfPattern):
    """The number in the first group is at least `minimum`. `by` is `max`, `sum`, `min` or `matches`."""

    def __init__(self, pattern: Pattern, minimum: int = 1, where: str = "output", by: str = "max") -> None:
        self.minimum, self.by = minimum, by
        super().__init__(pattern, where)

    def _describe(self) -> dict[str, Any]:
        options = {"min": self.minimum, "where": self.where, "by": self.by}
        return {"kind": "count", "pattern": self.pattern, "options": options}


class Wrote(_BuiltIn):
    """The run wrote this file, or one in this directory or glob."""

    def __init__(self, path: Path) -> None:
        self.path = path
        super().__init__()

    def _describe(self) -> dict[str, Any]:
        return {"kind": "wrote", "path": os_text(self.path)}


class Coverage(Wrote):
    """An LCOV, Cobertura or Go profile written during the run has a line hit."""

    def _describe(self) -> dict[str, Any]:
        return {**super()._describe(), "kind": "coverage"}


class WroteEach(Wrote):
    """The run wrote it in every directory that the wildcard matches, as in `packages/*/dist`."""

    def _describe(self) -> dict[str, Any]:
        return {**super()._describe(), "kind": "wroteEach"}


class Mentions(_BuiltIn):
    """The output names every file that matches. A glob that starts with `!` leaves files out."""

    def __init__(self, globs: Path | Iterable[Path]) -> None:
        self.globs = as_list(globs)
        super().__init__()

    def _describe(self) -> dict[str, Any]:
        return {"kind": "mentions", "globs": self.globs}


class Reads(Mentions):
    """The command's own processes opened every file that matches. It takes Linux."""

    def __init__(self, globs: Path | Iterable[Path], *, allow_untraced: bool = False) -> None:
        self.allow_untraced = allow_untraced
        super().__init__(globs)

    def _describe(self) -> dict[str, Any]:
        return {"kind": "reads", "globs": self.globs, "options": {"allowUntraced": self.allow_untraced}}


class TookAtLeast(_BuiltIn):
    """The command took at least `ms` milliseconds. Weak."""

    def __init__(self, ms: float) -> None:
        self.ms = ms
        super().__init__()

    def _describe(self) -> dict[str, Any]:
        return {"kind": "tookAtLeast", "ms": self.ms}


class Exits(_BuiltIn):
    """It exited with a code that means a silent tool really ran. Weak."""

    def __init__(self, codes: int | Iterable[int]) -> None:
        self.codes = {codes} if isinstance(codes, int) else set(codes)
        super().__init__()

    def _describe(self) -> dict[str, Any]:
        return {"kind": "exits", "codes": self.codes}


class _OfTests(_BuiltIn):
    __test__ = False  # Or pytest collects `Tests` wherever it is imported.

    def __init__(self, minimum: int, max_skipped: int | None) -> None:
        self.minimum, self.max_skipped = minimum, max_skipped
        super().__init__()

    def _rule(self) -> dict[str, Any]:
        return {"min": self.minimum, "maxSkipped": self.max_skipped}


class Tests(_OfTests):
    """A test runner's ordinary output shows at least `minimum` tests executed."""

    def __init__(
        self,
        runner: str | None = None,
        minimum: int = 1,
        *,
        max_skipped: int | None = None,
        allow_empty: str | Iterable[str] = (),
    ) -> None:
        self.runner, self.allow_empty = runner, as_list(allow_empty)
        super().__init__(minimum, max_skipped)

    def _describe(self) -> dict[str, Any]:
        options = {**self._rule(), "runner": self.runner, "allowEmpty": self.allow_empty}
        return {"kind": "tests", "options": options}


class TestsPattern(_OfTests):
    """Like `Tests`, for any runner: sums the groups named `passed`, `failed`, `skipped` and `total`."""

    def __init__(self, pattern: Pattern, minimum: int = 1, *, max_skipped: int | None = None) -> None:
        self.pattern = pattern
        super().__init__(minimum, max_skipped)

    def _describe(self) -> dict[str, Any]:
        return {"kind": "testsPattern", "pattern": self.pattern, "options": self._rule()}


class Tap(_OfTests):
    """TAP on stdout, or in files written during the run, shows at least `minimum` tests executed."""

    def __init__(self, path: Path | None = None, minimum: int = 1, *, max_skipped: int | None = None) -> None:
        self.path = path
        super().__init__(minimum, max_skipped)

    def _describe(self) -> dict[str, Any]:
        kind = "tap" if self.path is None else "tapFile"
        return {"kind": kind, "path": os_text(self.path), "options": self._rule()}


class Junit(_OfTests):
    """JUnit reports written during the run show at least `minimum` tests executed."""

    def __init__(self, path: Path, minimum: int = 1, *, max_skipped: int | None = None) -> None:
        self.path = path
        super().__init__(minimum, max_skipped)

    def _describe(self) -> dict[str, Any]:
        return {"kind": "junit", "path": os_text(self.path), "options": self._rule()}


def _description(predicate: object) -> dict[str, Any] | None:
    """None for a predicate that has code of its own to run, even if it inherits from a built-in one."""
    if not isinstance(predicate, _BuiltIn):
        return None
    for name in ("before", "check"):
        if getattr(getattr(predicate, name), "__func__", None) is not getattr(_BuiltIn, name):
            return None
    return predicate._describe()


matches = Matches
rejects = Rejects
count = Count
wrote = Wrote
wrote_each = WroteEach
mentions = Mentions
reads = Reads
took_at_least = TookAtLeast
exits = Exits
tests = Tests
tests_pattern = TestsPattern
tap = Tap
junit = Junit
coverage = Coverage
