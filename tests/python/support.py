"""The command line, which gives the expected answers, and logs to ask about."""

import csv
import io
import math
import re
import subprocess
from pathlib import Path

import pytest

import perfhost

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "pipelines" / "samples"
RESNET = SAMPLES / "onednn_resnet18.log"
H200 = ROOT / "pipelines/samples/pytorch_training_h200.json.gz"
TFLITE = SAMPLES / "tflite_keyword_synthetic.log"
PREFIX = perfhost._library._find_prefix()

MATMUL = (
    "onednn_verbose,primitive,exec,cpu,matmul,gemm:jit,undef,"
    "src_f32::blocked:ab::f0 wei_f32::blocked:ab::f0 dst_f32::blocked:ab::f0,,,{m}x8:8x4,{ms}\n"
)


def matmuls(count, ms=0.5, m=16):
    return MATMUL.format(m=m, ms=ms) * count


def command(*words):
    words = [PREFIX / "bin" / "perfhost", "run", *words]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def command_rows(*words):
    done = command(*words)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def command_error(*words):
    done = command(*words)
    assert done.returncode != 0
    errors = re.findall(r"^error: (.*(?:\n  .*)*)", done.stderr, flags=re.MULTILINE)
    return "\n".join(errors)


def assert_same_rows(table, rows):
    """Compares an Arrow table with rows of CSV, cell by cell."""
    assert rows
    assert table.column_names == list(rows[0])
    assert table.num_rows == len(rows)
    for got, wanted in zip(table.to_pylist(), rows, strict=True):
        for name, value in got.items():
            if value is None:
                assert wanted[name] == "", name
            elif isinstance(value, float) and not math.isnan(value):
                assert value == pytest.approx(float(wanted[name]), rel=1e-9, abs=1e-12), name
            else:
                assert str(value).lower() == wanted[name].lower(), name


def examples(language):
    """The blocks of docs/python.md."""
    manual = (ROOT / "docs" / "python.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
