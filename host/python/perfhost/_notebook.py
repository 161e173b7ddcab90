"""What a notebook shows. Every text of a log is escaped."""

from __future__ import annotations

import html
import subprocess
from collections.abc import Iterable, Mapping, Sequence

from . import _library
from ._errors import PerfhostError
from ._request import Request
from ._run import Diagnostic

SHOWN_ROWS = 10
_LONGEST_CELL = 80


def table_html(
    rows: Sequence[Mapping[str, object]], has_more: bool, diagnostics: Iterable[Diagnostic]
) -> str:
    """Leaves out the columns that are null in all of the rows."""
    names = [
        name for name in (rows[0] if rows else ()) if any(row[name] is not None for row in rows)
    ]
    lines = ["".join(f"<th>{html.escape(name)}</th>" for name in names)]
    lines += ["".join(f"<td>{_cell(row[name])}</td>" for name in names) for row in rows]
    count = f"The first {len(rows)} rows." if has_more else f"Rows: {len(rows)}."
    table = "".join(f"<tr>{line}</tr>" for line in lines)
    notes = "".join(f"<li>{html.escape(str(diagnostic))}</li>" for diagnostic in diagnostics)
    # These classes keep Jupyter from reading text between dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>'
        f"<p>{count}</p><ul>{notes}</ul></div>"
    )


def _cell(value: object) -> str:
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    return html.escape(text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…")


def frame_html(page: str) -> str:
    """In a sandbox, the page cannot reach the notebook."""
    return (
        '<iframe sandbox="allow-scripts allow-downloads" title="perfhost report" '
        f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
    )


def run_program(request: Request, *flags: str) -> str:
    """Only the program runs sinks. Gives what it prints."""
    parameters = (word.partition("=") for word in request.parameters)
    words = [f"--{name.replace('_', '-')}={value}" for name, _, value in parameters]
    words += [f"--set={option}" for option in request.options]
    words += [f"--plugin-path={folder}" for folder in request.plugin_path]
    words += [f"--threads={request.threads}"] if request.threads else []
    words += ["--strict"] * request.strict + ["--keep-going"] * request.keep_going
    command = [str(_library.program), "run", str(request.pipeline), "--quiet", *words, *flags]
    done = subprocess.run([*command, "--", *request.inputs], capture_output=True, check=False)
    if done.returncode != 0:
        raise PerfhostError(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return done.stdout.decode()
