"""Programs written against earlier releases run unchanged."""

import subprocess
import sys

from support import ROOT, matmuls


def lines_of(release, folder):
    log = folder / "a.log"
    log.write_text(matmuls(2, ms=0.5) + matmuls(1, ms=2))
    line = [sys.executable, ROOT / f"tests/abi/{release}/program.py", log, folder]
    return subprocess.check_output(line, text=True).splitlines()


def test_the_program_of_release_1_gives_its_answers(tmp_path):
    assert lines_of("v1", tmp_path) == [
        "['op', 'time_ms'] {'op': 'matmul', 'time_ms': 0.5}",
        "3.0 2.0",
        "[{'op': 'matmul', 'calls': 3, 'total_ms': 3.0}]",
        "True",
        "NoRecordsError True",
        "UsageError True",
        "True True",
    ]
    assert (tmp_path / "records.parquet").exists()


def test_the_program_of_release_2_gives_its_answers(tmp_path):
    assert lines_of("v2", tmp_path) == ["True [3]", "b'PK'", "[{'op': 'matmul', 'total_ms': 3.0}]"]
