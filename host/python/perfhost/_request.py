"""From Python's values to the words that libperfhost takes."""

from __future__ import annotations

import ctypes
import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from . import _library
from ._errors import UsageError
from ._library import Phase
from ._tables import SavedTables, Table

PathLike: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = PathLike | Table | Iterable[PathLike | Table]
Scalar: TypeAlias = bool | int | float | PathLike
Value: TypeAlias = Scalar | Iterable[Scalar] | None


@dataclass(frozen=True)
class Request:
    """A perfhost_request that can be pickled, and run again."""

    pipeline: str | None
    pipeline_text: str | None
    inputs: tuple[str, ...]
    parameters: tuple[str, ...]
    options: tuple[str, ...]
    plugin_path: tuple[str, ...]
    stage: str | None
    threads: int
    strict: bool
    keep_going: bool
    phase: Phase = Phase.WHOLE
    survey_token: str | None = None
    tables: SavedTables = field(default_factory=SavedTables, compare=False)

    @staticmethod
    def of(
        pipeline: PathLike,
        inputs: Iterable[Inputs],
        *,
        stage: str | None,
        parameters: Mapping[str, Value],
        options: Mapping[str, Value],
        plugin_path: Inputs,
        threads: int | None,
        strict: bool,
        keep_going: bool,
    ) -> Request:
        if threads is not None and not 1 <= threads < 2**31:
            raise UsageError(f"threads is {threads}, which is no number of threads")
        is_text = isinstance(pipeline, str) and "\n" in pipeline
        tables = SavedTables()
        return Request(
            pipeline=None if is_text else os.fsdecode(pipeline),
            pipeline_text=str(pipeline) if is_text else None,
            inputs=tuple(path for given in inputs for path in _paths(given, tables)),
            parameters=tuple(_parameter_words(parameters)),
            options=tuple(_option_words(options)),
            plugin_path=tuple(_paths(plugin_path, tables)),
            stage=stage,
            threads=threads or 0,
            strict=strict,
            keep_going=keep_going,
            tables=tables,
        )

    def to_c(self) -> _library.Request:
        return _library.Request(
            struct_size=ctypes.sizeof(_library.Request),
            pipeline=_c_text(self.pipeline),
            pipeline_text=_c_text(self.pipeline_text),
            inputs=_c_list(self.inputs),
            parameters=_c_list(self.parameters),
            options=_c_list(self.options),
            plugin_path=_c_list(self.plugin_path),
            stage=_c_text(self.stage),
            threads=self.threads,
            strict=bool(self.strict),
            keep_going=bool(self.keep_going),
            phase=self.phase,
            survey_token=_c_text(self.survey_token),
            is_interrupted=_library.is_interrupted,
        )


def _items(value: object) -> list[object] | None:
    """None for a single value."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike | Mapping):
        return list(value)
    return None


def _paths(given: Inputs, tables: SavedTables) -> list[str]:
    if isinstance(given, Table):
        return [tables.save(given)]
    if hasattr(given, "read"):  # its lines would pass for paths
        raise TypeError("an input is a path, not an open file")
    paths = [given] if isinstance(given, str | bytes | os.PathLike) else given
    return [tables.save(path) if isinstance(path, Table) else os.fsdecode(path) for path in paths]


def _word(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Number):
        return str(value)
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"{name} is {value!r}, but must be text, a number, a bool, a path or a list")


def _parameter_words(parameters: Mapping[str, Value]) -> Iterator[str]:
    for name, value in parameters.items():
        if value is None:
            continue
        items = _items(value)
        # Unlike repeats, commas are an error where one value is wanted.
        words = [_word(name, item) for item in ([value] if items is None else items)]
        yield f"{name}={','.join(words)}"


def _option_words(options: Mapping[str, Value]) -> Iterator[str]:
    for name, value in options.items():
        if value is None:
            continue
        if (items := _items(value)) is None:
            yield f"{name}={_word(name, value)}"
        else:  # a JSON array of strings is a TOML array too
            yield f"{name}={json.dumps([_word(name, item) for item in items], ensure_ascii=False)}"


def _c_text(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:
        raise UsageError(f"{text!r} holds a NUL character")
    return None if text is None else os.fsencode(text)


def _c_list(texts: tuple[str, ...]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(texts) + 1))(*map(_c_text, texts), None)
