"""A program written against release 1.0 runs unchanged."""

import subprocess
import sys

from support import ROOT, matmuls


def test_the_frozen_program_gives_its_answers(tmp_path):
    log = tmp_path / "a.log"
    log.write_text(matmuls(2, ms=0.5) + matmuls(1, ms=2))
    line = [sys.executable, ROOT / "tests/abi/v1/program.py", log, tmp_path]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.stdout.splitlines() == [
        "['op', 'time_ms'] {'op': 'matmul', 'time_ms': 0.5}",
        "3.0 2.0",
        "[{'op': 'matmul', 'calls': 3, 'total_ms': 3.0}]",
        "True",
        "NoRecordsError True",
        "UsageError True",
        "True True",
    ], done.stderr
    assert (tmp_path / "records.parquet").exists()
