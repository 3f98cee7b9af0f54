"""The frame and layouts that the pages of the Train tab share."""

from PySide6.QtWidgets import QFormLayout, QLayout, QVBoxLayout, QWidget

from dragoman.gui import theme
from dragoman.gui.widgets import ElidedLabel, MessageBanner, create_label, create_row_layout


class Page(QWidget):
    """A title and subtitle with `header` buttons beside them, a banner, then `column`."""

    def __init__(self, title: str = "", subtitle: str = "") -> None:
        super().__init__()
        self.title, self.subtitle = ElidedLabel(), ElidedLabel("secondary")
        self.title.set_text(title)
        self.subtitle.set_text(subtitle)
        theme.set_bold_font(self.title, 1.35)
        self.banner = MessageBanner()
        self.header = create_row_layout()
        self.header.addLayout(create_column_layout(self.title, self.subtitle, spacing=0), stretch=1)
        self.column = create_column_layout()
        self.column.addLayout(self.header)
        self.column.addWidget(self.banner)
        self.setLayout(self.column)


def create_column_layout(
    *widgets: QWidget, stretched: QWidget | None = None, spacing: int = theme.SPACING_S
) -> QVBoxLayout:
    layout = QVBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, stretch=widget is stretched)
    return layout


class FormLayout(QFormLayout):
    """Fields fill the width, and each label is centered on its field's first line."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(theme.SPACING_S)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add_field(self, text: str, field: QWidget | QLayout) -> None:
        label = create_label(text)
        label.setMinimumHeight(label.fontMetrics().height() + theme.SPACING_L)
        self.addRow(label, field)
