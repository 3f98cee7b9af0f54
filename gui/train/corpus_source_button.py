"""A menu of the corpora that are not the user's files, including their saved pairs."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton

from dragoman.core.common.types import LanguagePair
from dragoman.core.inference.resources.saved_pairs import (
    SavedDirection,
    export_saved_corpus,
    list_saved_directions,
)
from dragoman.core.models.metadata import format_direction
from dragoman.gui.app_context import AppContext
from dragoman.gui.train.formatting import format_count
from dragoman.gui.workers import Worker


class CorpusSourceButton(QPushButton):
    corpus_exported = Signal(object)  # The `CorpusReadOptions` of a snapshot.
    failed = Signal(object)

    def __init__(self, context: AppContext, fixed_actions: list[QAction]) -> None:
        super().__init__("Other sources")
        self.setAccessibleName(self.text())
        self.setShortcut(QKeySequence("Ctrl+Shift+P"))
        self.setToolTip("A download, the starter corpus or your saved pairs (Ctrl+Shift+P)")
        self.saved_pair_actions: list[QAction] = []
        self._menu, self._fixed_actions = QMenu(self), fixed_actions
        self.setMenu(self._menu)
        self.addActions(fixed_actions)  # Activates their shortcuts while the menu is closed.
        self._show_directions([])
        self.export_worker, self._list_worker = Worker(self), Worker(self)
        self.export_worker.progress_reported.connect(self.corpus_exported)
        self._list_worker.succeeded.connect(self._show_directions)
        for worker in (self.export_worker, self._list_worker):
            worker.failed.connect(self.failed)
        context.pair_saved.connect(self._list_directions)
        self._list_directions()

    def export_corpora(self, directions: list[LanguagePair]) -> None:
        if directions:
            self.export_worker.start(lambda _: (export_saved_corpus(d) for d in directions))

    def _list_directions(self) -> None:
        self._list_worker.start(lambda _: list_saved_directions())

    def _show_directions(self, directions: list[SavedDirection]) -> None:
        self._menu.clear()
        self._menu.addActions(self._fixed_actions)
        self._menu.addSeparator()
        self.saved_pair_actions = []
        for direction in directions:
            count = format_count(direction.pair_count, "saved pair")
            text = f"{format_direction(direction.languages)}: {count}"
            action = self._menu.addAction(text.replace("&", "&&"))
            action.triggered.connect(partial(self.export_corpora, [direction.languages]))
            self.saved_pair_actions.append(action)
        if not directions:
            self._menu.addAction("No pairs saved on the Translate tab yet").setEnabled(False)
