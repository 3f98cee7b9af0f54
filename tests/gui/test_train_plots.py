import csv
import math
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage

from dragoman.gui.plots.axis import Axis
from dragoman.gui.plots.export import encode_svg, export_figure
from dragoman.gui.plots.heat_map import AttentionHeatMap
from dragoman.gui.plots.line_chart import LineChart, Series

LABELS = ["=1+1", "<b>&amp;", "é\x01", " @x", "a;=2"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def heat_map(qtbot):
    heat_map = AttentionHeatMap()
    qtbot.addWidget(heat_map)
    heat_map.set_weights(["-", "b", "c"], LABELS, [[1, 0, 0, 0, 0], [0, 0.25, 0.75, 0, 0]])
    heat_map.resize(500, 200)
    return heat_map


def test_exported_labels_remain_text(heat_map, tmp_path):
    for file_format in ("svg", "png", "csv"):
        export_figure(heat_map, tmp_path / f"map.{file_format}", file_format)
    svg_texts = {
        text.strip() for text in ElementTree.parse(tmp_path / "map.svg").getroot().itertext()
    }
    assert {"=1+1", "<b>&amp;", "75%"} <= svg_texts
    assert QImage(tmp_path / "map.png").size() == heat_map.size() * 2
    assert read_csv(tmp_path / "map.csv") == [
        ["", "'=1+1", "<b>&amp;", "é\x01", "' @x", "a;=2"],
        ["'-", "1", "0", "0", "0", "0"],
        ["b", "0", "0.25", "0.75", "0", "0"],
    ]


def test_arrow_keys_cycle_through_drawn_rows(heat_map, qtbot):
    rows = []
    heat_map.row_highlighted.connect(rows.append)
    for _ in range(3):
        qtbot.keyClick(heat_map, Qt.Key.Key_Down)
    assert rows == [0, 1, 0]


def test_line_chart_exports_every_point(qtbot, tmp_path):
    chart = LineChart("Loss")
    qtbot.addWidget(chart)
    steps = range(1_000)
    chart.set_series([Series("V2", steps, [-step for step in steps], QColor("red"))])
    export_figure(chart, tmp_path / "loss.csv", "csv")
    header, *rows = read_csv(tmp_path / "loss.csv")
    assert (header, len(rows), rows[-1]) == (
        ["Series", "Step", "Loss"],
        1_000,
        ["V2", "999", "-999"],
    )
    assert chart.format_readout(4.2).split() == ["V2:", "-5", "(step", "5)"]
    export_figure(chart, tmp_path / "loss.svg", "svg")
    assert "#ff0000" in (tmp_path / "loss.svg").read_text("utf-8")


@pytest.mark.parametrize("y_values", [[1, math.inf, math.nan], [math.nan] * 3, [0, 0, 0]])
def test_line_chart_draws_degenerate_values(qtbot, y_values):
    chart = LineChart("Loss")
    qtbot.addWidget(chart)
    chart.set_series([Series("V2", [0, 1, 2], y_values)])
    chart.set_logarithmic(True)
    assert b"nan" not in encode_svg(chart)


@given(
    st.lists(st.floats(1e-6, 1e9, allow_subnormal=False), min_size=2, max_size=2).map(sorted),
    st.integers(0, 12),
)
def test_axis_contains_its_range(bounds, interval_count):
    for axis in (Axis.create_linear(*bounds, interval_count), Axis.create_logarithmic(*bounds)):
        assert 2 <= len(axis.ticks) <= 20
        assert all(-1e-6 <= axis.normalize(bound) <= 1 + 1e-6 for bound in bounds)
