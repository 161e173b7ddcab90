"""Makes the benchmark's large inputs from small recordings. Each is made once and kept."""

import gzip
import itertools
import json
import random
import re
import sqlite3
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "pipelines/samples"
DATA = ROOT.parent / "shared/data"

# The batch size of a convolution, and the first dimension of any other shape.
LEADING_SIZE = re.compile(r"(?<=mb)\d+|(?<=,)\d+(?=x[\dx]+$)")
LINES_PER_BATCH_SIZE = 200


def recording(name: str, fallback: str) -> Path:
    """A full recording where the reference data is present, else the shipped sample."""
    return DATA / name if DATA.is_dir() else next(SAMPLES.glob(fallback))


class Inputs:
    def __init__(self, folder: Path, megabytes: int) -> None:
        self.folder = folder / f"{megabytes}MB"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.size = megabytes * 1_000_000
        self.model = recording("recorded/resnet50_v1.log", "onednn_resnet18.log")
        lines = self.model.read_text().splitlines()
        self.header = "".join(f"{line}\n" for line in lines if ",info," in line)
        cut = [line.rsplit(",", 1) for line in lines if ",exec," in line]
        self.calls = [(kernel, float(time)) for kernel, time in cut]

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            unfinished = self.folder / "unfinished"
            make(unfinished)
            unfinished.rename(path)
        return path

    def grown(self, name: str, head: str, pieces: Iterable[str], size: int, tail: str = "") -> Path:
        def write(path: Path) -> None:
            with path.open("w") as out:
                written = out.write(head)
                for piece in pieces:
                    if written >= size:
                        break
                    written += out.write(piece)
                out.write(tail)

        return self.made(name, write)

    def endless_calls(self, batch_sizes: int = 1) -> Iterator[tuple[str, float]]:
        """The model's calls again and again, with fresh times and so many batch sizes."""
        noise = random.Random(1)
        for number, (kernel, time) in enumerate(itertools.cycle(self.calls)):
            size = number // LINES_PER_BATCH_SIZE % batch_sizes + 1
            varied = LEADING_SIZE.sub(str(size), kernel) if batch_sizes > 1 else kernel
            yield varied, time * noise.uniform(0.9, 1.3)

    def log(self, name: str, batch_sizes: int, fraction: float = 1) -> Path:
        lines = (f"{kernel},{time:g}\n" for kernel, time in self.endless_calls(batch_sizes))
        return self.grown(name, self.header, lines, int(self.size * fraction))

    def plain(self) -> Path:
        return self.log("plain.log", 1)

    def many_kernels(self) -> Path:
        return self.log("5000_kernels.log", 5000 // len({kernel for kernel, _ in self.calls}))

    def all_different(self) -> Path:
        return self.log("all_different.log", 10**9)

    def changing_shapes(self) -> Path:
        return self.log("changing_shapes.log", 10**9, 0.2)

    def timestamps(self) -> Path:
        def lines() -> Iterator[str]:
            now = 1.79e12
            for kernel, time in self.endless_calls():
                yield f"{kernel.replace(',v1,', f',v1,{now:f},')},{time:g}\n"
                now += time + 0.01

        header = self.header.replace("template:", "template:timestamp,")
        return self.grown("timestamps.log", header, lines(), self.size)

    def vendor(self) -> Path:
        """For the SDK's example parser, with lines as long as oneDNN's."""

        def line(kernel: str, time: float) -> str:
            fields = kernel.split(",")
            return f"acme,run,{fields[5]},{' '.join(fields[1:-1])},{fields[-1]},{time:g}\n"

        lines = itertools.starmap(line, self.endless_calls())
        return self.grown("vendor.log", "acme,device,avx2,2\n", lines, self.size)

    def packed(self, program: str, plain: Path) -> Path:
        def pack(path: Path) -> None:
            with path.open("wb") as out:
                subprocess.run([program, "-c", plain], stdout=out, check=True)

        return self.made(f"{plain.stem}.{program}", pack)

    def small_logs(self, count: int) -> Path:
        """A folder of so many copies of the model's log."""
        text = self.model.read_text()

        def fill(folder: Path) -> None:
            folder.mkdir()
            for number in range(count):
                (folder / f"{number:04}.log").write_text(text)

        return self.made(f"{count}_logs", fill)

    def joined_logs(self, count: int) -> Path:
        text = self.model.read_text()
        return self.grown(f"{count}_joined.log", "", [text] * count, len(text) * count)

    def hundred_lines(self) -> Path:
        lines = self.model.read_text().splitlines(keepends=True)[:100]
        return self.grown("100_lines.log", "", lines, self.size)

    def trace(self) -> Path:
        """A PyTorch trace of half the size: a recording's events, repeated at later times."""
        path = recording("recorded/torchprof_resnet18.json", "pytorch_*")
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
        start = text.index("[", text.index('"traceEvents"')) + 1
        parts = re.split(r'(?<="ts": )(\d+)', text[start : text.rindex("]")])
        times = [int(part) for part in parts[1::2]]
        span = max(times) - min(times) + 1000

        def repeats() -> Iterator[str]:
            for turn in itertools.count():
                parts[1::2] = [str(time + turn * span) for time in times]
                yield ("," if turn else "") + "".join(parts)

        return self.grown("trace.json", text[:start], repeats(), self.size // 2, "]}\n")

    @staticmethod
    def gpu_steps() -> Iterator[str]:
        """The operators, launches and kernels of a training step on a GPU, at ever later times."""
        path = recording("public/pytorch/mi300_resnet_train.json.gz", "pytorch_training_h200*")
        events = [
            event
            for event in json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
            if event.get("ph") == "X" and event.get("cat") not in ("Trace", "python_function")
        ]
        origin = min(event["ts"] for event in events)
        period = max(event["ts"] + event["dur"] for event in events) - origin + 1000
        starts = [event.pop("ts") - origin for event in events]
        numbers = r'(?<="External id": )|(?<="correlation": )|(?<=ProfilerStep#)'
        texts = [
            re.sub(f"(?:{numbers})([0-9]+)", lambda found: f"\0{found[1]:0>8}", json.dumps(event))
            for event in events
        ]
        for turn in itertools.count():
            lines = (
                f'{{"ts":{start + turn * period:.3f},{text[1:]}'
                for start, text in zip(starts, texts, strict=True)
            )
            yield (",\n" if turn else "") + ",\n".join(lines).replace("\0", str(turn + 1))

    def gpu_trace(self) -> Path:
        return self.grown(
            "gpu.json", '{"traceEvents":[\n', self.gpu_steps(), self.size // 2, "]}\n"
        )

    def job(self, ranks: int) -> Path:
        """Gzipped traces, each a fiftieth of the size, that differ only in their rank."""

        def fill(folder: Path) -> None:
            folder.mkdir()
            events = gzip.compress(one.read_bytes(), compresslevel=6)
            for rank in range(ranks):
                head = json.dumps({"distributedInfo": {"rank": rank, "world_size": ranks}})
                (folder / f"{rank:04}.json.gz").write_bytes(
                    gzip.compress(f"{head[:-1]},".encode()) + events
                )

        steps = (
            re.sub('"Group size": [0-9]+', f'"Group size": {ranks}', s) for s in self.gpu_steps()
        )
        one = self.grown(f"one_of_{ranks}", '"traceEvents":[\n', steps, self.size // 55, "]}\n")
        return self.made(f"{ranks}_ranks", fill)

    def simple_format(self) -> tuple[Path, Path]:
        """A log of 60 kernels with times of any length, and a pack whose format file reads it."""
        noise = random.Random(1)
        kernels = [
            f"ACME {op} {rows}x{4096 >> n}"
            for op in ("fft", "softmax", "eltwise")
            for rows in (1, 16, 256, 4096)
            for n in range(5)
        ]
        block = "".join(
            f"{kernel} took {noise.lognormvariate(4, 1.5):.3f} us\n"
            for kernel in noise.choices(kernels, k=500_000)
        )
        log = self.grown("acme.log", "", itertools.repeat(block), self.size)
        return log, ROOT / "sdk/templates/pack"

    def nsys_export(self) -> Path:
        """Five kernels a kB, of 200 names, each with its launch and in a range."""
        count = self.size // 200
        script = (ROOT / "tests/cases/nsys_training.sql").read_text().partition("CREATE TEMP")[0]
        script = script.replace("page_size = 512", "journal_mode = OFF")
        script += f"""
            CREATE TEMP VIEW calls AS WITH RECURSIVE up(n) AS
              (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {count})
              SELECT n, n * 10000 AS t FROM up;
            INSERT INTO StringIds SELECT 99 + n, 'void kernel_' || n || '()' FROM calls LIMIT 200;
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT t + 2000, t + 3000 + n * 7919 % 5000,
              0, 7, n, 7 << 24, 100 + n % 200, 64, 1, 1, 128, 1, 1 FROM calls;
            INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT t, t + 1000, 7 << 24, n, 2 FROM calls;
            INSERT INTO NVTX_EVENTS SELECT t, t + 2000000, 59, 7 << 24, 'layer', NULL
              FROM calls WHERE n % 200 = 0;"""

        def fill(path: Path) -> None:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(script)

        return self.made("export.sqlite", fill)
