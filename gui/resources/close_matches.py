"""Lists the close matches of a sentence, with their differences from it."""

import html
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from dragoman.gui import theme
from dragoman.gui.widgets import create_button, create_label, format_tooltip
lazy from dragoman.core.inference.resources.fuzzy_matching import CloseMatch

_MAX_MATCH_COUNT = 3
_MAX_TARGET_LENGTH = 240
_CONTEXT_LENGTH = 50  # Characters of unchanged text shown on each side of a change.


class CloseMatchList(QWidget):
    """Hidden when empty. It applies nothing: `match_chosen` follows only a click."""

    match_chosen = Signal(str)  # The match's target.

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Close matches from the translation memory")
        self.matches: list[CloseMatch] = []
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(theme.SPACING_M)
        layout.setColumnStretch(1, 1)
        caption = create_label("Similar sentences in the memory", variant="secondary")
        layout.addWidget(caption, 0, 0, 1, 3)
        self.rows = []
        for index in range(_MAX_MATCH_COUNT):
            badge, text_label = create_label(variant="badge"), QLabel(wordWrap=True)
            text_label.setTextFormat(Qt.TextFormat.RichText)
            text_label.setMinimumWidth(1)
            use_button = create_button(
                "Use",
                partial(self._choose_match, index),
                f"Alt+Shift+{index + 1}",
                "Replace the translation with this one",
                variant="link",
            )
            use_button.setAccessibleName(f"Use close match {index + 1}")
            layout.addWidget(badge, index + 1, 0, Qt.AlignmentFlag.AlignVCenter)
            layout.addWidget(text_label, index + 1, 1)
            layout.addWidget(use_button, index + 1, 2)
            self.rows.append((badge, text_label, use_button))
        self.hide()

    def set_matches(self, matches: Sequence[CloseMatch]) -> None:
        self.matches = list(matches[:_MAX_MATCH_COUNT])
        self._update_rows()
        self.setVisible(bool(matches))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.matches:
            self._update_rows()
        super().changeEvent(event)

    def _update_rows(self) -> None:
        for index, widgets in enumerate(self.rows):
            for widget in widgets:
                widget.setVisible(index < len(self.matches))
        for match, (badge, text_label, _) in zip(self.matches, self.rows, strict=False):
            badge.setText(f"{min(int(100 * match.similarity), 99)}%")  # 100% would mean exact.
            text_label.setText(_format_match(match))
            description = f"{match.source}\n{match.target}\nFrom {match.memory_name}"
            text_label.setToolTip(format_tooltip(description))
            text_label.setAccessibleName(description)

    def _choose_match(self, index: int) -> None:
        self.match_chosen.emit(self.matches[index].target)


def _format_match(match: CloseMatch) -> str:
    """Text that only the memory has is struck out, and text that was only typed is underlined."""
    colors = theme.get_colors()
    styles = {
        "equal": f"color: {colors.secondary_text}",
        "delete": f"color: {colors.error}; background: {colors.error_subtle};"
        " text-decoration: line-through",
        "insert": f"color: {colors.success}; background: {colors.success_subtle};"
        " text-decoration: underline",
    }
    differences = "".join(
        f'<span style="{styles[operation]}">{html.escape(_elide(text, 2 * _CONTEXT_LENGTH))}</span>'
        for operation, text in match.differences
    )
    target = html.escape(_elide(match.target, _MAX_TARGET_LENGTH))
    return f"<div>{differences}</div><div>{target}</div>"


def _elide(text: str, max_length: int) -> str:
    half_length = max_length // 2
    return text if len(text) <= max_length else f"{text[:half_length]} … {text[-half_length:]}"
