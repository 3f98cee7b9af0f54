"""Edits, imports and exports the glossary of one direction."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.gui.app_context import AppContext
from dragoman.gui.plots.export import encode_csv
from dragoman.gui.resources.resource_dialog import ResourceDialog, format_count
from dragoman.gui.widgets import EmptyState, create_button, create_row_layout, open_file_dialog
from dragoman.gui.workers import Task
lazy from dragoman.core.inference.resources.glossary import GlossaryEntry
lazy from dragoman.core.inference.resources.glossary_store import GlossaryStore
lazy from dragoman.core.inference.resources.loading import get_glossary_entries, open_user_database


class GlossaryDialog(ResourceDialog):
    def __init__(
        self,
        context: AppContext,
        languages: LanguagePair,
        parent: QWidget | None = None,
        source_term: str = "",
    ) -> None:
        """`source_term` fills the field for a new term."""
        super().__init__(context, languages, parent, "Glossary", "Do not translate")
        self.source_field = QLineEdit(" ".join(source_term.split()), placeholderText="New term")
        self.target_field = QLineEdit(placeholderText="Translation")
        self.untranslated_check_box = QCheckBox("Do &not translate")
        self.untranslated_check_box.setAccessibleName("Do not translate")
        self.untranslated_check_box.toggled.connect(self.target_field.setDisabled)
        self.untranslated_check_box.toggled.connect(self._update_add_button)
        self.add_button = create_button("&Add", self._add_entry, icon="add", variant="primary")
        for field in (self.source_field, self.target_field):
            field.setAccessibleName(field.placeholderText())
            field.textChanged.connect(self._update_add_button)
            field.returnPressed.connect(self._add_entry)
        fields = QWidget()
        fields.setLayout(create_row_layout(self.source_field, self.target_field))

        import_button = create_button(
            "&Import…", self.choose_import_files, tip="From CSV, Excel or TBX", icon="import"
        )
        self.export_button = create_button("&Export CSV…", self._choose_export_path, icon="export")
        empty_state = EmptyState(
            "glossary",
            "No terms yet",
            "A term always gets the translation that you give it, such as “invoice” → “facture”."
            " Product names can be left untranslated.",
            create_button("Import a glossary…", self.choose_import_files),
        )
        self._build_layout(
            [import_button, self.export_button],
            [
                [fields, self.untranslated_check_box, self.add_button],
                [self.search_field, self.delete_button],
            ],
            empty_state,
        )
        self._load_worker.succeeded.connect(self._show_entries)
        self.model.row_edited.connect(self._update_entry)
        (self.target_field if source_term else self.source_field).setFocus()
        self._update_add_button()
        self.reload()

    def reload(self) -> None:
        query = self.search_field.text().strip().casefold()

        def load_entries(task: Task) -> tuple[list[GlossaryEntry], int]:
            entries = self._open_store().list_entries()
            return [e for e in entries if query in "\n".join(e).casefold()], len(entries)

        self._load_worker.start(load_entries)

    def export_glossary(self, path: Path) -> None:
        titles = zip(["Source", "Target"], self.languages, strict=True)
        header = [f"{side} ({tag})" if tag else side for side, tag in titles]

        def export(task: Task) -> Callable[[], object]:
            entries = self._open_store().list_entries()
            with write_atomically(path) as temporary_path:
                temporary_path.write_bytes(encode_csv([header, *entries]))
            message = f"Exported {format_count(len(entries), 'term')} to {path.name}."
            return partial(self._show_success, message)

        self._start_file_task(export)

    def _open_store(self) -> GlossaryStore:
        return GlossaryStore(open_user_database(), self.languages)

    def _show_entries(self, result: tuple[list[GlossaryEntry], int]) -> None:
        entries, total_count = result
        self._show_rows(entries)
        self.export_button.setEnabled(total_count > 0)
        for widget in (self.search_field, self.delete_button):
            widget.setVisible(total_count > 0 or bool(self.search_field.text()))
        status = format_count(total_count, "term")
        status = f"{len(entries):,} of {status}" if self.search_field.text() else status
        self.status_label.setText(f"{status}. Double-click to edit." if entries else "")

    def _get_new_entry(self) -> tuple[str, str]:
        source, target = self.source_field.text().strip(), self.target_field.text().strip()
        return source, source if self.untranslated_check_box.isChecked() else target

    def _update_add_button(self) -> None:
        self.add_button.setEnabled(all(self._get_new_entry()))

    def _add_entry(self) -> None:
        source, target = self._get_new_entry()
        if not (source and target):
            (self.target_field if source else self.source_field).setFocus()
            return

        def clear_fields(result: object) -> None:
            if self._get_new_entry() == (source, target):
                self.source_field.clear()
                self.target_field.clear()
                self.source_field.setFocus()
            self.reload()

        entries = [GlossaryEntry(source, target)]
        self._write(lambda task: self._open_store().save_entries(entries), clear_fields)

    def _update_entry(self, previous_entry: GlossaryEntry, entry: GlossaryEntry) -> None:
        """An empty translation means do not translate, and renaming such a term keeps it so."""
        is_renamed = entry.source != previous_entry.source
        if not entry.target or (is_renamed and previous_entry.is_untranslated):
            entry = GlossaryEntry(entry.source, entry.source)
        self._write(
            lambda task: self._open_store().update_entry(previous_entry.source, entry),
            lambda stored: None if stored in self.model.rows else self.reload(),
        )

    def _delete_rows(self, rows: list[GlossaryEntry]) -> None:
        self._write(
            lambda task: self._open_store().delete_entries(entry.source for entry in rows),
            lambda result: self._offer_undo(
                f"Deleted {format_count(len(rows), 'term')}.",
                lambda task: self._open_store().save_entries(rows),
            ),
        )

    def _choose_export_path(self) -> None:
        path = Path.home() / "Glossary.csv"
        open_file_dialog(self, "Export the glossary", "CSV (*.csv)", self.export_glossary, path)

    def _store_corpus(self, corpus: Corpus, task: Task) -> Callable[[], object]:
        entries = get_glossary_entries(corpus)
        task.raise_if_cancelled()
        replaced_count = self._open_store().save_entries(entries)
        message = f"Imported {format_count(len(entries), 'term')} from {corpus.name}."
        if replaced_count:
            message += f" Replaced {format_count(replaced_count, 'earlier translation')}."
        return partial(self._report_import, message, corpus)
