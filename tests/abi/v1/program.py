"""usage: program.py LOG FOLDER. Uses the public names of the Python package, and prints answers."""

import sys
from pathlib import Path

import perfhost

log, folder = sys.argv[1], Path(sys.argv[2])
shared = {"plugin_path": [], "threads": 1, "strict": True, "keep_going": False}

records: perfhost.Result = perfhost.read(log, columns=["op", "time_ms"], events=["exec"], **shared)
print(records.columns, records.to_arrow().to_pylist()[0])
print(records.to_pandas()["time_ms"].sum(), records.to_polars()["time_ms"].max())
records.to_parquet(folder / "records.parquet")

summary = perfhost.run(
    "summary", log, stage=None, parameters={"by": ["op"]}, options={}, top=1, **shared
)
print(summary.to_arrow().select(["op", "calls", "total_ms"]).to_pylist())
told: list[perfhost.Diagnostic] = summary.diagnostics
print(all(diagnostic.severity and diagnostic.message for diagnostic in told))

(folder / "empty.log").touch()
for pipeline, source in ("summary", folder / "empty.log"), ("no_such_pipeline", log):
    try:
        perfhost.run(pipeline, source)
    except (perfhost.NoRecordsError, perfhost.UsageError) as error:
        print(type(error).__name__, isinstance(error, perfhost.PerfhostError))
print(issubclass(perfhost.PerfhostWarning, UserWarning), bool(perfhost.__version__))
