"""The colours, spacing scale and style sheet that every screen shares, in light and dark."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QVBoxLayout, QWidget

from dragoman import assets

type ColorScheme = Literal["System", "Light", "Dark"]

ICON_DIRECTORY = assets.ICON.with_name("icons")
SPACING_XS, SPACING_S, SPACING_M, SPACING_L, SPACING_XL = 4, 8, 12, 16, 24


@dataclass(frozen=True)
class Colors:
    """Every text colour has a contrast of at least 4.5:1 on every background colour."""

    # Backgrounds.
    window: str
    surface: str  # Cards, fields and menus.
    subtle: str  # Hovered controls, tracks and alternate rows.
    accent_subtle: str
    warning_subtle: str
    error_subtle: str
    success_subtle: str
    # Text.
    text: str
    secondary_text: str
    accent_text: str
    warning: str
    error: str
    success: str
    # Other.
    border: str
    control_border: str
    disabled_text: str
    accent: str = "#2b5fd9"  # A fill, under `on_accent` text.
    accent_hover: str = "#2450b8"
    on_accent: str = "#ffffff"


LIGHT_COLORS = Colors(
    window="#f4f6f9",
    surface="#ffffff",
    subtle="#e9edf3",
    accent_subtle="#e6eeff",
    warning_subtle="#fff3dc",
    error_subtle="#fdeaea",
    success_subtle="#e3f5ea",
    text="#19212e",
    secondary_text="#576275",
    accent_text="#2455c8",
    warning="#8a5200",
    error="#b92a24",
    success="#186e3d",
    border="#dde2ea",
    control_border="#c3cbd8",
    disabled_text="#9aa3b2",
)
DARK_COLORS = Colors(
    window="#14171d",
    surface="#1e222b",
    subtle="#2b313d",
    accent_subtle="#1f2f52",
    warning_subtle="#3a2e17",
    error_subtle="#412225",
    success_subtle="#193527",
    text="#e9edf4",
    secondary_text="#a6b0c1",
    accent_text="#8fb2ff",
    warning="#f2b95b",
    error="#ff958c",
    success="#6fd39a",
    border="#2f3542",
    control_border="#475062",
    disabled_text="#667083",
)
# Light and dark. Each is legible as text on `window` and `surface`.
DECODER_COLORS = {
    "original": ("#c2362c", "#ff8f85"),
    "v1": ("#946200", "#e9b949"),
    "v2": ("#0b7a5c", "#52d1a7"),
    "attention": ("#8a3fc9", "#cda1f7"),
    "transformer": ("#2455c8", "#8fb2ff"),
    "pretrained": ("#a8326f", "#f59ac8"),
}

_colors = LIGHT_COLORS


def get_colors() -> Colors:
    """Call it when painting. A scheme change sends every widget a `PaletteChange` event."""
    return _colors


def get_decoder_color(decoder: str) -> QColor:
    return QColor(DECODER_COLORS[decoder][_colors is DARK_COLORS])


def apply_color_scheme(scheme: ColorScheme) -> None:
    global _colors
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = QGuiApplication.styleHints()
    # The request only affects the title bar and native dialogs, and some desktops ignore it.
    hints.setColorScheme(Qt.ColorScheme["Unknown" if scheme == "System" else scheme])
    is_system_dark = hints.colorScheme() == Qt.ColorScheme.Dark
    is_dark = is_system_dark if scheme == "System" else scheme == "Dark"
    colors = DARK_COLORS if is_dark else LIGHT_COLORS
    if not application.styleSheet():
        application.setStyle("Fusion")
    elif colors is _colors:
        return
    _colors = colors
    application.setPalette(_create_palette(colors))
    template = Template(Path(__file__).with_name("style.qss").read_text("utf-8"))
    application.setStyleSheet(template.substitute(asdict(colors), icons=ICON_DIRECTORY.as_posix()))


def _create_palette(colors: Colors) -> QPalette:
    palette = QPalette(QColor(colors.surface), QColor(colors.window))
    role = QPalette.ColorRole
    text_roles = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
    for color_role, color in {
        **dict.fromkeys(text_roles, colors.text),
        role.Base: colors.surface,
        role.ToolTipBase: colors.surface,
        role.AlternateBase: colors.window,
        role.Mid: colors.border,
        role.PlaceholderText: colors.secondary_text,
        role.Accent: colors.accent,
        role.Highlight: colors.accent,
        role.HighlightedText: colors.on_accent,
        role.Link: colors.accent_text,
    }.items():
        palette.setColor(color_role, QColor(color))
    for color_role in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, color_role, QColor(colors.disabled_text))
    return palette


def get_translucent_color(color: QColor | str, opacity: float) -> QColor:
    translucent_color = QColor(color)
    translucent_color.setAlphaF(opacity)
    return translucent_color


def get_probability_color(probability: float) -> QColor:
    """A background for a token, more opaque the lower its `probability`."""
    return get_translucent_color("#e8890c", 0.06 + 0.44 * (1 - probability))


def set_variant[W: QWidget](widget: W, variant: str) -> W:
    """Selects the style sheet's `[variant="..."]` rules for `widget`."""
    if widget.property("variant") != variant:
        widget.setProperty("variant", variant)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def set_bold_font(widget: QWidget, scale: float = 1.0) -> None:
    font = widget.font()
    font.setWeight(QFont.Weight.DemiBold)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)


class Card(QFrame):
    """A rounded surface with its children in `column`."""

    def __init__(self) -> None:
        super().__init__()
        set_variant(self, "card")
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(SPACING_L, SPACING_M, SPACING_L, SPACING_M)
        self.column.setSpacing(SPACING_S)
