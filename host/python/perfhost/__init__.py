"""Turns the logs of ML libraries into performance answers, as DataFrames.

>>> import perfhost
>>> perfhost.run("roofline", "run.log", device="zen4").to_pandas()

`perfhost.dask` does the same for many logs on a cluster.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import cast

from . import _library
from ._errors import NoRecordsError, PerfhostError, PerfhostWarning, UsageError
from ._request import Inputs, PathLike, Request, Value
from ._result import Report, Result
from ._run import Diagnostic

__all__ = [
    "Diagnostic",
    "NoRecordsError",
    "PerfhostError",
    "PerfhostWarning",
    "Report",
    "Result",
    "UsageError",
    "__version__",
    "read",
    "report",
    "run",
]

__version__: str = _library.engine.perfhost_version().decode()


def run(
    pipeline: PathLike,
    /,
    *inputs: Inputs,
    stage: str | None = None,
    parameters: Mapping[str, Value] | None = None,
    options: Mapping[str, Value] | None = None,
    plugin_path: Inputs = (),
    threads: int | None = None,
    strict: bool = False,
    keep_going: bool = False,
    **named_parameters: Value,
) -> Result:
    """Runs a pipeline as `perfhost run` does, but gives its records and runs no sink.

    Args:
        pipeline: A shipped pipeline's name, a file, or TOML text of several lines.
        inputs: Files, folders, patterns and DataFrames or other Arrow streams, or lists of them.
        stage: The id of the stage whose records are wanted. By default the result is what the
            pipeline would write as CSV.
        parameters: For parameters that are named like an argument of this function.
        options: As `--set`: `{"sort.limit": 3}`.
        plugin_path: Folders that are searched for plugins first.
        threads: By default, one for each core.
        strict: Fail on a malformed record, rather than skip it.
        keep_going: Leave out, with a warning, an input that cannot be read.
        named_parameters: The pipeline's parameters, such as `device="mi300x"`. None is unset.

    Raises:
        PerfhostError: With the command line's message. A large result may also raise it later,
            while it is read.
    """
    request = Request.of(
        pipeline,
        inputs,
        stage=stage,
        parameters={**(parameters or {}), **named_parameters},
        options=options or {},
        plugin_path=plugin_path,
        threads=threads,
        strict=strict,
        keep_going=keep_going,
    )
    return Report(request) if pipeline == "report" and stage is None else Result(request)


def report(*inputs: Inputs, **parameters: Value) -> Report:
    """Gives the page of the pipeline `report`, which a notebook shows inline.

    `run("report", ...)` gives the same, and takes the other arguments of `run` too.
    """
    return cast(Report, run("report", *inputs, parameters=parameters))


def read(
    *inputs: Inputs,
    columns: Iterable[str] | None = None,
    events: Iterable[str] | None = None,
    plugin_path: Inputs = (),
    threads: int | None = None,
    strict: bool = False,
    keep_going: bool = False,
) -> Result:
    """Gives every record of logs in any format: the pipeline `records`.

    Args:
        columns: By default all. A large log is read much faster with fewer.
        events: Of "exec", "create" and "note"; by default "exec".

    The other arguments are those of `run`.
    """
    return run(
        "records",
        *inputs,
        columns=columns,
        events=events,
        plugin_path=plugin_path,
        threads=threads,
        strict=strict,
        keep_going=keep_going,
    )
