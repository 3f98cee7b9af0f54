"""Exporting a figure as SVG, PNG or CSV."""

import csv
import io
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt, Signal
from PySide6.QtGui import QImage, QKeySequence, QPainter
from PySide6.QtWidgets import QMenu, QToolButton
lazy from PySide6.QtSvg import QSvgGenerator

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.errors import DragomanError
from dragoman.gui.plots.figure import Figure, Table
from dragoman.gui.widgets import open_file_dialog

_PNG_SCALE = 2
_FORMULA_START = re.compile(r"[\t\r\n]|\s*[-+=@－＋＝＠]")
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def encode_svg(figure: Figure) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(figure.logicalDpiX())
    generator.setSize(figure.size())
    generator.setViewBox(figure.rect())
    generator.setTitle(figure.accessibleName())
    with QPainter(generator) as painter:
        figure.draw_with_background(painter)
    return _INVALID_XML_CHARACTER.sub("\ufffd", bytes(buffer.data().data()).decode()).encode()


def encode_png(figure: Figure) -> bytes:
    buffer, image = QBuffer(), QImage(figure.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    with QPainter(image) as painter:
        figure.draw_with_background(painter)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def encode_csv(table: Table) -> bytes:
    """Prefixes an apostrophe to text that a spreadsheet would evaluate as a formula."""
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_STRINGS).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell
            for cell in row
        ]
        for row in table
    )
    return output.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a BOM.


_ENCODERS: dict[str, Callable[[Figure], bytes]] = {
    "svg": encode_svg,
    "png": encode_png,
    "csv": lambda figure: encode_csv(figure.get_table()),
}


def export_figure(figure: Figure, path: Path, file_format: str) -> None:
    """`file_format` is "svg", "png" or "csv"."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(_ENCODERS[file_format](figure))


class ExportButton(QToolButton):
    """Opens a menu of the formats in which the figure that `get_figure` returns can be saved."""

    failed = Signal(object)  # A `DragomanError`, if the file cannot be written.

    def __init__(self, get_figure: Callable[[], Figure], shortcut: str = "") -> None:
        super().__init__()
        self._get_figure = get_figure
        self.setText("Export")
        self.setAccessibleName("Export figure")
        self.setToolTip(f"Export as SVG, PNG or CSV{f' ({shortcut})' if shortcut else ''}")
        self.setShortcut(QKeySequence(shortcut))
        self.setAutoRaise(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(menu := QMenu(self))
        self.format_actions = {name: menu.addAction(f"&{name.upper()}…") for name in _ENCODERS}
        for file_format, action in self.format_actions.items():
            action.triggered.connect(partial(self._request_path, file_format))
        menu.aboutToShow.connect(self._update_actions)

    def _update_actions(self) -> None:
        self.format_actions["csv"].setVisible(bool(self._get_figure().get_table()))

    def _request_path(self, file_format: str) -> None:
        figure = self._get_figure()
        stem = "-".join(re.findall(r"\w+", figure.accessibleName().lower())) or "figure"
        open_file_dialog(
            self.window(),
            "Export figure",
            f"{file_format.upper()} (*.{file_format})",
            partial(self._export, figure, file_format),
            Path(f"{stem}.{file_format}"),
        )

    def _export(self, figure: Figure, file_format: str, path: Path) -> None:
        try:
            export_figure(figure, path, file_format)
        except DragomanError as error:
            self.failed.emit(error)
