"""usage: peers.py polars|duckdb|duckdb-copy|json|zlib LOG [KEYS or OUT]

Prints, as JSON, the peer's answer and the seconds that its query took. Starting Python and
importing the library are left out, in the peer's favour.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

HEADER_LINES = 7
TEXT_FIELDS = "marker version component event engine op impl prop mds attrs aux shape".split()

Answer = dict[str, float]


def totals(groups: list[tuple[int, float]]) -> Answer:
    return {
        "groups": len(groups),
        "calls": sum(calls for calls, _ in groups),
        "total_ms": sum(total for _, total in groups),
    }


def polars(pl: Any, log: str) -> Callable[[], Answer]:
    schema = {name: pl.String for name in TEXT_FIELDS} | {"time_ms": pl.Float64}
    table = pl.scan_csv(
        log, has_header=False, skip_rows=HEADER_LINES, schema=schema, quote_char=None
    )
    query = table.group_by("op", "shape").agg(pl.len(), pl.col("time_ms").sum())
    groups = query.select("len", "time_ms").collect(engine="streaming")
    return lambda: totals(groups.rows())


def duckdb_table(log: str) -> str:
    columns = {name: "VARCHAR" for name in TEXT_FIELDS} | {"time_ms": "DOUBLE"}
    options = f"skip={HEADER_LINES}, header=false, quote='', escape='', auto_detect=false"
    return f"read_csv('{log}', {options}, columns={columns})"


def duckdb(db: Any, log: str) -> Callable[[], Answer]:
    keys = sys.argv[3] if len(sys.argv) > 3 else "op, shape"
    grouped = f"SELECT count(*) n, sum(time_ms) t FROM {duckdb_table(log)} GROUP BY {keys}"
    groups, calls, total = db.sql(f"SELECT count(*), sum(n), sum(t) FROM ({grouped})").fetchone()
    return lambda: {"groups": groups, "calls": calls, "total_ms": total}


def duckdb_copy(db: Any, log: str) -> Callable[[], Answer]:
    copy = f"COPY (FROM {duckdb_table(log)}) TO '{sys.argv[3]}' (FORMAT csv, USE_TMP_FILE false)"
    (rows,) = db.execute(copy).fetchone()
    return lambda: {"calls": rows}


def load_json(library: Any, trace: str) -> Callable[[], Answer]:
    with open(trace, "rb") as file:
        events = library.load(file)["traceEvents"]
    return lambda: {"calls": sum(event["name"] == "aten::conv2d" for event in events)}


def inflate(zlib: Any, packed: str) -> Callable[[], Answer]:
    stream = zlib.decompressobj(wbits=31)
    with open(packed, "rb") as file:
        while piece := file.read(1 << 14):
            stream.decompress(piece)
    return dict


def main() -> None:
    name, log = sys.argv[1:3]
    queries = {
        "polars": polars,
        "duckdb": duckdb,
        "duckdb-copy": duckdb_copy,
        "json": load_json,
        "zlib": inflate,
    }
    library = importlib.import_module(name.partition("-")[0])
    start = time.perf_counter()
    answer = queries[name](library, log)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "answer": answer()}))


if __name__ == "__main__":
    main()
