"""LibreOffice opens the workbooks, and finds in them what the CSV has."""

import csv
import subprocess

import pytest
from support import H200, command, command_rows

# Commas, quotes, UTF-8, values and not their display, and a file for each sheet.
EACH_SHEET = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"


def sheets_of(workbook):
    profile = f"-env:UserInstallation={(workbook.parent / 'profile').as_uri()}"
    line = ["soffice", profile, "--headless", "--convert-to", EACH_SHEET, workbook.name]
    subprocess.run(line, cwd=workbook.parent, check=True, capture_output=True)
    return {
        path.stem.partition("-")[2]: list(csv.DictReader(path.read_text().splitlines()))
        for path in workbook.parent.glob(f"{workbook.stem}-*.csv")
    }


def total(rows, column):
    return sum(float(row[column]) for row in rows if row[column])


def test_the_report_has_the_totals_of_the_csv(tmp_path):
    command("report", H200, "--warmup", "0", "-o", tmp_path / "report.xlsx")
    sheets = sheets_of(tmp_path / "report.xlsx")
    summary = command_rows("summary", H200, "--format", "csv")
    per_step = total(summary, "per_iteration_ms")
    for name in ["Operations", "Kernels", "Inputs"]:
        assert total(sheets[name], "total_ms") == pytest.approx(3 * per_step), name
    steps = command_rows("steps", H200, "--format", "csv")
    assert total(sheets["Steps"], "step_ms") == pytest.approx(total(steps, "step_ms"))
    assert sheets["Findings"][0]["rule"] == "host_bound"


def test_a_table_keeps_its_values_and_its_text(tmp_path):
    names = ["=1+1", "<r><t>a</t></r>", "_x0041_", "007", "2024-01-02", "\u00e9&\u4e2d"]
    log = tmp_path / "log.csv"
    log.write_text("name,time_ms\n" + "".join(f"{name},{1 / 3}\n" for name in names))
    command("summary", log, "--by", "name", "-o", tmp_path / "summary.xlsx")
    rows = sheets_of(tmp_path / "summary.xlsx")["Result"]
    assert [row["name"] for row in rows] == names
    assert total(rows, "total_ms") == pytest.approx(2, rel=1e-13)
