"""The records of a run, for any library that speaks Arrow."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import _library, _notebook
from ._errors import PerfhostError
from ._library import Wait
from ._optional import need
from ._request import PathLike, Request
from ._run import ArrowStream, Diagnostic, Run

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Result:
    """Records that can be read any number of times. `perfhost.run` and `perfhost.read` give one.

    A result of up to 65,536 records is complete when it is returned, and is kept. A larger one is
    made while it is read, so each further reading runs the pipeline again.
    """

    def __init__(self, request: Request, partials: ArrowStream | None = None) -> None:
        self._request = request
        self._partials = partials
        self._directory = os.stat(".")
        self._run = Run(request, partials)

    @property
    def columns(self) -> list[str]:
        capsule = self.__arrow_c_schema__()
        schema = _library.ArrowSchema.from_address(_library.schema_in(capsule))
        return [child.contents.name.decode() for child in schema.children[: schema.n_children]]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The notes and warnings so far. Those of a large result are complete once it is read."""
        return self._run.diagnostics()

    def __arrow_c_schema__(self) -> object:
        return self._run.schema() or self._run_again().schema() or self._raise_failure()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._open()[1]

    def to_arrow(self) -> pyarrow.Table:
        return need("pyarrow").RecordBatchReader.from_stream(self._finish()).read_all()

    def to_pandas(self) -> pandas.DataFrame:
        """Integers and booleans get pandas' nullable types. Needs pyarrow too."""
        return arrow_to_pandas(self.to_arrow())

    def to_polars(self) -> polars.DataFrame:
        frame: polars.DataFrame = need("polars").DataFrame(self._finish())
        return frame

    def to_parquet(self, path: PathLike, **writer_options: Any) -> None:
        """Writes batch by batch; the file appears only on success.

        `writer_options` go to `pyarrow.parquet.ParquetWriter`.
        """
        parquet = need("pyarrow.parquet")
        target = Path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
        run, capsule = self._open()
        try:
            with (
                need("pyarrow").RecordBatchReader.from_stream(Opened(capsule)) as reader,
                parquet.ParquetWriter(temporary, reader.schema, **writer_options) as writer,
            ):
                for batch in _batches(reader, run):
                    writer.write_batch(batch)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)

    def __repr__(self) -> str:
        name = self._request.pipeline or "a pipeline"
        return "\n".join([f"<perfhost.Result of {name}>", *map(str, self.diagnostics)])

    def _repr_html_(self) -> str | None:
        """The first rows. A pipe can be read only once, so its result is left alone."""
        if find_spec("pyarrow") is None or self._pipes():
            return None
        rows: list[dict[str, object]] = []
        run, capsule = self._open()
        with need("pyarrow").RecordBatchReader.from_stream(Opened(capsule)) as reader:
            for batch in _batches(reader, run):
                rows += batch.slice(0, _notebook.SHOWN_ROWS + 1).to_pylist()
                if len(rows) > _notebook.SHOWN_ROWS:
                    break
        shown = rows[: _notebook.SHOWN_ROWS]
        return _notebook.table_html(shown, len(rows) > len(shown), self.diagnostics)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a perfhost.Result cannot be pickled or copied; use to_arrow()")

    def _open(self) -> tuple[Run, object]:
        run = self._run
        if (capsule := run.stream()) is None:
            run = self._run_again()
            capsule = run.stream() or self._raise_failure()
        return run, capsule

    def _finish(self) -> ArrowStream:
        """Waits here, without the GIL, so that the reader meets no failure and no delay."""
        run, capsule = self._open()
        run.wait(Wait.END)
        return Opened(capsule)

    def _pipes(self) -> list[str]:
        return [path for path in self._request.inputs if path == "-" or Path(path).is_fifo()]

    def _run_again(self) -> Run:
        again = "this result was too large to keep, so reading it again runs its pipeline again"
        for path in self._pipes():
            raise PerfhostError(f"{again}; but {path} is a pipe")
        if not os.path.samestat(self._directory, os.stat(".")):
            raise PerfhostError(f"{again}; but the working directory has changed")
        self._run = run = Run(self._request, self._partials)
        return run

    def _raise_failure(self) -> NoReturn:
        self._run.wait(Wait.NONE)
        raise PerfhostError("another thread is reading this result")


class Report(Result):
    """Shows the page of `report` in a notebook. Its records are the page's kernels.

    The page is made when it is first asked for, by reading the inputs again.
    """

    def __init__(self, request: Request) -> None:
        super().__init__(replace(request, stage="kernels"))

    @cached_property
    def html(self) -> str:
        return _notebook.run_program(self._request, "--format=html", "--out=-")

    def save(self, path: PathLike) -> None:
        """Writes the page, or a workbook if the path ends in .xlsx."""
        _notebook.run_program(self._request, f"--out={os.fspath(path)}")

    def _repr_html_(self) -> str:
        return _notebook.frame_html(self.html)


class Opened:
    """Lends an open stream to a library that wants an object with the method."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def _batches(reader: pyarrow.RecordBatchReader, run: Run) -> Iterator[pyarrow.RecordBatch]:
    """Raises the run's own error in place of pyarrow's."""
    try:
        yield from reader
    except OSError:
        run.wait(Wait.NONE)
        raise


def arrow_to_pandas(table: pyarrow.Table) -> pandas.DataFrame:
    """With pandas' default types, one null would turn a column of integers into floats."""
    arrow, frames = need("pyarrow"), need("pandas")
    nullable = {arrow.int64(): frames.Int64Dtype(), arrow.bool_(): frames.BooleanDtype()}
    return table.to_pandas(types_mapper=nullable.get)
