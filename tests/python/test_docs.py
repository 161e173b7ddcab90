"""The examples of the manual run as they are."""

import subprocess
import sys

import pytest
from support import ROOT, examples


@pytest.mark.parametrize(
    "script",
    [script for script in examples("python") if "SLURMCluster" not in script],
    ids=["notebook", "dask"],
)
def test_an_example_runs(script, tmp_path):
    (tmp_path / "pipelines").symlink_to(ROOT / "pipelines")
    (tmp_path / "example.py").write_text(script)
    printed = subprocess.check_output([sys.executable, "example.py"], cwd=tmp_path, text=True)
    assert "convolution" in printed
