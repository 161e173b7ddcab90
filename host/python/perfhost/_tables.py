"""DataFrames and other Arrow streams as inputs. The engine reads them as CSV."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from ._errors import UsageError
from ._optional import need

if TYPE_CHECKING:
    import pyarrow


@runtime_checkable
class Table(Protocol):
    """Whatever offers Arrow's PyCapsule interface."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class SavedTables:
    """Temporary files, which last as long as this object."""

    def __init__(self) -> None:
        self._folders: list[tempfile.TemporaryDirectory[str]] = []

    def __bool__(self) -> bool:
        return bool(self._folders)

    def save(self, table: Table) -> str:
        arrow = need("pyarrow")
        self._folders.append(tempfile.TemporaryDirectory(prefix="perfhost-"))
        name = f"table {len(self._folders)}"
        path = os.path.join(self._folders[-1].name, f"{name}.csv")
        reader = arrow.RecordBatchReader.from_stream(table)
        schema = arrow.schema(_plain_fields(reader.schema))
        lacks_source = "source" not in schema.names
        written = schema.append(arrow.field("source", arrow.string())) if lacks_source else schema
        with need("pyarrow.csv").CSVWriter(path, written) as writer:
            for batch in reader:
                columns = [
                    column.cast(field.type) for column, field in zip(batch, schema, strict=True)
                ]
                if lacks_source:
                    columns.append(arrow.repeat(name, len(batch)))
                writer.write(arrow.record_batch(columns, schema=written))
        return path


def _plain_fields(schema: pyarrow.Schema) -> Iterable[pyarrow.Field]:
    arrow = need("pyarrow")
    for field in schema:
        if arrow.types.is_nested(field.type) or arrow.types.is_duration(field.type):
            raise UsageError(
                f"the column {field.name!r} is {field.type}; make it a number or text, or drop it"
            )
        is_number = arrow.types.is_integer(field.type) or arrow.types.is_floating(field.type)
        yield arrow.field(field.name, field.type if is_number else arrow.string())
