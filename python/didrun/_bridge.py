"""Carries values and errors to and from the core."""

from __future__ import annotations

import errno
import functools
import json
import os
import re
from collections.abc import Iterable
from typing import Any, Union

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Pattern = Union[str, "re.Pattern[str]"]

_FLAG_LETTERS = {"a": re.A.value, "i": re.I.value, "m": re.M.value, "s": re.S.value, "x": re.X.value}


class UsageError(TypeError, ValueError):
    """A bad argument, found before anything was run."""


def _convert(value: object) -> object:
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter, flag in _FLAG_LETTERS.items() if value.flags & flag)
        return {"source": value.pattern, "dialect": "python", "flags": flags}
    if isinstance(value, (set, frozenset, range)):
        return list(value)
    return {"unfit": repr(value)}


encode = json.JSONEncoder(default=_convert).encode


def os_text(path: object) -> object:
    """An argument or a path as the core takes it: text, or the list of its bytes where it is not UTF-8."""
    if not isinstance(path, (str, bytes, os.PathLike)):
        return path
    raw = os.fsencode(path)
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return list(raw)


def as_list(texts: object) -> object:
    if isinstance(texts, (str, bytes, os.PathLike)):
        return [os_text(texts)]
    return [os_text(text) for text in texts] if isinstance(texts, Iterable) else texts


@functools.cache
def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


@functools.cache
def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)


def unwrap(envelope: dict[str, Any]) -> Any:
    error = envelope.get("error")
    if error is None:
        return envelope["value"]
    if error["kind"] == "usage":
        raise UsageError(error["message"])
    if error["kind"] == "system":
        # OSError makes itself a FileNotFoundError or the like, by the number.
        raise OSError(getattr(errno, error["code"], errno.EIO), error["message"])
    raise RuntimeError(error["message"])
