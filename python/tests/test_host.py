"""The extension inside somebody else's process."""

import os
import signal
import subprocess
import sys
import threading

import didrun
import pytest
from didrun import evidence

RAN = [evidence.matches("ran")]


def test_a_run_releases_the_gil(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    # The write cannot begin before the command has started, and the command cannot end without it.
    writer = threading.Thread(target=fifo.write_text, args=("ran",))
    writer.start()
    assert didrun.run(["cat", fifo], RAN, timeout=60).ok
    writer.join()


def test_ctrl_c_raises_and_stops_the_command():
    code = """import didrun, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
didrun.run(["sh", "-c", "sleep 600 & echo $!; wait"], [didrun.evidence.matches("ran")], inherit=True)"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as host:
        pid = host.stdout.readline().decode().strip()
        host.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in host.communicate(timeout=60)[1]
    assert subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout.strip()[:1] in (
        b"",
        b"Z",
    )


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_it_works_after_a_fork():
    assert didrun.run(["echo", "ran"], RAN).ok
    if (pid := os.fork()) == 0:
        os._exit(didrun.exit_code_for(didrun.run(["sh", "-c", "echo ran; sleep 600"], RAN, timeout=0.5)))
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 124
    assert didrun.run(["echo", "ran"], RAN).ok
