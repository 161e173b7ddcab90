"""Runs that wait on a pipe: streaming, the GIL and Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading

import pyarrow
import pytest
from support import matmuls

import perfhost

PATIENCE_S = 60
MORE_THAN_IS_KEPT = 200_000


@pytest.fixture
def pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


def test_records_come_before_the_input_ends_while_other_threads_run(pipe):
    has_seen_batch = threading.Event()

    def write():  # it would never get the GIL if the run held it
        with pipe.open("w") as file:
            file.write(matmuls(MORE_THAN_IS_KEPT))
            file.write(matmuls(1 if has_seen_batch.wait(PATIENCE_S) else 0))

    threading.Thread(target=write, daemon=True).start()
    result = perfhost.read(pipe, columns=["line"])
    reader = pyarrow.RecordBatchReader.from_stream(result)
    first = reader.read_next_batch()
    has_seen_batch.set()
    assert first.num_rows + reader.read_all().num_rows == MORE_THAN_IS_KEPT + 1
    with pytest.raises(perfhost.PerfhostError, match="is a pipe"):
        result.to_arrow()


@pytest.mark.parametrize(
    "statement",
    [
        "perfhost.run('summary', '-')",
        "perfhost.read('-', columns=['line']).to_arrow()",
        "perfhost.read('-', columns=['line']).to_parquet('a.parquet')",
        "pyarrow.table(perfhost.read('-', columns=['line']))",
    ],
)
def test_ctrl_c_ends_a_wait_and_the_interpreter_goes_on(statement, tmp_path):
    script = f"""
import perfhost, pyarrow, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    try:
        {statement}
    except OSError:  # pyarrow's own, which the interrupt follows
        print(end="")
except KeyboardInterrupt:
    print("interrupted")
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script], text=True, cwd=tmp_path, **pipes
    ) as child:
        child.stdin.write(matmuls(MORE_THAN_IS_KEPT))  # returns only once the run has read it
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE_S) == 0
        assert child.stdout.read() == "interrupted\n"
    assert list(tmp_path.iterdir()) == []


def test_a_run_under_way_is_stopped_before_the_interpreter_exits(tmp_path):
    (tmp_path / "a.log").write_text(matmuls(MORE_THAN_IS_KEPT))
    script = """
import atexit
atexit.register(lambda: reader.read_all())  # runs after perfhost's own
import perfhost, pyarrow
reader = pyarrow.RecordBatchReader.from_stream(perfhost.read("a.log"))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=PATIENCE_S
    )
    assert done.returncode == 0
    assert done.stderr.endswith(b"the run was cancelled\n")
