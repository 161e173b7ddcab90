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


@dataclass
class Usage:
    megabytes: float
    seconds: float
    cores: float


def usage_of(script: str) -> Usage:
    """Of the command that follows `measured` in a shell script."""
    timer = '/usr/bin/time -f "%M %e %U %S" -o /dev/fd/3 "$@" > /dev/null'
    report = output_of(["bash", "-c", f"measured() {{ {timer}; }}; exec 3>&1; {script}"])
    kilobytes, seconds, user, system = map(float, report.split())
    return Usage(kilobytes / 1000, seconds, (user + system) / max(seconds, 0.01))


def peak_megabytes(script: str) -> float:
    return usage_of(script).megabytes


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
    rows = csv_rows(command)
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


def kernel_ms(trace: Path) -> Answer:
    """The time of the work on the device, in a trace with an event on each line."""
    script = r"""/"cat": "(kernel|gpu_mem)/ { split($2, after, /[,}]/); sum += after[1] }
                 END { printf "%.6f", sum / 1000 }"""
    return {"device_ms": float(output_of(["mawk", "-F", '"dur": ', script, trace]))}


def busy_ms(trace: Path) -> float:
    """The union of that work."""
    busy = reached = 0.0
    with trace.open() as lines:
        work = (line for line in lines if '"cat": "kernel"' in line or '"cat": "gpu_mem' in line)
        events = (json.JSONDecoder().raw_decode(line)[0] for line in work)
        for start, end in sorted((each["ts"], each["ts"] + each["dur"]) for each in events):
            busy += max(end - max(start, reached), 0)
            reached = max(reached, end)
    return busy / 1000


def csv_rows(command: Command) -> list[dict[str, str]]:
    return list(csv.DictReader(output_of([*command, "--format", "csv"]).splitlines()))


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
