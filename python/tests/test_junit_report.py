"""An outside parser reads what `--report-junit` writes."""

import subprocess
import sys

from junitparser import Error, Failure, JUnitXml


def test_junitparser_reads_the_report(tmp_path):
    (tmp_path / "a.sh").write_text(r"printf '1..3\nok 1 <&\001\nok 2 same\nnot ok 3 same\n'")
    (tmp_path / "b.sh").write_text("echo 1..0")
    (tmp_path / "c.sh").write_text(r"printf ']]>\000\377'")
    flags = ["*.sh", "--tap", "--report-junit", "r.xml"]
    subprocess.run([sys.executable, "-m", "didrun", "each", *flags, "--", "sh"], cwd=tmp_path)
    report = JUnitXml.fromfile(str(tmp_path / "r.xml"))
    cases = [(case.name, [type(result) for result in case.result]) for suite in report for case in suite]
    assert cases == [
        ("<&\ufffd", []),
        ("same", []),
        ("same (2)", [Failure]),
        ("b.sh", [Error]),
        ("c.sh", [Error]),
    ]
    assert (report.tests, report.failures, report.errors) == (5, 1, 2)
