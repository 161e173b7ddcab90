"""Times perfhost beside its peers, and prints a Markdown table of the ratios and their targets."""

import argparse
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from contestants import (
    Answer,
    Contestant,
    csv_totals,
    mawk,
    output_of,
    peak_megabytes,
    peer,
    program,
    race,
)
from inputs import Inputs

BY_SHAPE = ("--by", "op", "shape")


def row(work: str, measured: str, target: str = "", is_met: bool | None = None) -> None:
    verdict = {None: "", True: "yes", False: "**no**"}[is_met]
    print(f"| {work} | {measured} | {target} | {verdict} |", flush=True)


def faster(work: str, times: dict[str, float], name: str, least: float | None) -> None:
    if name not in times:
        row(work, f"{name} is not installed: skipped")
        return
    ratio = times[name] / times["perfhost"]
    measured = f"{times['perfhost']:.3f} s, {ratio:.1f}x as fast as {name} ({times[name]:.3f} s)"
    row(work, measured, *((f"at least {least:g}x", ratio >= least) if least else ()))


def within(work: str, times: dict[str, float], name: str, most: float) -> None:
    ratio = times["perfhost"] / times[name]
    measured = f"{times['perfhost']:.3f} s, {ratio:.2f}x the time of {name} ({times[name]:.3f} s)"
    row(work, measured, f"at most {most:g}x", ratio <= most)


def only(keys: str, answer: Callable[[], Answer]) -> Callable[[], Answer]:
    return lambda: {key: value for key, value in answer().items() if key in keys.split()}


