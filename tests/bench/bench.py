"""Times perfhost beside its peers, and prints a Markdown table of what it measures."""

import argparse
import math
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from contestants import (
    Answer,
    Contestant,
    busy_ms,
    csv_rows,
    csv_totals,
    kernel_ms,
    mawk,
    output_of,
    peak_megabytes,
    peer,
    program,
    race,
    usage_of,
)
from inputs import Inputs

BY_SHAPE = ("--by", "op", "shape")


def row(work: str, measured: str) -> None:
    print(f"| {work} | {measured} |", flush=True)


def faster(work: str, times: dict[str, float], name: str) -> None:
    if name not in times:
        row(work, f"{name} is not installed: skipped")
        return
    ours, theirs = times["perfhost"], times[name]
    row(work, f"{ours:.3f} s, {theirs / ours:.1f}x as fast as {name} ({theirs:.3f} s)")


def within(work: str, times: dict[str, float], name: str, more: str = "") -> None:
    ours, theirs = times["perfhost"], times[name]
    row(work, f"{ours:.3f} s, {ours / theirs:.2f}x the time of {name} ({theirs:.3f} s){more}")


def require(is_right: bool, claim: str) -> None:
    if not is_right:
        sys.exit(f"a wrong answer: it should be that {claim}")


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

    def beside_wc(self, work: str, ours: Contestant, log: Path) -> None:
        """Checks the totals against mawk's, which is not timed here."""
        wc = program("`wc -l`", ["wc", "-l", log], only("calls total_ms", mawk(log).answer))
        within(work, race([ours, wc], 3 * self.rounds), "`wc -l`")

    def summary(self) -> None:
        log, work = self.inputs.plain(), "`summary --by op shape`"
        ours = self.perfhost("summary", log, *BY_SHAPE)
        self.beside_wc(work, ours, log)
        peers = [peer("Polars", "polars", log), peer("DuckDB", "duckdb", log), mawk(log)]
        times = race([ours, *peers], self.rounds)
        for name in ["Polars", "DuckDB", "mawk"]:
            faster(work, times, name)

    def roofline(self) -> None:
        plain, stamped = self.inputs.plain(), self.inputs.timestamps()
        self.beside_wc("`roofline`", self.perfhost("roofline", plain), plain)
        self.beside_wc("`roofline`, with timestamps", self.perfhost("roofline", stamped), stamped)

    def vendor(self) -> None:
        log, plugins = self.inputs.vendor(), self.build / "tests/plugins"
        ours = self.perfhost("summary", log, "--plugin-path", plugins, *BY_SHAPE)
        self.beside_wc("`summary`, the SDK's example parser", ours, log)

    def kernels(self) -> None:
        log = self.inputs.many_kernels()
        ours = self.perfhost("summary", log, *BY_SHAPE)
        times = race([ours, peer("Polars", "polars", log)], self.rounds)
        faster("`summary --by op shape`, 5,000 kernels", times, "Polars")

    def different(self) -> None:
        log, work = self.inputs.all_different(), "`summary`, nearly every line different"
        times = race(
            [self.perfhost("summary", log), peer("DuckDB", "duckdb", log, "op")], self.rounds
        )
        faster(work, times, "DuckDB")
        ours = self.perfhost("summary", log, *BY_SHAPE)
        times = race([ours, peer("DuckDB", "duckdb", log)], self.rounds)
        faster("the same `--by op shape`, a million groups", times, "DuckDB")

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
        row(work, measured)

    def discard(self) -> None:
        log, pipeline = self.inputs.plain(), Path(__file__).with_name("discard.toml")
        command = self.command(pipeline, log, "--plugin-path", self.build / "tests/plugins")
        seconds = race([program("perfhost", command)], self.rounds)["perfhost"]
        rate = log.stat().st_size / seconds / 1e9
        row(
            "parse, extract and roofline of every record",
            f"{rate:.1f} GB/s",
        )

    def report(self) -> None:
        log = self.inputs.plain()
        command = self.command("report", log, "-o", self.inputs.folder / "report.html")
        self.beside_wc("`report`", program("perfhost", command), log)

    def archives(self) -> None:
        for name in ["gzip", "zstd"]:
            packed, tool = self.inputs.packed(name, self.inputs.plain()), f"`{name} -dc`"
            unpacked = self.perfhost("summary", self.inputs.plain())
            contestants = [
                self.perfhost("summary", packed),
                program(tool, [name, "-dc", packed], unpacked.answer),
            ]
            within(f"`summary`, {name}", race(contestants, self.rounds), tool)

    def trace(self) -> None:
        trace, work = self.inputs.trace(), "`summary`, a CPU trace of half the size"
        command = self.command("summary", trace)
        ours = program(
            "perfhost", command, only("calls", lambda: csv_totals(command, "convolution"))
        )
        faster(work, race([ours, peer("`json.load`", "json", trace)], self.rounds), "`json.load`")
        load = shlex.join(
            [sys.executable, str(Path(__file__).with_name("peers.py")), "json", str(trace)]
        )
        our_peak = peak_megabytes("measured " + self.script("summary", trace))
        their_peak = peak_megabytes(f"measured {load}")
        measured = f"{our_peak:.0f} MB resident against {their_peak:.0f} MB"
        row(work, measured)

    def resident(self, *words: str | Path) -> str:
        return f", {peak_megabytes('measured ' + self.script(*words)):.0f} MB resident"

    def device_time(self, trace: Path) -> Contestant:
        command = self.command("summary", trace)

        def answer() -> Answer:
            rows = [each for each in csv_rows(command) if each["scope"] == "device"]
            return {"device_ms": sum(float(each["total_ms"]) for each in rows)}

        return program("perfhost", command, answer)

    def gpu(self) -> None:
        trace = self.inputs.gpu_trace()
        wc = program("`wc -l`", ["wc", "-l", trace], lambda: kernel_ms(trace))
        times = race([self.device_time(trace), wc], 3 * self.rounds)
        work = "of a GPU trace of half the size"
        within(f"`summary` {work}", times, wc.name, self.resident("summary", trace))

        steps = csv_rows(self.command("steps", trace, "--whole"))
        busy = sum(float(each["step_ms"]) - float(each["idle_ms"]) for each in steps)
        require(
            math.isclose(busy, busy_ms(trace), rel_tol=1e-6), "the device is busy during its work"
        )
        page = self.inputs.folder / "report.html"
        for words in [("steps", trace), ("report", trace, "-o", page)]:
            times = race([program("perfhost", self.command(*words)), wc], 3 * self.rounds)
            within(f"`{words[0]}` of the same", times, wc.name, self.resident(*words))

        packed = self.inputs.packed("gzip", trace)
        plain = program("plain", self.command("summary", trace), wc.answer)
        times = race([self.device_time(packed), plain, peer("zlib", "zlib", packed)], self.rounds)
        more = f"; zlib's inflate alone takes {times['zlib']:.3f} s"
        times["the plain trace"] = times["plain"]
        within("`summary` of the same, gzipped", times, "the plain trace", more)

    def ranks(self) -> None:
        folder = self.inputs.job(1024)
        rows = csv_rows(self.command("ranks", folder))
        require([int(each["rank"]) for each in rows] == list(range(1024)), "each rank has a row")
        require(all(float(each["wait_ms"] or 0) == 0 for each in rows), "equal ranks do not wait")
        used = usage_of("measured " + self.script("ranks", folder))
        measured = (
            f"{used.seconds:.1f} s on {used.cores:.1f} cores, {used.megabytes:.0f} MB resident"
        )
        row("`ranks`, 1,024 gzipped traces of a fiftieth of the size", measured)

    def shapes(self) -> None:
        log, page = self.inputs.changing_shapes(), self.inputs.folder / "report.html"
        total = csv_rows(self.command("compare", log, log))[-1]
        require(total["verdict"] == "same", "a log equals itself")
        race([self.perfhost("summary", log, *BY_SHAPE), mawk(log)], 1)
        for words in [("advise", log), ("report", log, "-o", page), ("compare", log, log)]:
            seconds = race([program("perfhost", self.command(*words))], self.rounds)["perfhost"]
            work = f"`{words[0]}`, a fifth of the size, with shapes that never repeat"
            row(work, f"{seconds:.2f} s{self.resident(*words)}")

    def each(self) -> None:
        folder = self.inputs.small_logs(5000)
        command = self.command(Path(__file__).with_name("each.toml"), folder)
        totals = [line for line in output_of(command).splitlines() if line != "calls"]
        require(totals == [str(len(self.inputs.calls))] * 5000, "each log has its calls")
        used = usage_of("measured " + shlex.join(map(str, command)))
        row(
            "`for_each`, 5,000 small logs",
            f"{used.seconds:.1f} s, {used.megabytes:.0f} MB resident",
        )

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
        within(work, times, "`sqlite3`")
        peak = peak_megabytes("measured " + self.script("summary", export, "--by", "name"))
        row(work, f"{peak:.0f} MB resident")

    def pattern(self) -> None:
        log, pack = self.inputs.simple_format()
        command = ["env", f"PERFHOST_PATH={pack}", *self.command("summary", log, *BY_SHAPE)]
        ours = program("perfhost", command, lambda: csv_totals(command))
        theirs = mawk(log, '/^ACME/ { calls++; total[$2 " " $3] += $5 / 1000 }', " ")
        times = race([ours, theirs], self.rounds)
        faster("`summary --by op shape`, a format file", times, "mawk")

    def files(self) -> None:
        folder, whole = self.inputs.small_logs(2000), self.inputs.joined_logs(2000)
        times = race(
            [self.perfhost("summary", folder), self.perfhost("summary", whole, name="whole")],
            self.rounds,
        )
        measured = f"{times['perfhost']:.3f} s against {times['whole']:.3f} s as one file"
        row("`summary`, 2,000 small logs", measured)

    def start(self) -> None:
        seconds = race([self.perfhost("summary", self.inputs.hundred_lines())], 30)["perfhost"]
        row("`summary`, 100 lines", f"{seconds * 1000:.1f} ms")

    def threads(self) -> None:
        log = self.inputs.plain()
        one = self.perfhost("summary", log, "--threads", "1", name="one thread")
        two = self.perfhost("summary", log, "--threads", "2")
        faster("`summary`, two threads", race([two, one], 3 * self.rounds), "one thread")

    def memory(self) -> None:
        log, summary = shlex.quote(str(self.inputs.plain())), self.script("summary", "-")
        # The peak is reached when a thread stalls, so both sizes get the same time for that.
        once = max(peak_megabytes(f"cat {log} | measured {summary}") for _ in range(10))
        tenfold = peak_megabytes(f"cat {f'{log} ' * 10} | measured {summary}")
        measured = f"{once:.0f} MB resident, and {tenfold:.0f} MB for ten times the input"
        row("`summary`, piped", measured)


WORKS = ["summary", "roofline", "vendor", "kernels", "different", "csv", "discard", "report"]
WORKS += [
    "archives",
    "trace",
    "gpu",
    "ranks",
    "shapes",
    "nsys",
    "pattern",
    "files",
    "each",
    "start",
]
WORKS += ["threads", "memory"]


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
    print("| Work | Measured |\n|---|---|")
    for work in given.only:
        getattr(bench, work)()


if __name__ == "__main__":
    main()
