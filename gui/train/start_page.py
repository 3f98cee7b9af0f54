"""The page on which the tab opens: one card for each goal."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.icons import get_icon
from dragoman.gui.train.formatting import format_run_status
from dragoman.gui.train.goals import GOALS, Goal
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.widgets import (
    IconLabel,
    MessageBanner,
    create_button,
    create_divider,
    create_label,
    create_row_layout,
)

_MAX_CARD_WIDTH = 330


class StartPage(QWidget):
    goal_selected = Signal(object)
    resume_requested = Signal(object)  # A `StoredRun`.

    def __init__(self) -> None:
        super().__init__()
        self.banner = MessageBanner()
        self.goal_buttons: dict[Goal, QPushButton] = {}
        title = create_label("What would you like to do?")
        theme.set_bold_font(title, 1.7)
        subtitle = create_label(
            "Every run is kept, with its curves and settings.", variant="secondary"
        )
        cards = QHBoxLayout()
        cards.setSpacing(theme.SPACING_L)
        cards.addStretch()
        for number, goal in enumerate(GOALS, start=1):
            cards.addWidget(self._create_card(goal, f"Alt+{number}"), stretch=1)
        cards.addStretch()
        self.setLayout(column := create_column_layout(self.banner))
        column.addStretch(2)
        for label in (title, subtitle):
            column.addWidget(label, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addSpacing(theme.SPACING_L)
        column.addLayout(cards)
        column.addStretch(3)

    def offer_resumption(self, runs: Sequence[StoredRun]) -> None:
        """Offers the newest of `runs` if it was stopped, or interrupted by a crash."""
        if runs and runs[0].is_resumable:
            text = f"“{runs[0].name}” is unfinished. {format_run_status(runs[0])}."
            self.banner.show_message(text, "Resume", partial(self.resume_requested.emit, runs[0]))
        else:
            self.banner.clear()

    def _create_card(self, goal: Goal, shortcut: str) -> theme.Card:
        select_goal = partial(self.goal_selected.emit, goal)
        button = create_button("Set up", select_goal, shortcut, goal.title, variant="primary")
        button.setAccessibleName(goal.title)
        self.goal_buttons[goal] = button
        title = create_label(goal.title, wrap=True)
        theme.set_bold_font(title, 1.15)
        card = theme.Card()
        card.setMaximumWidth(_MAX_CARD_WIDTH)
        card.column.setContentsMargins(*[theme.SPACING_XL] * 4)
        card.column.addWidget(IconLabel(get_icon(goal.icon, "accent_text"), 36))
        card.column.addWidget(title)
        card.column.addWidget(create_label(goal.summary, wrap=True, variant="secondary"))
        card.column.addStretch()
        card.column.addSpacing(theme.SPACING_XS)
        card.column.addWidget(create_divider())
        card.column.addSpacing(theme.SPACING_XS)
        for detail in goal.details:
            icon, label = (
                IconLabel(get_icon("check", "success"), 16),
                create_label(detail, wrap=True),
            )
            card.column.addLayout(create_row_layout(icon, label, stretched=label))
        card.column.addSpacing(theme.SPACING_S)
        card.column.addWidget(button)
        return card
