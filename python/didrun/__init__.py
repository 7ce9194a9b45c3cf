"""Runs a command and says whether it ran, whether it failed, and whether that was the right failure.

>>> result = run(["echo", "3 passed"], evidence=[evidence.count(r"(\\d+) passed")])
>>> result.state
'ran-and-passed'
"""

from . import evidence
from .core import (
    DID_NOT_RUN,
    EXIT_DID_NOT_RUN,
    EXIT_WRONG_FAILURE,
    RAN_AND_FAILED,
    RAN_AND_FAILED_WRONGLY,
    RAN_AND_PASSED,
    VERSION,
    each,
    exit_code_for,
    once,
    report,
    run,
)
from .results import Case, Check, FileResult, OnceResult, Part, Result, Session, Tests

__version__ = VERSION
__all__ = [
    "DID_NOT_RUN",
    "EXIT_DID_NOT_RUN",
    "EXIT_WRONG_FAILURE",
    "RAN_AND_FAILED",
    "RAN_AND_FAILED_WRONGLY",
    "RAN_AND_PASSED",
    "Case",
    "Check",
    "FileResult",
    "OnceResult",
    "Part",
    "Result",
    "Session",
    "Tests",
    "each",
    "evidence",
    "exit_code_for",
    "once",
    "report",
    "run",
]
