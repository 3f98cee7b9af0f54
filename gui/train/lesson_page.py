"""Displays assets/lesson.md, in which a line `[Label](experiment:KEY)` becomes a button."""

import re
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea, QWidget

from dragoman import assets
from dragoman.gui import theme
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.seed_experiment_panel import SeedExperimentPanel
from dragoman.gui.widgets import create_button, create_row_layout

_EXPERIMENT_LINK = re.compile(r"^\[(.+)\]\(experiment:([\w-]+)\)$", re.MULTILINE)
_SEED_EXPERIMENT_KEY = "seeds"
_MAX_TEXT_WIDTH = 760


class LessonPage(theme.Card):
    experiment_requested = Signal(str)  # Its key.

    def __init__(self) -> None:
        super().__init__()
        self.experiment_buttons: dict[str, QPushButton] = {}
        self.seed_experiment = SeedExperimentPanel()
        text_column = QWidget()
        text_column.setMaximumWidth(_MAX_TEXT_WIDTH)
        text_column.setLayout(column := create_column_layout(spacing=theme.SPACING_M))
        introduction, *parts = _EXPERIMENT_LINK.split(assets.LESSON.read_text("utf-8"))
        column.addWidget(_create_markdown_label(introduction))
        for label, key, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            if key == _SEED_EXPERIMENT_KEY:
                column.addWidget(self.seed_experiment)
            else:
                column.addLayout(create_row_layout(self._create_button(label, key), None))
            column.addSpacing(theme.SPACING_S)
            column.addWidget(_create_markdown_label(text))
        column.addStretch()
        content = QWidget()
        content.setLayout(row := create_row_layout(text_column, stretched=text_column))
        row.setContentsMargins(*[theme.SPACING_XL] * 4)
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setAccessibleName("Lesson")
        self.scroll_area.setWidget(content)
        self.setFocusProxy(self.scroll_area)
        self.column.setContentsMargins(*[theme.SPACING_XS] * 4)
        self.column.addWidget(self.scroll_area)

    def _create_button(self, label: str, key: str) -> QPushButton:
        shortcut = f"Ctrl+{len(self.experiment_buttons) + 1}"
        request_experiment = partial(self.experiment_requested.emit, key)
        button = create_button(label, request_experiment, shortcut, label, "arrow-right")
        self.experiment_buttons[key] = button
        return button


def _create_markdown_label(markdown: str) -> QLabel:
    label = QLabel(textFormat=Qt.TextFormat.MarkdownText, wordWrap=True)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * 1.1)
    label.setFont(font)
    label.setText(markdown.strip())
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
