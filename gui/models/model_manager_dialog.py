"""The dialog that lists, imports, exports, renames and deletes models."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QInputDialog, QMessageBox, QVBoxLayout, QWidget

from dragoman.core.common.errors import DragomanError
from dragoman.core.models import registry
from dragoman.core.models.metadata import MODEL_SUFFIX
from dragoman.core.models.registry import ModelEntry
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.models.model_table import AnyEntry, ModelTable, format_details
from dragoman.gui.widgets import (
    ElidedLabel,
    MessageBanner,
    create_button,
    create_label,
    create_row_layout,
    open_file_dialog,
)
from dragoman.gui.workers import Task, Worker

_MODEL_FILE_FILTER = f"Dragoman models (*{MODEL_SUFFIX} *.zip)"


class ModelManagerDialog(QDialog):
    def __init__(self, context: AppContext, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self.resize(1040, 580)
        self._context = context
        self.copy_worker = Worker(self)
        self.table = ModelTable()
        self.name_label = ElidedLabel()
        self.details_label = create_label(wrap=True, variant="secondary")
        self.banner = MessageBanner()
        self.add_button = create_button(
            "Add pretrained…", self._request_installation, "Ctrl+N", icon="download"
        )
        self.import_button = create_button(
            "Import…", self._open_import_dialog, "Ctrl+O", icon="import"
        )
        self.export_button = create_button(
            "Export…", self._open_export_dialog, "Ctrl+S", icon="export", variant="flat"
        )
        self.rename_button = create_button(
            "Rename…", self._open_rename_dialog, "F2", icon="edit", variant="flat"
        )
        self.delete_button = create_button(
            "Delete…", self._open_delete_dialog, "Del", icon="delete", variant="flat"
        )
        request_evaluation = partial(self._send_request, context.evaluation_requested.emit)
        request_fine_tuning = partial(
            self._send_request, lambda path: context.fine_tuning_requested.emit(path, "")
        )
        request_translation = partial(self._send_request, context.translation_requested.emit)
        self.evaluate_button = create_button("Evaluate", request_evaluation, "Ctrl+E", icon="chart")
        self.fine_tune_button = create_button(
            "Fine-tune", request_fine_tuning, "Ctrl+T", icon="fine-tune"
        )
        self.translate_button = create_button(
            "Translate", request_translation, icon="translate", variant="primary"
        )
        self.translate_button.setDefault(True)
        self._create_layout()

        self.table.itemSelectionChanged.connect(self._update_controls)
        self.table.doubleClicked.connect(self.translate_button.click)
        self.copy_worker.busy_changed.connect(self._update_controls)
        self.copy_worker.succeeded.connect(lambda result: self._show_result(*result))
        self.copy_worker.failed.connect(self.banner.show_error)
        context.models_changed.connect(self._update_table)
        self._update_table()
        self.table.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._context.refresh_models()
        super().showEvent(event)

    def import_model(self, path: Path) -> None:
        self.banner.show_message(f"Importing {path.name}…")
        self.copy_worker.start(lambda task: (registry.import_model(path), f"Imported {path.name}."))

    def export_model(self, entry: ModelEntry, destination: Path) -> None:
        def write_export(task: Task) -> tuple[Path, str]:
            registry.export_model(entry, destination)
            return entry.path, f"Exported to {destination}."

        self.banner.show_message(f"Exporting {entry.name}…")
        self.copy_worker.start(write_export)

    def rename_model(self, entry: ModelEntry, name: str) -> None:
        try:
            new_path = registry.rename_model(entry, name)
        except (DragomanError, OSError) as error:
            self.banner.show_error(error)
            return
        self._context.model_renamed.emit(entry.path, new_path)
        self._show_result(new_path, "")

    def delete_model(self, entry: AnyEntry) -> None:
        if QFile(str(entry.path)).moveToTrash():
            self._show_result(entry.path, f"{entry.name} is in the trash.")
        else:
            message = f"Cannot move {entry.path} to the trash. Delete it in your file manager."
            self.banner.show_message(message, severity="error")

    def _create_layout(self) -> None:
        theme.set_bold_font(self.name_label, 1.1)
        self.details_label.setAccessibleName("Details of the selected model")
        self.details_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details_label.setMinimumWidth(1)  # A long path must not widen the dialog.
        file_buttons = self.export_button, self.rename_button, self.delete_button
        card = theme.Card()
        card.column.addLayout(
            create_row_layout(self.name_label, *file_buttons, stretched=self.name_label)
        )
        card.column.addWidget(self.details_label)
        title = create_label("Installed models")
        theme.set_bold_font(title, 1.25)
        request_buttons = self.evaluate_button, self.fine_tune_button, self.translate_button
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_L] * 4)
        layout.setSpacing(theme.SPACING_M)
        layout.addLayout(create_row_layout(title, None, self.add_button, self.import_button))
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(card)
        layout.addWidget(self.banner)
        layout.addLayout(
            create_row_layout(create_button("Close", self.close), None, *request_buttons)
        )

    def _update_table(self) -> None:
        self.table.set_entries([*self._context.models, *registry.list_invalid_models()])
        self._update_controls()

    def _update_controls(self) -> None:
        entry, is_idle = self.table.selected_entry, not self.copy_worker.is_busy
        is_valid = isinstance(entry, ModelEntry)
        is_bundled = isinstance(entry, ModelEntry) and entry.is_bundled
        for button in (self.evaluate_button, self.fine_tune_button, self.translate_button):
            button.setEnabled(is_valid)
        self.import_button.setEnabled(is_idle)
        self.export_button.setEnabled(is_idle and is_valid)
        self.rename_button.setEnabled(is_idle and is_valid and not is_bundled)
        self.delete_button.setEnabled(is_idle and entry is not None and not is_bundled)
        self.name_label.set_text(entry.name if entry else "No model is selected")
        self.details_label.setText(
            format_details(entry) if entry else "Select a model, or add or import one."
        )

    def _show_result(self, path: Path, message: str) -> None:
        self._context.refresh_models()
        self.table.select_path(path)
        self.banner.show_message(message, severity="success")

    def _send_request(self, emit: Callable[[Path], object]) -> None:
        if entry := self.table.selected_entry:
            self.close()
            emit(entry.path)

    def _request_installation(self) -> None:
        entry = self.table.selected_entry
        self.close()
        languages = entry.metadata.languages if isinstance(entry, ModelEntry) else ("", "")
        self._context.model_installation_requested.emit(languages, False)

    def _open_import_dialog(self) -> None:
        open_file_dialog(
            self, "Import a model", f"{_MODEL_FILE_FILTER};;All files (*)", self.import_model
        )

    def _open_export_dialog(self) -> None:
        if isinstance(entry := self.table.selected_entry, ModelEntry):
            default_path = Path.home() / registry.get_export_name(entry)
            on_selected = partial(self.export_model, entry)
            self._open_confirmation(
                f"Export {entry.name}?",
                "A model holds none of its training pairs, but its vocabulary reveals words from "
                "them, and it may reproduce sentences that it learned.",
                "Export…",
                partial(
                    open_file_dialog,
                    self,
                    "Export the model",
                    _MODEL_FILE_FILTER,
                    on_selected,
                    default_path,
                ),
            )

    def _open_rename_dialog(self) -> None:
        if isinstance(entry := self.table.selected_entry, ModelEntry):
            dialog = QInputDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle("Rename the model")
            dialog.setLabelText("&Name:")
            dialog.setTextValue(entry.name)
            dialog.textValueSelected.connect(partial(self.rename_model, entry))
            dialog.open()

    def _open_delete_dialog(self) -> None:
        if entry := self.table.selected_entry:
            self._open_confirmation(
                f"Move {entry.name} to the trash?",
                "You can restore it from there.",
                "Move to trash",
                partial(self.delete_model, entry),
            )

    def _open_confirmation(
        self, question: str, details: str, accept_text: str, on_accepted: Callable[[], object]
    ) -> None:
        box = QMessageBox(self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle(self.windowTitle())
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(question)
        box.setInformativeText(details)
        box.setDefaultButton(box.addButton(accept_text, QMessageBox.ButtonRole.AcceptRole))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.accepted.connect(on_accepted)
        box.open()
