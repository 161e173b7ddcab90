"""perfhost.dask, on a real scheduler and two worker processes, all on loopback."""

import contextlib
import gzip
import importlib
import json
import os
import signal
import subprocess
import sys

import distributed
import pyarrow
import pyarrow.parquet
import pytest
from support import RESNET, SAMPLES, TFLITE, assert_same_rows, command_rows, matmuls

import perfhost
import perfhost.dask

LOGS = 200
RANKS = 64
PATIENCE_S = 120
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextlib.contextmanager
def start_cluster(folder):
    """Gives a client, and the processes of the workers by name."""
    with contextlib.ExitStack() as stack:

        def start(program, *words):
            meeting = ["--scheduler-file", folder / "scheduler.json"]
            line = [sys.executable, "-m", "dask", program, *LOOPBACK, *meeting, *words]
            process = stack.enter_context(subprocess.Popen(line, cwd=folder))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = {
            name: start("worker", "--name", name, "--nthreads", "1", "--no-nanny") for name in "ab"
        }
        client = distributed.Client(
            scheduler_file=str(folder / "scheduler.json"), timeout=PATIENCE_S
        )
        stack.enter_context(client).wait_for_workers(len(workers), timeout=PATIENCE_S)
        yield client, workers


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Logs that differ in length, times and kernels."""
    folder = tmp_path_factory.mktemp("fleet")
    lines = RESNET.read_text().splitlines(keepends=True)
    for number in range(LOGS):
        own = matmuls(1 + number % 5, ms=(number + 1) / 8, m=1 + number % 17)
        (folder / f"{number:03}.log").write_text("".join(lines[: 40 + number]) + own)
    return folder


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Ranks that meet twice in each of three steps. Rank 5 computes 300 us longer each time."""

    def event(category, name, start, length, **arguments):
        place = {"pid": 1, "tid": 1, "ts": start, "dur": length}
        return {"ph": "X", "cat": category, "name": name, **place, "args": arguments}

    def kernel(name, launch, start, length, **arguments):
        return [
            event("cuda_runtime", "cudaLaunchKernel", launch, 1, correlation=launch),
            event("kernel", name, start, length, correlation=launch, device=0, **arguments),
        ]

    folder = tmp_path_factory.mktemp("job")
    for rank in range(RANKS):
        events = [event("user_annotation", f"ProfilerStep#{n}", n * 2000, 2000) for n in range(3)]
        own = 700 if rank == 5 else 400 + rank
        for turn, start in enumerate(range(0, 6000, 1000)):
            message = {"Collective name": "allreduce", "In msg nelems": 1000 << (turn % 2)}
            message |= {"dtype": "Float", "Group size": RANKS, "Process Group Name": "0"}
            events += kernel(f"gemm_{rank % 3}", start + 1, start + 10, own, stream=7)
            events += kernel(
                "ncclKernel", start + 3, start + 10 + own, 800 - own, stream=9, **message
            )
        trace = {"distributedInfo": {"rank": rank, "world_size": RANKS}, "traceEvents": events}
        (folder / f"{rank:02}.json.gz").write_bytes(gzip.compress(json.dumps(trace).encode()))
    return folder


def as_table(frame):
    return pyarrow.Table.from_pandas(frame.compute(), preserve_index=False)


def assert_single_machine_answer(pipeline, *inputs, **parameters):
    flags = [f"--{name}={value}" for name, value in parameters.items()]
    rows = command_rows(pipeline, *inputs, "--format", "csv", *flags)
    assert_same_rows(as_table(perfhost.dask.run(pipeline, *inputs, **parameters)), rows)


FLEET_RUNS = [("summary", {"by": "op,shape"}), ("roofline", {"device": "zen4"})]
JOB_RUNS = [("steps", {}), ("collectives", {}), ("ranks", {})]


@pytest.mark.parametrize(("pipeline", "parameters"), FLEET_RUNS + JOB_RUNS)
def test_a_worker_killed_in_mid_run_changes_nothing(pipeline, parameters, fleet, job, tmp_path):
    def doom(dask_worker):
        class Doom(distributed.WorkerPlugin):
            tasks_left = 3

            def transition(self, key, start, finish, **more):
                self.tasks_left -= finish == "executing"
                if self.tasks_left == 0:
                    os.kill(os.getpid(), signal.SIGKILL)

        # Else one worker might do all tasks while the other imports.
        importlib.import_module("perfhost.dask")
        if dask_worker.name == "b":
            dask_worker.plugins["doom"] = Doom()

    with start_cluster(tmp_path) as (client, workers):
        client.run(doom)
        inputs = job if (pipeline, parameters) in JOB_RUNS else fleet
        assert_single_machine_answer(pipeline, inputs, **parameters)
        assert workers["b"].wait(timeout=10) == -signal.SIGKILL


