"""usage: program.py LOG FOLDER. Uses what release 2 added to the Python package."""

import sys
from pathlib import Path

import perfhost

log, folder = sys.argv[1], Path(sys.argv[2])

report: perfhost.Report = perfhost.report(log, title="Frozen", warmup=0)
print("Frozen" in report.html, report.to_arrow()["calls"].to_pylist())
report.save(folder / "report.xlsx")
print((folder / "report.xlsx").read_bytes()[:2])

records = perfhost.read(log, columns=["op", "time_ms"]).to_arrow()
print(perfhost.run("summary", records, columns=["op", "total_ms"]).to_arrow().to_pylist())
