"""Searches, edits, attaches, detaches and exports the translation memories of one direction."""

from collections.abc import Callable, Iterator
from copy import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import ValueComboBox
from dragoman.gui.resources.resource_dialog import ResourceDialog, format_count
from dragoman.gui.widgets import EmptyState, create_button, open_file_dialog
from dragoman.gui.workers import Task
lazy from dragoman.core.inference.resources.loading import open_user_database
lazy from dragoman.core.inference.resources.memory_store import MemoryInfo, MemoryStore, StoredPair
lazy from dragoman.core.inference.resources.tmx_export import export_tmx

PAGE_SIZE = 200
_PROGRESS_INTERVAL = 5_000  # In pairs.


class _Page(NamedTuple):
    memories: list[MemoryInfo] | None  # None for every page after the first.
    memory: MemoryInfo | None
    pairs: list[StoredPair]


class MemoryDialog(ResourceDialog):
    def __init__(
        self, context: AppContext, languages: LanguagePair, parent: QWidget | None = None
    ) -> None:
        super().__init__(context, languages, parent, "Translation memory")
        self.memory: MemoryInfo | None = None  # The one that the table shows.
        self._requested_memory_id: int | None = None
        self.memory_selector = ValueComboBox("Memory", width=26)
        self.memory_selector.activated.connect(self._select_memory)
        attach_button = create_button(
            "&Attach…", self.choose_import_files, tip="Add a file of pairs", icon="import"
        )
        self.detach_button = create_button("De&tach", self._confirm_detach, icon="remove")
        self.export_button = create_button("&Export TMX…", self._choose_export_path, icon="export")
        empty_state = EmptyState(
            "memory",
            "No pairs yet",
            "Correct a translation and save it: that sentence is translated your way from then on.",
            create_button("Attach a memory…", self.choose_import_files, variant="primary"),
        )
        self._build_layout(
            [attach_button, self.export_button],
            [[self.search_field, self.memory_selector, self.detach_button, self.delete_button]],
            empty_state,
        )
        self._load_worker.succeeded.connect(self._show_page)
        self.model.page_requested.connect(self._load_next_page)
        self.model.row_edited.connect(self._update_pair)
        self.table.set_line_count(2)
        self.search_field.setFocus()
        self.reload()

    def reload(self) -> None:
        languages, memory_id = self.languages, self._requested_memory_id
        query = self.search_field.text()

        def load_first_page(task: Task) -> _Page:
            store = _open_store()
            memories = store.list_memories(languages)
            default = next((memory for memory in memories if memory.pair_count), None)
            memory = next((memory for memory in memories if memory.id == memory_id), default)
            memory = memory or next(iter(memories), None)
            pairs = store.search_pairs(memory.id, query, PAGE_SIZE) if memory else []
            return _Page(memories, memory, pairs)

        self._load_worker.start(load_first_page)

    def export_memory(self, path: Path) -> None:
        if (memory := self.memory) is None:
            return

        def iterate_pairs(task: Task) -> Iterator[SentencePair]:
            for index, pair in enumerate(_open_store().iterate_pairs(memory.id)):
                if index % _PROGRESS_INTERVAL == 0:
                    task.report_progress(index / max(memory.pair_count, 1))
                yield pair

        def export(task: Task) -> Callable[[], object]:
            export_tmx(iterate_pairs(task), memory.languages, path)
            return partial(self._show_success, f"Exported {memory.name} to {path.name}.")

        self._start_file_task(export)

    def _load_next_page(self) -> None:
        if (memory := self.memory) and not self._load_worker.is_busy:
            arguments = memory.id, self.search_field.text(), PAGE_SIZE, self.model.rows[-1].id
            self._load_worker.start(
                lambda task: _Page(None, memory, _open_store().search_pairs(*arguments))
            )

    def _show_page(self, page: _Page) -> None:
        has_more_rows = len(page.pairs) == PAGE_SIZE
        if page.memories is None:
            self.model.append_rows(page.pairs, has_more_rows)
        else:
            self.memory = page.memory
            self._requested_memory_id = page.memory.id if page.memory else None
            self.memory_selector.set_items((self._get_label(m), m.id) for m in page.memories)
            self.memory_selector.select_value(self._requested_memory_id)
            self.memory_selector.setVisible(bool(page.memories))
            self.detach_button.setVisible(bool(page.memory and page.memory.is_attached))
            self.export_button.setEnabled(bool(page.memory and page.memory.pair_count))
            self._show_rows(page.pairs, has_more_rows)
        self._update_status()

    def _get_label(self, memory: MemoryInfo) -> str:
        if not memory.is_complete:
            return f"{memory.name} (incomplete, not used)"
        is_variant = memory.languages != tuple(self.languages)
        return f"{memory.name} ({' → '.join(memory.languages)})" if is_variant else memory.name

    def _update_status(self) -> None:
        status = format_count(self.memory.pair_count if self.memory else 0, "pair")
        if self.search_field.text():
            status = f"{len(self.model.rows):,}{'+' * self.model.has_more_rows} of {status}"
        self.status_label.setText(f"{status}. Double-click to edit." if self.model.rows else "")

    def _select_memory(self) -> None:
        self._requested_memory_id = self.memory_selector.get_value()
        self.banner.clear()
        self.table.scrollToTop()
        self.reload()

    def _update_pair(self, previous_pair: StoredPair, pair: StoredPair) -> None:
        self._write(lambda task: _open_store().update_pair(pair), lambda result: None)

    def _delete_rows(self, rows: list[StoredPair]) -> None:
        if (memory := self.memory) is None:
            return
        self._write(
            lambda task: _open_store().delete_pairs(pair.id for pair in rows),
            lambda result: self._offer_undo(
                f"Deleted {format_count(len(rows), 'pair')}.",
                lambda task: _open_store().restore_pairs(memory.id, rows),
            ),
        )

    def _confirm_detach(self) -> None:
        if memory := self.memory:
            self.banner.show_message(
                f"Detach {memory.name}? Its file is kept, but edits made here are discarded.",
                "Detach",
                lambda: self._write(lambda task: _open_store().delete_memory(memory.id)),
                severity="warning",
            )

    def _choose_export_path(self) -> None:
        if self.memory:
            path = Path.home() / f"{Path(self.memory.name).stem} (exported).tmx"
            open_file_dialog(self, "Export as TMX", "TMX (*.tmx)", self.export_memory, path)

    def _store_corpus(self, corpus: Corpus, task: Task) -> Callable[[], object]:
        corpus = replace(corpus, languages=self.languages)  # The file may label them otherwise.
        memory_id = _open_store().attach_corpus(corpus, task.report_progress)

        def show_memory() -> None:
            self._requested_memory_id = memory_id
            message = f"Attached {format_count(len(corpus.pairs), 'pair')} from {corpus.name}."
            self._report_import(message, corpus)

        return show_memory

    def _emit_changed(self) -> None:
        super()._emit_changed()
        self.context.pair_saved.emit()


def _open_store() -> MemoryStore:
    """Each task has its own connection, so that a slow search delays no write."""
    return MemoryStore(open_user_database())
