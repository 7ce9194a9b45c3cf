"""Times the call that its argument describes, in JSON, and prints its median milliseconds in a list.

With `beside_subprocess`, subprocess.run takes turns with it, and its median comes second.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import didrun

request = json.loads(sys.argv[1])
command, task = request["command"], request.get("task", "run")


def judged() -> None:
    evidence = [getattr(didrun.evidence, kind)(*values) for kind, *values in request["evidence"]]
    if task == "each":
        assert didrun.each("*.t", command, evidence, cwd=request["cwd"], jobs=2).ok
    else:
        assert getattr(didrun, task)(command, evidence, cwd=request.get("cwd")).ok


def plain() -> None:
    subprocess.run(command, capture_output=True, check=True)


def milliseconds(call: Callable[[], None]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


calls = [judged, plain] if request.get("beside_subprocess") else [judged]
samples = [[milliseconds(call) for call in calls] for _ in range(request["rounds"])]
print(json.dumps([statistics.median(column) for column in zip(*samples)]))
