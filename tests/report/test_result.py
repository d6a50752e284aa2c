import re
from dataclasses import replace

import pandas as pd
import pytest

from lithoml.errors import OutputError
from lithoml.report.result import Figure, Result
from lithoml.report.style import render

NASTY = "</script><script>alert('$x^$')</script>"


def draw(canvas):
    axes = canvas.subplots()
    axes.scatter([0, 1], [0, 1])
    axes.set_title(NASTY)
    canvas.name_points(axes, [0, 1], [0, 1], ["low", NASTY])


RESULT = Result(
    "Demo",
    pd.DataFrame({NASTY: [NASTY, "b"], "flags": ["odd;rare", "odd"]}),
    summary=[NASTY],
    figures=[Figure("points", NASTY, draw)],
    flags={"odd": "Looks odd.", "rare": "Is rare.", "unused": "Never raised."},
)


def test_report_is_self_contained_and_escapes_users_text(tmp_path):
    RESULT.save(report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("<script") == 1
    assert "&lt;/script&gt;" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert "Looks odd." in page
    assert "Never raised." not in page


def test_every_output_is_written(tmp_path):
    RESULT.save(tmp_path / "t.XLSX", figures=tmp_path / "new" / "figures")
    assert list(pd.read_excel(tmp_path / "t.XLSX", None, engine="calamine")) == ["Results", "About"]
    assert (tmp_path / "new/figures/points.png").read_bytes().startswith(b"\x89PNG")
    assert b"<script" not in (tmp_path / "new/figures/points.svg").read_bytes()


def test_no_output_is_touched_when_one_fails(tmp_path):
    broken = replace(RESULT, figures=[Figure("bad", "", lambda canvas: 1 / 0)])
    with pytest.raises(ZeroDivisionError):
        broken.save(tmp_path / "t.csv", report=tmp_path / "r.html")
    with pytest.raises(OutputError, match=r"end its name in \.html"):
        RESULT.save(tmp_path / "t.csv", report=tmp_path / "r.pdf")
    assert not list(tmp_path.iterdir())


def test_named_points_are_placed_from_the_top_left():
    low, high = render(draw, (4, 3), "svg")[1]
    assert low[2] == "low"
    assert low[0] < 0.3 < 0.7 < high[0]
    assert high[1] < 0.3 < 0.7 < low[1]