class TestOnOneCluster:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def client(tmp_path_factory):
        with start_cluster(tmp_path_factory.mktemp("cluster")) as (client, _):
            yield client

    @pytest.mark.parametrize(("pipeline", "parameters"), FLEET_RUNS)
    def test_a_fleet_gives_the_single_machine_answer(self, pipeline, parameters, fleet, client):
        def count_tasks(dask_worker):
            return dask_worker.state.executed_count

        before = client.run(count_tasks)
        assert_single_machine_answer(pipeline, fleet / "*.log", **parameters)
        done = [count - before[worker] for worker, count in client.run(count_tasks).items()]
        assert sum(done) > LOGS
        assert min(done) > 1

    def test_the_straggler_is_found_among_ranks_that_workers_reduce(self, job):
        ranks = perfhost.dask.run("ranks", job).compute().set_index("rank")
        assert list(ranks.index[ranks.is_straggler]) == [5]
        assert ranks.wait_ms[0] == pytest.approx(2 * 0.3)

    @pytest.mark.filterwarnings("ignore::perfhost.PerfhostWarning")
    def test_collectives_of_tables_and_of_real_traces_are_those_of_one_machine(self, tmp_path):
        for name in "ab":
            (tmp_path / name).write_text((SAMPLES / "nccl_all_reduce_synthetic.log").read_text())
        assert_single_machine_answer("collectives", tmp_path)
        for pipeline, _ in JOB_RUNS:
            assert_single_machine_answer(pipeline, SAMPLES / "pytorch_ddp_rank*")

    def test_a_log_that_was_rewritten_is_read_anew(self, tmp_path):
        log = tmp_path / "run.log"
        log.write_text(matmuls(2))
        before = perfhost.dask.read(log).persist()
        assert len(before.compute()) == 2
        log.write_text(matmuls(3))
        assert len(perfhost.dask.read(log).persist().compute()) == 3

    def test_mixed_formats_have_the_columns_of_a_single_run(self):
        assert_single_machine_answer("records", TFLITE, RESNET)
        assert_single_machine_answer("summary", TFLITE, RESNET, by="prop_kind")
        assert_single_machine_answer("roofline", TFLITE, RESNET, device="zen4")

    def test_the_time_per_rank_and_step_is_that_of_one_machine(self):
        assert_single_machine_answer("summary", RESNET.parent / "pytorch_ddp_rank*")

    def test_records_are_lazy_with_a_partition_for_each_file(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)  # which is not the workers' directory
        for name in "abc":
            (tmp_path / f"{name}.log").write_text(matmuls(1))
        frame = perfhost.dask.read("*.log", columns=["source", "time_ms"])
        (tmp_path / "c.log").write_text(matmuls(10))
        assert frame.npartitions == 3
        assert frame.time_ms.sum().compute() == 12 * 0.5

    def test_parquet_files_hold_the_records(self, tmp_path):
        for pipeline, files in ("records", 2), ("summary", 1):
            folder = tmp_path / pipeline
            paths = perfhost.dask.to_parquet(pipeline, RESNET, TFLITE, directory=folder)
            assert paths == sorted(folder.iterdir())
            assert len(paths) == files
            rows = command_rows(pipeline, RESNET, TFLITE, "--format", "csv")
            assert_same_rows(pyarrow.parquet.read_table(folder), rows)
        with pytest.raises(perfhost.UsageError, match="not empty"):
            perfhost.dask.to_parquet("records", RESNET, directory=tmp_path / "records")

    def test_an_unreadable_file_is_named(self, tmp_path):
        packed = gzip.compress(matmuls(20_000).encode())
        (tmp_path / "cut.log.gz").write_bytes(packed[:-100])
        for name in "missing.log", "cut.log.gz":
            with pytest.raises(perfhost.PerfhostError, match=name):
                perfhost.dask.run("summary", RESNET, tmp_path / name)
        with pytest.warns(perfhost.PerfhostWarning, match="missing.log"):
            frame = perfhost.dask.run("summary", RESNET, tmp_path / "missing.log", keep_going=True)
        assert_same_rows(as_table(frame), command_rows("summary", RESNET, "--format", "csv"))

    @pytest.mark.filterwarnings("ignore::perfhost.PerfhostWarning")
    def test_a_folder_may_hold_a_log_without_records(self, tmp_path):
        (tmp_path / "a.log").write_text(matmuls(3))
        (tmp_path / "b.log").write_text(RESNET.read_text().splitlines(keepends=True)[0])
        with pytest.warns(perfhost.PerfhostWarning, match="b.log.*goes on without it"):
            assert_single_machine_answer("summary", tmp_path)
        with pytest.raises(perfhost.NoRecordsError, match=r"b\.log"):
            perfhost.dask.run("summary", tmp_path / "a.log", tmp_path / "b.log")
        (tmp_path / "a.log").unlink()
        with pytest.raises(perfhost.NoRecordsError, match=r"b\.log"):
            perfhost.dask.run("summary", tmp_path)
        with pytest.raises(perfhost.NoRecordsError, match=r"b\.log"):
            perfhost.dask.read(tmp_path)

    @pytest.mark.parametrize(
        ("pipeline", "parameters", "message"),
        [
            ("layers", {}, "'steady_state' cannot be spread"),
            ("compare", {"before": RESNET, "after": RESNET}, "cannot be spread.*several stages"),
            ("roofline", {"device": "zen99"}, "zen99"),
        ],
    )
    def test_what_cannot_run_is_refused_by_name(self, pipeline, parameters, message):
        with pytest.raises(perfhost.UsageError, match=message):
            perfhost.dask.run(pipeline, RESNET, **parameters)

    def test_a_probe_on_a_worker_is_warned_of(self, tmp_path):
        with pytest.warns(perfhost.PerfhostWarning, match="this machine is the worker"):
            perfhost.dask.to_parquet("conv_efficiency", RESNET, directory=tmp_path)
