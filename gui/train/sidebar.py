"""The Train tab's navigation: a new run, the run history, model comparison and the lesson."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal

from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.form_widgets import create_heading
from dragoman.gui.train.run_actions import RunActions
from dragoman.gui.train.run_list import RunList
from dragoman.gui.widgets import (
    create_button,
    create_divider,
    create_label,
    create_row_layout,
    create_tool_button,
)

_WIDTH_IN_CHARACTERS = 37


class Sidebar(theme.Card):
    new_run_requested = Signal()
    comparison_requested = Signal()
    lesson_requested = Signal()

    def __init__(self, run_actions: RunActions) -> None:
        super().__init__()
        self.new_run_button = create_button(
            "New run", self.new_run_requested.emit, "Ctrl+Shift+N", "Set up a run", icon="add"
        )
        self.comparison_button = create_button(
            "Compare models",
            self.comparison_requested.emit,
            "Alt+4",
            "Score any models or decoders on the same pairs",
            icon="compare",
        )
        self.lesson_button = create_button(
            "Lesson", self.lesson_requested.emit, "Alt+5", "The decoders, step by step", "lesson"
        )
        self.run_list = RunList()
        self.run_list.addActions(run_actions.all_actions)
        self.run_list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.hint = create_label(wrap=True, variant="secondary")
        self.rename_button = create_tool_button(run_actions.rename, icon_only=True)
        self.delete_button = create_tool_button(run_actions.delete, icon_only=True)
        header = create_row_layout(
            create_heading("Runs"), None, self.rename_button, self.delete_button
        )
        header.setSpacing(0)
        for layout_item in (header, self.hint):
            layout_item.setContentsMargins(theme.SPACING_S, 0, 0, 0)
        self.setFixedWidth(_WIDTH_IN_CHARACTERS * self.fontMetrics().averageCharWidth())
        self.column.setContentsMargins(*[theme.SPACING_S] * 4)
        self.column.setSpacing(theme.SPACING_XS)
        self.column.addWidget(self.new_run_button)
        self.column.addLayout(header)
        self.column.addWidget(self.hint)
        self.column.addWidget(self.run_list, stretch=1)
        self.column.addWidget(create_divider())
        for button in (self.comparison_button, self.lesson_button):
            button.setCheckable(True)
            self.column.addWidget(theme.set_variant(button, "flat-picker"))
        self.set_runs([])

    def set_runs(self, runs: Sequence[StoredRun]) -> None:
        self.run_list.set_runs(runs)
        self.hint.setText(
            "Tick several to overlay them."
            if runs
            else "None yet. Runs from here and from the command line will be listed."
        )
        self.hint.setVisible(len(runs) != 1)
