"""The line icons in assets/icons, tinted when painted so that they follow the colour scheme."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from dragoman.gui import theme


@cache
def get_icon(name: str, color: str = "secondary_text") -> QIcon:
    """`name` is an SVG file's stem. `color` is a field of `theme.Colors` or a decoder's name."""
    return QIcon(
        _TintedIconEngine((theme.ICON_DIRECTORY / f"{name}.svg").read_text("utf-8"), color)
    )


class _TintedIconEngine(QIconEngine):
    def __init__(self, svg: str, color: str) -> None:
        super().__init__()
        self._svg, self._color = svg, color

    def clone(self) -> QIconEngine:
        return _TintedIconEngine(self._svg, self._color)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return self.scaledPixmap(size, mode, state, 1.0)

    def scaledPixmap(
        self, size: QSize, mode: QIcon.Mode, state: QIcon.State, scale: float
    ) -> QPixmap:
        side = round(min(size.width(), size.height()) * scale)
        return _render_svg(self._svg, self._get_tint(mode, state), side, scale)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        scale = painter.device().devicePixelRatioF()
        painter.drawPixmap(rect, self.scaledPixmap(rect.size(), mode, state, scale))

    def _get_tint(self, mode: QIcon.Mode, state: QIcon.State) -> str:
        colors = theme.get_colors()
        if mode == QIcon.Mode.Disabled:
            return colors.disabled_text
        if self._color in theme.DECODER_COLORS:
            return theme.get_decoder_color(self._color).name()
        if state == QIcon.State.On and self._color == "secondary_text":
            return colors.accent_text
        return str(getattr(colors, self._color))


@lru_cache(maxsize=512)
def _render_svg(svg: str, tint: str, side: int, scale: float) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    if side:
        with QPainter(pixmap) as painter:
            QSvgRenderer(svg.replace("currentColor", tint).encode()).render(painter)
    pixmap.setDevicePixelRatio(scale)
    return pixmap
