"""What a run gives, and to which libraries."""

import gc
import subprocess
import sys

import duckdb
import polars
import pyarrow
import pyarrow.compute
import pyarrow.parquet
import pytest
from support import (
    RESNET,
    SAMPLES,
    TFLITE,
    assert_same_rows,
    command,
    command_error,
    command_rows,
    matmuls,
)

import perfhost

LARGE = 300_000  # records; more than a result keeps

TOTALS = """
[params]
least = { default = 0.0 }
timed = { default = true }

[[stage]]
use = "auto"

[[stage]]
id = "slow"
use = "filter"
where = "time_ms >= ${least} and ${timed}"

[[stage]]
use = "aggregate"
by = ["op"]

[[stage]]
use = "csv_sink"
columns = ["op", "calls", "no_such_column?"]
"""


@pytest.fixture(scope="module")
def large_log(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.log"
    path.write_text(matmuls(LARGE))
    return path


def total_by_pyarrow(result):
    table = pyarrow.table(result)
    products = pyarrow.compute.multiply(table["time_ms"], table["calls"])
    return pyarrow.compute.sum(products).as_py()


def total_by_pandas(result):
    frame = result.to_pandas()
    return (frame.time_ms * frame.calls).sum()


def total_by_polars(result):
    return result.to_polars().select((polars.col("time_ms") * polars.col("calls")).sum()).item()


def total_by_duckdb(result):
    return duckdb.sql("select sum(time_ms * calls) from result").fetchone()[0]


LIBRARIES = [total_by_pyarrow, total_by_pandas, total_by_polars, total_by_duckdb]


@pytest.mark.parametrize("total_by", LIBRARIES)
@pytest.mark.parametrize("log", [RESNET, TFLITE], ids=["onednn", "tflite"])
def test_each_library_gives_the_command_lines_total(total_by, log):
    groups = command_rows("summary", log, "--format", "csv")
    total = sum(float(group["total_ms"]) for group in groups)
    assert total_by(perfhost.read(log)) == pytest.approx(total, rel=1e-12)


def test_each_library_reads_a_large_result_whole_in_turn(large_log):
    result = perfhost.read(large_log, columns=["op", "time_ms", "calls"])
    assert [total_by(result) for total_by in LIBRARIES] == [LARGE * 0.5] * len(LIBRARIES)


def test_duckdb_joins_a_large_result_with_itself(large_log):
    result = perfhost.read(large_log, columns=["line"])  # noqa: F841 (DuckDB finds it by name)
    query = "select count(*) from result a join result b using (line)"
    assert duckdb.sql(query).fetchone() == (LARGE,)


@pytest.mark.parametrize("log", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_records_are_those_of_the_command_line(log):
    table = perfhost.read(log).to_arrow()
    table.validate(full=True)
    assert_same_rows(table, command_rows("records", log))


@pytest.mark.parametrize(
    ("pipeline", "parameters", "flags"),
    [
        ("summary", {}, []),
        ("summary", {"by": ["op", "shape"], "top": 3}, ["--by", "op,shape", "--top", "3"]),
        ("roofline", {"device": "mi300x"}, ["--device", "mi300x"]),
        ("layers", {"device": "zen4", "cores": 2.0}, ["--device", "zen4", "--cores", "2"]),
        ("advise", {"device": "zen4", "isa": None}, ["--device", "zen4"]),
    ],
)
def test_a_result_is_what_the_pipeline_writes_as_csv(pipeline, parameters, flags):
    table = perfhost.run(pipeline, RESNET, **parameters).to_arrow()
    assert_same_rows(table, command_rows(pipeline, RESNET, "--format", "csv", *flags))


def test_inputs_bind_to_positional_parameters():
    logs = [RESNET, SAMPLES / "onednn_resnet18_sse41.log"]
    table = perfhost.run("compare", *logs).to_arrow()
    assert_same_rows(table, command_rows("compare", *logs, "--format", "csv"))


def test_a_pipeline_may_be_text_or_a_file(tmp_path):
    (tmp_path / "a.log").write_text(matmuls(3, ms=1) + matmuls(2, ms=4))
    (tmp_path / "totals.toml").write_text(TOTALS)
    for pipeline in TOTALS, tmp_path / "totals.toml":
        result = perfhost.run(pipeline, [tmp_path / "a.log"], least=2, parameters={"timed": True})
        assert result.columns == ["op", "calls"]
        assert result.to_arrow().to_pylist() == [{"op": "matmul", "calls": 2}]


def test_any_stage_can_be_read_and_any_option_set(tmp_path):
    log = tmp_path / "a.log"
    log.write_text(matmuls(3, ms=1) + matmuls(2, ms=4))
    slow = perfhost.run(TOTALS, log, stage="slow", least=2)
    assert slow.to_arrow()["line"].to_pylist() == [4, 5]
    options = {"aggregate.by": ["op", "time_ms"], "slow.where": "line > 1"}
    assert perfhost.run(TOTALS, log, options=options).to_arrow()["calls"].to_pylist() == [2, 2]


def test_no_record_left_gives_an_empty_table_with_its_columns():
    table = perfhost.run(TOTALS, RESNET, least=1e9).to_arrow()
    assert table.num_rows == 0
    assert table.schema == pyarrow.schema({"op": pyarrow.string(), "calls": pyarrow.int64()})


def test_pandas_keeps_integers_that_have_nulls():
    frame = perfhost.read(RESNET, TFLITE).to_pandas()
    assert frame.iterations.isna().any()
    assert str(frame.iterations.dtype) == "Int64"


def test_results_outlive_their_run(large_log):
    table = perfhost.read(large_log, columns=["op", "line"]).to_arrow()
    unread = pyarrow.RecordBatchReader.from_stream(perfhost.read(large_log, columns=["line"]))
    gc.collect()
    assert table["op"].unique().to_pylist() == ["matmul"]
    assert unread.read_all()["line"].to_pylist() == list(range(1, LARGE + 1))


def test_a_small_result_is_kept(tmp_path):
    log = tmp_path / "a.log"
    log.write_text(matmuls(5))
    result = perfhost.read(log)
    log.unlink()
    assert [result.to_arrow().num_rows, len(result.to_polars())] == [5, 5]


def test_a_half_read_result_starts_again(large_log):
    result = perfhost.read(large_log, columns=["line"])
    with pyarrow.RecordBatchReader.from_stream(result) as reader:
        assert 0 < reader.read_next_batch().num_rows < LARGE
    assert result.columns == ["line"]
    assert result.to_arrow().num_rows == LARGE


def test_a_large_result_does_not_start_again_in_another_folder(large_log, tmp_path, monkeypatch):
    monkeypatch.chdir(large_log.parent)
    result = perfhost.read(large_log.name, columns=["line"])
    result.to_arrow()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(perfhost.PerfhostError, match="working directory has changed"):
        result.to_arrow()


def test_parquet_holds_the_records(tmp_path):
    result = perfhost.read(RESNET)
    result.to_parquet(tmp_path / "new" / "a.parquet", compression="zstd")
    assert pyarrow.parquet.read_table(tmp_path / "new" / "a.parquet") == result.to_arrow()


def test_a_late_failure_is_raised_and_leaves_no_file(tmp_path):
    log = tmp_path / "a.log"
    log.write_text(matmuls(LARGE) + matmuls(1, ms="fast"))
    message = command_error("records", log, "--strict", "--columns", "line")
    result = perfhost.read(log, columns=["line"], strict=True)
    for read in result.to_arrow, lambda: result.to_parquet(tmp_path / "a.parquet"):
        with pytest.raises(perfhost.PerfhostError) as raised:
            read()
        assert str(raised.value) == message
    with pytest.raises(OSError, match=f"a.log:{LARGE + 1}"):
        pyarrow.table(result)
    assert list(tmp_path.iterdir()) == [log]


@pytest.mark.parametrize(
    ("error", "words", "parameters"),
    [
        (perfhost.PerfhostError, ["summary", "missing.log"], {}),
        (perfhost.NoRecordsError, ["summary", __file__], {}),
        (perfhost.UsageError, ["sumary", RESNET], {}),
        (perfhost.UsageError, ["summary"], {}),
        (perfhost.UsageError, ["roofline", RESNET], {"device": "mi300z"}),
        (perfhost.UsageError, ["records", RESNET], {"columns": "tim_ms"}),
    ],
)
def test_errors_have_the_command_lines_message(error, words, parameters):
    with pytest.raises(error) as raised:
        perfhost.run(*words, **parameters)
    flags = [f"--{name}={value}" for name, value in parameters.items()]
    assert type(raised.value) is error
    assert str(raised.value) == command_error(*words, "--format=csv", *flags)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"devise": "zen4"}, "did you mean 'device'"),
        ({"stage": "agregate"}, "did you mean 'aggregate'"),
        ({"threads": 0}, "threads is 0"),
        ({"threads": 100_000}, "threads is 100000"),
        ({"device": "zen4\0"}, "NUL"),
        ({"cores": [1, 2]}, "'1,2' is not"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(perfhost.UsageError, match=message):
        perfhost.run("roofline", RESNET, **arguments)


def test_an_open_file_is_no_input():
    with RESNET.open() as file, pytest.raises(TypeError, match="not an open file"):
        perfhost.read(file)


def test_a_sink_of_several_tables_asks_for_a_stage():
    pipeline = """
        stage = [{use = "auto"}, {use = "aggregate"},
                 {use = "html_sink", from = ["auto", "aggregate"]}]
    """
    with pytest.raises(perfhost.UsageError, match="ask for the stage of one: auto"):
        perfhost.run(pipeline, RESNET)


def test_diagnostics_are_what_the_command_line_says_and_nothing_is_printed(tmp_path, capfd):
    log = tmp_path / "a.log"
    log.write_text(matmuls(2) + matmuls(1, ms="fast"))
    diagnostics = perfhost.run("summary", log).diagnostics
    assert capfd.readouterr() == ("", "")
    said = [line.removeprefix("warning: ") for line in command("summary", log).stderr.splitlines()]
    assert [diagnostic.message for diagnostic in diagnostics] == said
    assert [diagnostic.severity for diagnostic in diagnostics] == ["warning", "note", "warning"]


def test_sinks_do_not_run_and_that_is_said(tmp_path):
    result = perfhost.run("compare", RESNET, RESNET, out=tmp_path / "a.csv", fail_above=5)
    assert list(tmp_path.iterdir()) == []
    assert "a.csv' is not written" in repr(result)
    assert "warning: stage 'gate_sink' does not run" in repr(result)


def test_keep_going_leaves_an_input_out():
    result = perfhost.read(RESNET, "missing.log", keep_going=True)
    assert result.to_arrow() == perfhost.read(RESNET).to_arrow()
    assert "missing.log" in result.diagnostics[0].message


def test_no_dataframe_library_is_imported_but_each_still_can_be():
    script = (
        f"import perfhost, sys; perfhost.read({str(RESNET)!r}).columns;"
        "assert not {'pyarrow', 'pandas', 'polars', 'numpy', 'dask'} & set(sys.modules);"
        "import duckdb, pandas, polars, pyarrow, sqlite3"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("kind", ["to_pandas", "to_polars", "to_arrow", None])
def test_a_table_of_records_is_an_input(kind):
    records = perfhost.read(RESNET)
    table = getattr(records, kind)() if kind else records
    groups = command_rows("summary", RESNET, "--format", "csv")
    assert_same_rows(perfhost.run("summary", table).to_arrow(), groups)


def test_a_table_of_ones_own_is_an_input():
    table = polars.DataFrame({"op": ["matmul"] * 2, "shape": ["4x8:8x2", None], "time_us": [2, 3]})
    rows = perfhost.run("records", table).to_arrow()
    assert rows["time_ms"].to_pylist() == [0.002, 0.003]
    assert rows["shape"].to_pylist() == ["4x8:8x2", None]
    assert rows["source"].to_pylist() == ["table 1"] * 2
    with pytest.raises(perfhost.UsageError, match="the column 'sizes' is"):
        perfhost.run("records", pyarrow.table({"sizes": [[1, 2]], "time_ms": [1]}))
