"""What a notebook shows of a result and of a report."""

import html

import pytest
from support import H200, RESNET

import perfhost


def test_a_result_shows_its_first_rows_and_can_still_be_read():
    records = perfhost.read(RESNET, columns=["op", "time_ms"])
    shown = records._repr_html_()
    assert shown.count("<tr>") == 1 + 10
    assert "The first 10 rows" in shown
    assert records.to_arrow().num_rows == RESNET.read_text().count(",exec,")


def test_the_text_of_a_log_stays_text(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("op,name,time_ms\nadd,<img src=x>,1\n")
    assert "&lt;img src=x&gt;" in perfhost.read(log)._repr_html_()
    for result in [perfhost.read(log), perfhost.report(log)]:
        assert "<img" not in result._repr_html_()


def test_a_report_shows_its_page_and_saves_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = perfhost.report(H200, title="Mine", warmup=0)
    assert html.escape(report.html) in report._repr_html_()
    assert '"Mine"' in report.html
    assert not list(tmp_path.iterdir())
    report.save("a.html")
    assert (tmp_path / "a.html").read_text() == report.html
    with pytest.raises(perfhost.PerfhostError, match="no format pdf"):
        report.save("a.pdf")
