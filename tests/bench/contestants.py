"""Commands that do a piece of work: how each is timed, and how it gives its answer."""

import csv
import json
import math
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

Answer = dict[str, float]
Command = Sequence[str | Path]


def output_of(command: Command) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def peak_megabytes(script: str) -> float:
    """Of the command that follows `measured` in a shell script."""
    define = 'measured() { /usr/bin/time -f %M -o /dev/fd/3 "$@" > /dev/null; }; exec 3>&1; '
    return int(output_of(["bash", "-c", define + script])) / 1000


@dataclass
class Contestant:
    name: str
    seconds: Callable[[], float]
    answer: Callable[[], Answer] = dict


def program(name: str, command: Command, answer: Callable[[], Answer] = dict) -> Contestant:
    def seconds() -> float:
        timer = ["hyperfine", "-N", "--runs=1", "--style=none", "--export-json=/dev/stdout"]
        report = output_of([*timer, shlex.join(map(str, command))])
        return float(json.JSONDecoder().raw_decode(report.strip())[0]["results"][0]["mean"])

    return Contestant(name, seconds, answer)


def csv_totals(command: Command, op: str | None = None) -> Answer:
    rows = csv.DictReader(output_of([*command, "--format", "csv"]).splitlines())
    groups = [
        (int(row["calls"]), float(row["time_ms"])) for row in rows if op in (None, row.get("op"))
    ]
    return {
        "groups": len(groups),
        "calls": sum(calls for calls, _ in groups),
        "total_ms": sum(calls * time for calls, time in groups),
    }


ONEDNN_RULE = '/,exec,|,run,/ { calls++; total[$6 "," $(NF - 1)] += $NF }'


def mawk(log: Path, rule: str = ONEDNN_RULE, separator: str = ",") -> Contestant:
    script = """END { for (key in total) { groups++; sum += total[key] }
                      printf "%d %d %.6f", groups, calls, sum }"""
    command: Command = ["mawk", "-F", separator, f"{rule} {script}", log]

    def answer() -> Answer:
        numbers = map(float, output_of(command).split())
        return dict(zip(["groups", "calls", "total_ms"], numbers, strict=True))

    return program("mawk", command, answer)


def peer(name: str, query: str, *arguments: str | Path) -> Contestant | None:
    """None if its library is not installed."""
    if find_spec(query.partition("-")[0]) is None:
        return None
    command: Command = [sys.executable, Path(__file__).with_name("peers.py"), query, *arguments]
    return Contestant(
        name,
        lambda: json.loads(output_of(command))["seconds"],
        lambda: json.loads(output_of(command))["answer"],
    )


def race(contestants: Sequence[Contestant | None], rounds: int) -> dict[str, float]:
    """Checks that the answers agree, then times all in turn. Gives each one's median seconds."""
    present = [contestant for contestant in contestants if contestant is not None]
    agreed: Answer = {}
    for contestant in present:
        for key, value in contestant.answer().items():
            if not math.isclose(agreed.setdefault(key, value), value, rel_tol=1e-9):
                sys.exit(f"{contestant.name} gives {key} = {value}, but others give {agreed[key]}")
    times: dict[str, list[float]] = {contestant.name: [] for contestant in present}
    for _ in range(rounds):
        for contestant in present:
            times[contestant.name].append(contestant.seconds())
    return {name: statistics.median(seconds) for name, seconds in times.items()}
