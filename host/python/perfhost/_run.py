"""One perfhost_run."""

from __future__ import annotations

import itertools
import os
from dataclasses import dataclass
from typing import Literal, Protocol

from . import _library
from ._errors import NoRecordsError, PerfhostError, UsageError
from ._library import State, Wait, bridge, engine
from ._request import Request

_NOTE = 1
_ERRORS = {State.NO_RECORDS: NoRecordsError, State.WRONG_USAGE: UsageError}


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


@dataclass(frozen=True)
class Diagnostic:
    """A line that the command line would print on standard error."""

    severity: Literal["note", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.severity}: {self.message}"


@dataclass(frozen=True)
class Survey:
    inputs: tuple[str, ...]
    token: str
    needs_merge: bool


class Run:
    def __init__(self, request: Request, partials: ArrowStream | None = None) -> None:
        """Returns once the run has ended or has records waiting. Raises if it has failed."""
        c_request = request.to_c()
        if partials is not None:
            capsule = partials.__arrow_c_stream__()
            c_request.partials = _library.stream_in(capsule)
        self._handle = engine.perfhost_run_start(c_request)
        if self._handle is None:
            raise MemoryError
        self._owner = bridge.perfhost_python_own_run(self._handle)
        self.wait(Wait.READY)

    def wait(self, until: Wait) -> State:
        """Raises if the run has failed."""
        state = State(engine.perfhost_run_wait(self._handle, until))
        if state not in (State.RUNNING, State.DONE):
            message = engine.perfhost_run_error(self._handle).decode(errors="replace")
            raise _ERRORS.get(state, PerfhostError)(message)
        return state

    def stream(self) -> object | None:
        """A capsule; None if the records have been read, or the run has failed."""
        capsule: object = bridge.perfhost_python_new_stream()
        has_failed = engine.perfhost_run_stream(self._handle, _library.stream_in(capsule))
        return None if has_failed else capsule

    def schema(self) -> object | None:
        """A capsule; None if the run has failed."""
        capsule: object = bridge.perfhost_python_new_schema()
        has_failed = engine.perfhost_run_schema(self._handle, _library.schema_in(capsule))
        return None if has_failed else capsule

    def diagnostics(self) -> list[Diagnostic]:
        reports = (engine.perfhost_run_report(self._handle, i) for i in itertools.count())
        return [
            Diagnostic(
                "note" if report.contents.severity == _NOTE else "warning",
                report.contents.message.decode(errors="replace"),
            )
            for report in itertools.takewhile(bool, reports)
        ]

    def survey(self) -> Survey:
        survey = engine.perfhost_run_survey(self._handle).contents
        inputs = itertools.takewhile(bool, (survey.inputs[i] for i in itertools.count()))
        return Survey(
            tuple(map(os.fsdecode, inputs)), os.fsdecode(survey.token), bool(survey.needs_merge)
        )