class Bench:
    def __init__(self, build: Path, inputs: Inputs, rounds: int) -> None:
        self.build = build
        self.inputs = inputs
        self.rounds = rounds

    def command(self, *words: str | Path) -> list[str | Path]:
        return [self.build / "bin/perfhost", "run", *words]

    def script(self, *words: str | Path) -> str:
        return shlex.join(map(str, self.command(*words)))

    def perfhost(self, *words: str | Path, name: str = "perfhost") -> Contestant:
        command = self.command(*words)
        return program(name, command, lambda: csv_totals(command))

    def beside_wc(self, work: str, ours: Contestant, log: Path, most: float) -> None:
        """Checks the totals against mawk's, which is not timed here."""
        wc = program("`wc -l`", ["wc", "-l", log], only("calls total_ms", mawk(log).answer))
        within(work, race([ours, wc], 3 * self.rounds), "`wc -l`", most)

    def summary(self) -> None:
        log, work = self.inputs.plain(), "`summary --by op shape`"
        ours = self.perfhost("summary", log, *BY_SHAPE)
        self.beside_wc(work, ours, log, 1.6)
        peers = [peer("Polars", "polars", log), peer("DuckDB", "duckdb", log), mawk(log)]
        times = race([ours, *peers], self.rounds)
        for name, least in [("Polars", 4), ("DuckDB", 6), ("mawk", None)]:
            faster(work, times, name, least)

    def roofline(self) -> None:
        plain, stamped = self.inputs.plain(), self.inputs.timestamps()
        self.beside_wc("`roofline`", self.perfhost("roofline", plain), plain, 2)
        self.beside_wc(
            "`roofline`, with timestamps", self.perfhost("roofline", stamped), stamped, 2.5
        )

    def vendor(self) -> None:
        log, plugins = self.inputs.vendor(), self.build / "tests/plugins"
        ours = self.perfhost("summary", log, "--plugin-path", plugins, *BY_SHAPE)
        self.beside_wc("`summary`, the SDK's example parser", ours, log, 1.6)

    def kernels(self) -> None:
        log = self.inputs.many_kernels()
        ours = self.perfhost("summary", log, *BY_SHAPE)
        times = race([ours, peer("Polars", "polars", log)], self.rounds)
        faster("`summary --by op shape`, 5,000 kernels", times, "Polars", 2)

    def different(self) -> None:
        log, work = self.inputs.all_different(), "`summary`, nearly every line different"
        times = race(
            [self.perfhost("summary", log), peer("DuckDB", "duckdb", log, "op")], self.rounds
        )
        faster(work, times, "DuckDB", 1)
        ours = self.perfhost("summary", log, *BY_SHAPE)
        times = race([ours, peer("DuckDB", "duckdb", log)], self.rounds)
        faster("the same `--by op shape`, sorting all groups", times, "DuckDB", 1)

    def csv(self) -> None:
        log, work = self.inputs.plain(), "`conv_efficiency`, every record to CSV"
        copy = self.inputs.folder / "copy.csv"
        writer = peer("DuckDB", "duckdb-copy", log, copy)
        if writer is None:
            row(work, "DuckDB is not installed: skipped")
            return
        writer.answer()
        their_bytes = copy.stat().st_size
        copy.unlink()
        counts = output_of(["sh", "-c", self.script("conv_efficiency", log) + " | wc -lc"])
        lines, our_bytes = map(int, counts.split())
        ours = program(
            "perfhost", self.command("conv_efficiency", log), lambda: {"calls": lines - 1}
        )
        times = race([ours, peer("DuckDB", "duckdb-copy", log, "/dev/null")], self.rounds)
        rate, theirs = our_bytes / times["perfhost"] / 1e6, their_bytes / times["DuckDB"] / 1e6
        measured = f"{rate:.0f} MB/s, {rate / theirs:.1f}x DuckDB's `COPY` ({theirs:.0f} MB/s)"
        row(work, measured, "at least 2x", rate >= 2 * theirs)

    def discard(self) -> None:
        log, pipeline = self.inputs.plain(), Path(__file__).with_name("discard.toml")
        command = self.command(pipeline, log, "--plugin-path", self.build / "tests/plugins")
        seconds = race([program("perfhost", command)], self.rounds)["perfhost"]
        rate = log.stat().st_size / seconds / 1e9
        row(
            "parse, extract and roofline of every record",
            f"{rate:.1f} GB/s",
            "at least 1.5",
            rate >= 1.5,
        )

    def report(self) -> None:
        log = self.inputs.plain()
        command = self.command("report", log, "-o", self.inputs.folder / "report.html")
        self.beside_wc("`report`", program("perfhost", command), log, 6)

    def archives(self) -> None:
        for name in ["gzip", "zstd"]:
            packed, tool = self.inputs.packed(name), f"`{name} -dc`"
            unpacked = self.perfhost("summary", self.inputs.plain())
            contestants = [
                self.perfhost("summary", packed),
                program(tool, [name, "-dc", packed], unpacked.answer),
            ]
            within(f"`summary`, {name}", race(contestants, self.rounds), tool, 1.2)

    def trace(self) -> None:
        trace, work = self.inputs.trace(), "`summary`, PyTorch trace of half the size"
        command = self.command("summary", trace)
        ours = program(
            "perfhost", command, only("calls", lambda: csv_totals(command, "convolution"))
        )
        faster(
            work, race([ours, peer("`json.load`", "json", trace)], self.rounds), "`json.load`", 5
        )
        load = shlex.join(
            [sys.executable, str(Path(__file__).with_name("peers.py")), "json", str(trace)]
        )
        our_peak = peak_megabytes("measured " + self.script("summary", trace))
        their_peak = peak_megabytes(f"measured {load}")
        measured = f"{our_peak:.0f} MB resident against {their_peak:.0f} MB"
        row(work, measured, "a tenth", our_peak <= their_peak / 10)

    def nsys(self) -> None:
        export, work = self.inputs.nsys_export(), "`summary --by name`, Nsight export"
        query = """SELECT count(*), sum(calls), sum(ns) / 1e6 FROM (SELECT count(*) AS calls,
            sum(end - start) AS ns FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY demangledName)"""
        command: list[str | Path] = ["sqlite3", "-readonly", export, query]

        def answer() -> Answer:
            numbers = map(float, output_of(command).split("|"))
            return dict(zip(["groups", "calls", "total_ms"], numbers, strict=True))

        ours = self.perfhost("summary", export, "--by", "name")
        times = race([ours, program("`sqlite3`", command, answer)], self.rounds)
        within(work, times, "`sqlite3`", 2)
        peak = peak_megabytes("measured " + self.script("summary", export, "--by", "name"))
        row(work, f"{peak:.0f} MB resident", "under 200 MB", peak < 200)

    def pattern(self) -> None:
        log, pack = self.inputs.simple_format()
        command = ["env", f"PERFHOST_PATH={pack}", *self.command("summary", log, *BY_SHAPE)]
        ours = program("perfhost", command, lambda: csv_totals(command))
        theirs = mawk(log, '/^ACME/ { calls++; total[$2 " " $3] += $5 / 1000 }', " ")
        times = race([ours, theirs], self.rounds)
        faster("`summary --by op shape`, a format file", times, "mawk", 2)

    def files(self) -> None:
        folder, whole = self.inputs.small_logs(2000)
        times = race(
            [self.perfhost("summary", folder), self.perfhost("summary", whole, name="whole")],
            self.rounds,
        )
        measured = f"{times['perfhost']:.3f} s against {times['whole']:.3f} s as one file"
        is_met = times["perfhost"] <= 1.5 * times["whole"] + 0.2
        row("`summary`, 2,000 small logs", measured, "at most 1.5x + 0.2 s", is_met)

    def start(self) -> None:
        seconds = race([self.perfhost("summary", self.inputs.hundred_lines())], 30)["perfhost"]
        row("`summary`, 100 lines", f"{seconds * 1000:.1f} ms", "under 20 ms", seconds < 0.02)

    def threads(self) -> None:
        log = self.inputs.plain()
        one = self.perfhost("summary", log, "--threads", "1", name="one thread")
        two = self.perfhost("summary", log, "--threads", "2")
        faster("`summary`, two threads", race([two, one], 3 * self.rounds), "one thread", 1.7)

    def memory(self) -> None:
        log, summary = shlex.quote(str(self.inputs.plain())), self.script("summary", "-")
        # The peak is reached when a thread stalls, so both sizes get the same time for that.
        once = max(peak_megabytes(f"cat {log} | measured {summary}") for _ in range(10))
        tenfold = peak_megabytes(f"cat {f'{log} ' * 10} | measured {summary}")
        measured = f"{once:.0f} MB resident, and {tenfold:.0f} MB for ten times the input"
        row("`summary`, piped", measured, "under 100 MB, the same", tenfold < min(100, 1.1 * once))


WORKS = ["summary", "roofline", "vendor", "kernels", "different", "csv", "discard", "report"]
WORKS += ["archives", "trace", "nsys", "pattern", "files", "start", "threads", "memory"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", nargs="+", choices=WORKS, default=WORKS)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    inputs = Inputs(given.build / "bench", given.megabytes)
    bench = Bench(given.build, inputs, given.rounds)
    print(f"{given.megabytes} MB grown from {inputs.model.name}; medians\n")
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    for work in given.only:
        getattr(bench, work)()


if __name__ == "__main__":
    main()
