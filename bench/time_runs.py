"""time_runs.py ROUNDS COMMAND...: prints the median milliseconds of subprocess.run and of didrun.run."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import didrun

rounds, command = int(sys.argv[1]), sys.argv[2:]


def plain() -> None:
    subprocess.run(command, capture_output=True, check=True)


def judged() -> None:
    assert didrun.run(command, evidence=[didrun.evidence.count(r"(\d+) passed")]).ok


def milliseconds(call: Callable[[], None]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


samples = [(milliseconds(plain), milliseconds(judged)) for _ in range(rounds)]
print(json.dumps([statistics.median(column) for column in zip(*samples)]))
