"""Runs a pipeline over many logs on the current Dask cluster, a task for each file.

Workers parse, run the row stages, and reduce their own file: for `aggregate` to its groups, and for
`steps`, `collectives` and `ranks` to its steps and collectives. Only those travel, to the calling
process, which merges them and runs the remaining stages. Every worker needs the same perfhost, and
must see the inputs under the same paths as the caller.
"""

from __future__ import annotations

import logging
import os
import socket
import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dask.dataframe
import distributed
import pyarrow
from dask.base import compute
from dask.delayed import delayed

from ._errors import NoRecordsError, PerfhostError, PerfhostWarning, UsageError
from ._library import Phase
from ._request import Inputs, PathLike, Request, Value
from ._result import Opened, Result, arrow_to_pandas
from ._run import Diagnostic, Run, Survey

if TYPE_CHECKING:
    import pandas

__all__ = ["read", "run", "to_parquet"]

_log = logging.getLogger("perfhost")


def run(
    pipeline: PathLike,
    /,
    *inputs: Inputs,
    stage: str | None = None,
    parameters: Mapping[str, Value] | None = None,
    options: Mapping[str, Value] | None = None,
    plugin_path: Inputs = (),
    threads: int | None = 1,
    strict: bool = False,
    keep_going: bool = False,
    **named_parameters: Value,
) -> dask.dataframe.DataFrame:
    """Gives the records of `perfhost.run`, which has the same arguments. `threads` is per task.

    If a stage merges the files, the work is done before this returns. Otherwise the frame is lazy,
    and has a partition for each file.

    Raises:
        UsageError: Also for a stage that cannot be spread over workers, which it names.
    """
    plan = _Plan.of(
        Request.of(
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
    )
    frame: dask.dataframe.DataFrame
    if plan.needs_merge:
        merged = _merge(plan)
        frame = dask.dataframe.from_pandas(merged.to_pandas(), npartitions=1, sort=False)
        _tell(merged.diagnostics)
    else:
        if all(part.may_be_empty for part in plan.parts):
            compute(delayed(_require_records)([part.request for part in plan.parts]))
        meta = arrow_to_pandas(plan.schema.empty_table())
        frame = dask.dataframe.from_map(_read_frame, plan.parts, meta=meta, label="perfhost-read")
    return frame


def read(
    *inputs: Inputs,
    columns: Iterable[str] | None = None,
    events: Iterable[str] | None = None,
    plugin_path: Inputs = (),
    threads: int | None = 1,
    strict: bool = False,
    keep_going: bool = False,
) -> dask.dataframe.DataFrame:
    """Gives the records of `perfhost.read` as a lazy frame, with a partition for each file."""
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


def to_parquet(
    pipeline: PathLike,
    /,
    *inputs: Inputs,
    directory: PathLike,
    stage: str | None = None,
    parameters: Mapping[str, Value] | None = None,
    options: Mapping[str, Value] | None = None,
    plugin_path: Inputs = (),
    threads: int | None = 1,
    strict: bool = False,
    keep_going: bool = False,
    **named_parameters: Value,
) -> list[Path]:
    """Writes what `run` gives to a new or empty `directory`, and returns the files in order.

    Each worker streams its input to a file of its own, so a log need not fit in memory. A merged
    result is one file.
    """
    folder = Path(directory).absolute()
    if folder.is_dir() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty, and its files would pass for records")
    plan = _Plan.of(
        Request.of(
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
    )
    paths = [folder / f"part-{number:07}.parquet" for number in range(len(plan.parts))]
    if plan.needs_merge:
        merged = _merge(plan)
        merged.to_parquet(paths[0])
        _tell(merged.diagnostics)
        return paths[:1]
    outcomes = _compute(_write_file, plan.parts, paths)
    _check(outcomes)
    return [path for path, outcome in zip(paths, outcomes, strict=True) if outcome.has_records]


@dataclass(frozen=True)
class _Part:
    """The work on one input."""

    request: Request
    schema: pyarrow.Schema
    may_be_empty: bool
    # Dask takes equal tasks for one, but the file may have changed since the last.
    reading: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class _Outcome:
    diagnostics: list[Diagnostic]
    has_records: bool = True
    table: pyarrow.Table | None = None


@dataclass(frozen=True)
class _Plan:
    request: Request
    schema: pyarrow.Schema
    parts: list[_Part]
    needs_merge: bool

    @staticmethod
    def of(request: Request) -> _Plan:
        request = _anchored(request)
        ((survey, schema, diagnostics),) = _compute(_survey, [request])
        _tell(diagnostics)
        request = replace(request, survey_token=survey.token)
        named = set(request.inputs)
        parts = [
            _Part(
                replace(request, phase=Phase.PARTIAL, inputs=(path,)),
                schema,
                # As on one machine, a folder may hold a stray file.
                may_be_empty=request.keep_going or not (request.strict or path in named),
            )
            for path in survey.inputs
        ]
        return _Plan(request, schema, parts, survey.needs_merge)


def _anchored(request: Request) -> Request:
    """Workers have working directories of their own."""
    if "-" in request.inputs:
        raise UsageError("workers cannot read standard input; save it to a file")
    if request.tables:
        raise UsageError("workers cannot read a DataFrame of the caller's; use perfhost.run")

    def anchor(path: str) -> str:
        return os.path.join(os.getcwd(), path) if path else path

    pipeline = request.pipeline
    is_file = pipeline is not None and ("/" in pipeline or "." in pipeline)
    return replace(
        request,
        pipeline=anchor(pipeline) if pipeline and is_file else pipeline,
        inputs=tuple(map(anchor, request.inputs)),
        plugin_path=tuple(map(anchor, request.plugin_path)),
    )


def _compute(function: Callable[..., object], *arguments: Iterable[object]) -> tuple[Any, ...]:
    """As `map`, with a task for each call."""
    task = delayed(function, pure=False)
    # Dask would otherwise take each argument apart, to look for tasks in it.
    calls = zip(*([delayed(x, traverse=False) for x in xs] for xs in arguments), strict=True)
    return tuple(compute(*(task(*call) for call in calls)))


def _merge(plan: _Plan) -> Result:
    request = replace(plan.request, phase=Phase.MERGE)
    nothing = plan.schema.empty_table()
    # Finds what is wrong with the later stages before the cluster is put to work.
    try:
        Run(request, nothing)
    except UsageError:
        raise
    except PerfhostError:
        pass  # a stage such as `steps` refuses to run on nothing
    outcomes = _compute(_read_table, plan.parts)
    _check(outcomes)
    tables = [outcome.table for outcome in outcomes if outcome.has_records]
    return Result(request, pyarrow.concat_tables(tables))


def _check(outcomes: Iterable[_Outcome]) -> None:
    outcomes = list(outcomes)
    diagnostics = [diagnostic for outcome in outcomes for diagnostic in outcome.diagnostics]
    if not any(outcome.has_records for outcome in outcomes):
        raise NoRecordsError("\n".join(diagnostic.message for diagnostic in diagnostics))
    _tell(diagnostics)


def _tell(diagnostics: Iterable[Diagnostic], warn: Callable[..., None] = warnings.warn) -> None:
    for diagnostic in dict.fromkeys(diagnostics):
        if diagnostic.severity == "warning":
            warn(diagnostic.message, PerfhostWarning)
        else:
            _log.info("%s", diagnostic.message)


# ---- On the workers


def _survey(request: Request) -> tuple[Survey, pyarrow.Schema, list[Diagnostic]]:
    surveyed = Run(replace(request, phase=Phase.SURVEY))
    schema = pyarrow.RecordBatchReader.from_stream(Opened(surveyed.stream())).schema
    return surveyed.survey(), schema, surveyed.diagnostics()


def _attempt(part: _Part, consume: Callable[[Result], pyarrow.Table | None]) -> _Outcome:
    try:
        result = Result(part.request)
    except NoRecordsError as error:
        if not part.may_be_empty:
            raise
        warning = Diagnostic("warning", f"{error}; the run goes on without it")
        return _Outcome([warning], has_records=False)
    table = consume(result)
    return _Outcome([_seen_from_afar(told) for told in result.diagnostics], table=table)


def _require_records(requests: Iterable[Request]) -> None:
    """Reads only until it meets a record."""
    faults = []
    for request in requests:
        try:
            Result(request)
        except NoRecordsError as error:
            faults.append(str(error))
        else:
            return
    raise NoRecordsError("\n".join(faults))


def _seen_from_afar(diagnostic: Diagnostic) -> Diagnostic:
    """A stage that measures "this machine" gives another answer on each worker."""
    if "this machine" not in diagnostic.message:
        return diagnostic
    return Diagnostic(
        "warning",
        f"{diagnostic.message}; but this machine is the worker {socket.gethostname()}, and "
        "others may differ, so name a device",
    )


def _read_table(part: _Part) -> _Outcome:
    return _attempt(part, Result.to_arrow)


def _write_file(part: _Part, path: Path) -> _Outcome:
    return _attempt(part, lambda result: result.to_parquet(path))


def _read_frame(part: _Part) -> pandas.DataFrame:
    outcome = _read_table(part)
    _tell(outcome.diagnostics, distributed.warn)  # which forwards to the client
    return arrow_to_pandas(outcome.table if outcome.has_records else part.schema.empty_table())
