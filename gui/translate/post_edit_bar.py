"""The user's corrections of the output: saving them, and retaining those not yet saved."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from dragoman.core.common.types import LanguagePair
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.icons import get_icon
from dragoman.gui.settings import Setting
from dragoman.gui.translate.editor_pair import EditorPair
from dragoman.gui.widgets import ElidedLabel, IconLabel, create_button, create_row_layout
from dragoman.gui.workers import Worker
lazy from dragoman.core.inference.resources.corrections import save_correction

_MAX_QUOTE_LENGTH = 50  # Characters.


class PostEdit(NamedTuple):
    """Stored as an array, so the order of the fields is part of the settings format."""

    source: str
    target: str
    source_language: str
    target_language: str

    @property
    def languages(self) -> LanguagePair:
        return self.source_language, self.target_language


_UNSAVED_POST_EDITS = Setting[tuple[PostEdit, ...]](
    "translate/corrections", tuple[PostEdit, ...], ()
)


class PostEditBar(QFrame):
    """Shows the newest unsaved post-edit that a new translation displaced from the output."""

    failed = Signal(object)
    languages_requested = Signal(object)  # Those of a post-edit that is being restored.

    def __init__(self, context: AppContext, editors: EditorPair) -> None:
        super().__init__()
        self.languages: LanguagePair = ("", "")  # Of the output.
        self.stash = list(context.settings.read(_UNSAVED_POST_EDITS))
        self._context, self._editors = context, editors
        self._edited_source: str | None = None  # The source of the post-edit in the output pane.
        self._saving: PostEdit | None = None
        self._worker = Worker(self)
        self._worker.succeeded.connect(self._on_saved)
        self._worker.failed.connect(self.failed)
        self.summary = ElidedLabel()
        self.save_button = create_button("Save", self._save_newest, variant="link")
        self.restore_button = create_button("Keep editing", self._restore_newest, variant="link")
        self.discard_button = create_button("Discard", self._pop_newest, variant="link")
        buttons = self.save_button, self.restore_button, self.discard_button
        icon = IconLabel(get_icon("edit"))
        layout = create_row_layout(icon, self.summary, *buttons, stretched=self.summary)
        layout.setContentsMargins(theme.SPACING_M, *[theme.SPACING_XS] * 3)
        self.setLayout(layout)
        theme.set_variant(self, "neutral-banner")
        editors.output.edited.connect(self._on_output_edited)
        editors.source_edited.connect(self.stash_post_edit)
        self._update_summary()

    @property
    def is_saving(self) -> bool:
        return self._worker.is_busy

    def save_output(self) -> None:
        """The output stays an unsaved post-edit until the save succeeds."""
        self._start_saving(self._create_post_edit(self._editors.source.text()))

    def stash_post_edit(self) -> None:
        """Frees the output pane for a new translation."""
        if self._edited_source and self._editors.output.text().strip():
            self.stash.append(self._create_post_edit(self._edited_source))
            self._store_stash()
        self._discard_output_edit()

    def _create_post_edit(self, source: str) -> PostEdit:
        return PostEdit(source, self._editors.output.text(), *self.languages)

    def _on_output_edited(self) -> None:
        self._edited_source = self._edited_source or self._editors.source.text()

    def _discard_output_edit(self) -> None:
        self._edited_source = None
        self._editors.output.discard_user_edits()

    def _save_newest(self) -> None:
        self._start_saving(self.stash[-1])

    def _start_saving(self, post_edit: PostEdit) -> None:
        if not self.is_saving:
            self._saving = post_edit
            self._worker.start(
                lambda task: save_correction(
                    post_edit.languages, post_edit.source, post_edit.target
                )
            )

    def _on_saved(self) -> None:
        self.stash = [post_edit for post_edit in self.stash if post_edit != self._saving]
        self._store_stash()
        if self._edited_source and self._create_post_edit(self._edited_source) == self._saving:
            self._discard_output_edit()
        self._context.pair_saved.emit()
        self._context.resources_changed.emit()

    def _restore_newest(self) -> None:
        post_edit = self._pop_newest()
        self.languages_requested.emit(post_edit.languages)
        self._editors.source.replace_text(post_edit.source)
        self._editors.output.replace_text(post_edit.target)
        self._editors.output.setFocus()

    def _pop_newest(self) -> PostEdit:
        post_edit = self.stash.pop()
        self._store_stash()
        return post_edit

    def _store_stash(self) -> None:
        self._context.settings.write(_UNSAVED_POST_EDITS, tuple(self.stash))
        self._update_summary()

    def _update_summary(self) -> None:
        if self.stash:
            source, target = map(_quote_text, self.stash[-1][:2])
            count = f" (1 of {len(self.stash)})" if len(self.stash) > 1 else ""
            self.summary.set_text(f"Unsaved correction{count}: {source} → {target}")
        self.setVisible(bool(self.stash))


def _quote_text(text: str) -> str:
    return f"“{text[:_MAX_QUOTE_LENGTH]}{'…' if len(text) > _MAX_QUOTE_LENGTH else ''}”"
