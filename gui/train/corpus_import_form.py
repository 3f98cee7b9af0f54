"""The options with which a file is read: its sheet, encoding, columns and languages."""

from copy import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dragoman.core.common.character_encoding import ENCODINGS
from dragoman.core.common.languages import is_same_language
from dragoman.core.corpus.corpus import (
    AmbiguousCorpusError,
    AvailableReadOptions,
    Corpus,
    CorpusReadOptions,
)
from dragoman.gui.form_widgets import ValueComboBox
from dragoman.gui.language_picker import LanguagePicker
from dragoman.gui.train.page import FormLayout
from dragoman.gui.widgets import create_button, create_label, create_row_layout

_MIN_FIELD_WIDTH = 70


class CorpusImportForm(QWidget):
    """Displays only the options that the file leaves open."""

    options_changed = Signal(object)  # The `CorpusReadOptions` to read with.

    def __init__(self) -> None:
        super().__init__()
        self._options = CorpusReadOptions(())
        self._file_languages: tuple[str, ...] = ()  # Empty unless the user selects among them.
        self.member = ValueComboBox("Sheet or file")
        self.encoding = ValueComboBox("Encoding")
        self.columns = ValueComboBox("Source column"), ValueComboBox("Target column")
        self.languages = LanguagePicker("Source language"), LanguagePicker("Target language")
        self.swap_button = create_button(
            "", self._swap_direction, "Ctrl+Shift+X", "Swap source and target", "swap", "flat"
        )
        self._column_row = create_row_layout(self.columns[0], create_label("→"), self.columns[1])
        self._language_row = create_row_layout(
            self.languages[0], self.swap_button, self.languages[1]
        )
        for row in (self._column_row, self._language_row):
            row.setStretch(0, 1)
            row.setStretch(2, 1)
        for widget in (*self.columns, *self.languages):
            widget.setMinimumWidth(_MIN_FIELD_WIDTH)
        self._form = FormLayout(self)
        self._form.add_field("Sheet or file", self.member)
        self._form.add_field("Encoding", self.encoding)
        self._form.add_field("Columns", self._column_row)
        self._form.add_field("Languages", self._language_row)
        self.member.activated.connect(self._on_member_selected)
        self.encoding.activated.connect(
            lambda: self._change_options(encoding=self.encoding.get_value())
        )
        for combo_box, picker in zip(self.columns, self.languages, strict=True):
            combo_box.activated.connect(self._on_column_selected)
            picker.language_selected.connect(self._on_language_selected)
        self.hide()

    def show_corpus(self, corpus: Corpus) -> None:
        options, available = corpus.read_options, corpus.available_options
        self._show_options(options, available, missing_option="")
        self._show_encoding(corpus.encoding, is_visible=corpus.encoding is not None)
        requested_languages = options.languages or ("", "")
        for picker, requested, detected in zip(
            self.languages, requested_languages, corpus.languages, strict=True
        ):
            picker.set_language(requested if requested in self._file_languages else detected)
        if options.columns:
            # If the header names the languages, they determine the direction.
            header = available.columns[options.columns[0] - 1] if available.languages else ""
            is_source, is_target = (is_same_language(header, tag) for tag in corpus.languages)
            is_swapped = options.swap_direction if is_source == is_target else is_target
            numbers = options.columns[::-1] if is_swapped else options.columns
            for combo_box, number in zip(self.columns, numbers, strict=True):
                combo_box.select_value(number)

    def show_ambiguity(self, options: CorpusReadOptions, error: AmbiguousCorpusError) -> None:
        self._show_options(options, error.available_options, error.missing_option)
        self._show_encoding(None, error.missing_option == "encoding" or bool(options.encoding))
        for picker in self.languages:
            picker.set_language("")

    def _show_options(
        self, options: CorpusReadOptions, available: AvailableReadOptions, missing_option: str
    ) -> None:
        self._options = options
        has_language_choice = len(available.languages) > 2 or missing_option == "languages"
        self._file_languages = available.languages if has_language_choice else ()
        self.member.set_items((name, name) for name in available.member_names)
        self.member.select_value(options.member_name)
        for combo_box, picker in zip(self.columns, self.languages, strict=True):
            numbered_columns = enumerate(available.columns, start=1)
            combo_box.set_items((f"{number}: {text}", number) for number, text in numbered_columns)
            combo_box.select_value(None)
            picker.languages = list(self._file_languages) or None
            picker.allow_custom = not self._file_languages
        form = self._form
        form.setRowVisible(self.member, len(available.member_names) > 1 or missing_option == "part")
        form.setRowVisible(
            self._column_row, len(available.columns) > 2 or missing_option == "columns"
        )
        form.setRowVisible(self._language_row, missing_option in ("", "languages"))
        self.swap_button.setEnabled(not missing_option)
        self.show()

    def _show_encoding(self, used_encoding: str | None, is_visible: bool) -> None:
        requested_encoding = self._options.encoding
        labels = dict(ENCODINGS)
        for name in filter(None, (requested_encoding, used_encoding)):
            labels.setdefault(name, name)  # The command line accepts any codec.
        detected = f": {labels[used_encoding]}" if used_encoding and not requested_encoding else ""
        choices = [(label, name) for name, label in labels.items()]
        self.encoding.set_items([(f"Automatic{detected}", None), *choices])
        self.encoding.select_value(requested_encoding)
        self._form.setRowVisible(self.encoding, is_visible)

    def _change_options(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self.options_changed.emit(self._options)

    def _on_member_selected(self) -> None:
        self._change_options(
            member_name=self.member.get_value(), columns=None, languages=None, swap_direction=False
        )

    def _on_column_selected(self) -> None:
        source, target = (combo_box.get_value() for combo_box in self.columns)
        if source and target and source != target:
            self._change_options(columns=(source, target), languages=None, swap_direction=False)

    def _on_language_selected(self) -> None:
        source, target = (picker.get_language() for picker in self.languages)
        if not self._file_languages:
            self._change_options(languages=(source, target))
        elif source and target and source != target:
            self._change_options(languages=(source, target), columns=None, swap_direction=False)

    def _swap_direction(self) -> None:
        self._options = self._options.swapped()
        self.options_changed.emit(self._options)
