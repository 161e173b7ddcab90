"""libperfhost.h and bridge.c, as ctypes sees them."""

from __future__ import annotations

import atexit
import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_void_p, py_object
from enum import IntEnum
from pathlib import Path
from typing import Any

_ENGINE = "lib/libperfhost.so.1"
_BRIDGE = "lib/libperfhost_python.so"


class Phase(IntEnum):
    WHOLE = 0
    SURVEY = 1
    PARTIAL = 2
    MERGE = 3


class State(IntEnum):
    RUNNING = 0
    DONE = 1
    FAILED = 2
    NO_RECORDS = 3
    WRONG_USAGE = 4
    CANCELLED = 5


class Wait(IntEnum):
    NONE = 0
    READY = 1
    END = 2


class Request(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("pipeline", c_char_p),
        ("pipeline_text", c_char_p),
        ("inputs", POINTER(c_char_p)),
        ("parameters", POINTER(c_char_p)),
        ("options", POINTER(c_char_p)),
        ("plugin_path", POINTER(c_char_p)),
        ("stage", c_char_p),
        ("threads", c_int32),
        ("strict", c_int32),
        ("keep_going", c_int32),
        ("phase", c_int32),
        ("survey_token", c_char_p),
        ("partials", c_void_p),
        ("is_interrupted", c_void_p),
        ("context", c_void_p),
    )


class Survey(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("inputs", POINTER(c_char_p)),
        ("token", c_char_p),
        ("needs_merge", c_int32),
    )


class Report(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("message", c_char_p),
        ("topic", c_char_p),
        ("option", c_char_p),
        ("line", c_int64),
        ("severity", c_int32),
    )


class ArrowSchema(ctypes.Structure):
    """The members up to `children`."""


ArrowSchema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(ArrowSchema))),
)


def _find_prefix() -> Path:
    """A wheel puts perfhost's install tree at the root of the environment that holds it."""
    here = Path(__file__).absolute()
    for folder in (*here.parents, Path(sys.prefix)):  # the last for an editable install
        if (folder / _BRIDGE).is_file():
            return folder
    raise ImportError(f"no folder above {here.parent} holds {_BRIDGE}; install perfhost with pip")


def _version_of(library: Path) -> list[int]:
    return [int(part) for part in library.resolve().name.split(".") if part.isdigit()]


def _load_conda_libraries() -> None:
    """A process holds one library of each name, so ours would break conda's later imports."""
    folder = Path(sys.base_prefix, "lib")
    names = ["libz.so.1", "libzstd.so.1", "libsqlite3.so.0"]
    # Where the system's C++ runtime is the newer, perhaps only that one can serve perfhost.
    runtime = "libstdc++.so.6"
    systems = [*Path("/usr").glob(f"lib*/{runtime}"), *Path("/usr/lib").glob(f"*-gnu/{runtime}")]
    if all(_version_of(folder / runtime) >= _version_of(other) for other in systems):
        names.append(runtime)
    for name in names:
        if (folder / name).is_file():
            ctypes.CDLL(str(folder / name))


def _declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, name)
    function.restype = result
    function.argtypes = arguments


_prefix = _find_prefix()
if Path(sys.base_prefix, "conda-meta").is_dir():
    _load_conda_libraries()

program = _prefix / "bin" / "perfhost"
# Calls into a CDLL release the GIL; those into a PyDLL keep it.
engine = ctypes.CDLL(str(_prefix / _ENGINE))
_declare(engine, "perfhost_version", c_char_p)
_declare(engine, "perfhost_run_start", c_void_p, POINTER(Request))
_declare(engine, "perfhost_run_wait", c_int32, c_void_p, c_int32)
_declare(engine, "perfhost_run_schema", c_int32, c_void_p, c_void_p)
_declare(engine, "perfhost_run_stream", c_int32, c_void_p, c_void_p)
_declare(engine, "perfhost_run_error", c_char_p, c_void_p)
_declare(engine, "perfhost_run_report", POINTER(Report), c_void_p, c_int32)
_declare(engine, "perfhost_run_survey", POINTER(Survey), c_void_p)
_declare(engine, "perfhost_cancel_all", None)
atexit.register(engine.perfhost_cancel_all)  # another library may still hold a stream

bridge = ctypes.PyDLL(str(_prefix / _BRIDGE))
_declare(bridge, "perfhost_python_own_run", py_object, c_void_p)
_declare(bridge, "perfhost_python_new_stream", py_object)
_declare(bridge, "perfhost_python_new_schema", py_object)
is_interrupted = ctypes.cast(bridge.perfhost_python_is_interrupted, c_void_p)

# A prototype of our own, since other packages share the attributes of ctypes.pythonapi.
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def stream_in(capsule: object) -> int:
    return int(_capsule_pointer(capsule, b"arrow_array_stream"))


def schema_in(capsule: object) -> int:
    return int(_capsule_pointer(capsule, b"arrow_schema"))
