"""The two text fields. Their cost depends on what changes or is visible, not on text length."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent, QTextCharFormat, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from dragoman.core.common.types import Span
from dragoman.gui import theme
from dragoman.gui.translate.segmented_text import (
    PARAGRAPH_SEPARATOR,
    find_differing_indices,
    get_utf16_length,
)

type Highlight = tuple[Span, QTextCharFormat]


class Editor(QPlainTextEdit):
    zoom_requested = Signal(int)  # By the wheel: 1 or -1.
    viewport_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        theme.set_variant(self, "plain")
        self.setTabChangesFocus(True)
        self.setMinimumHeight(40)
        self.document().setDocumentMargin(2)
        self.verticalScrollBar().valueChanged.connect(self.viewport_changed)
        self.verticalScrollBar().rangeChanged.connect(self.viewport_changed)
        self.textChanged.connect(self._update_alignment)

    def text(self) -> str:
        """`toPlainText` would lose no-break spaces."""
        return _normalize_line_breaks(self.document().toRawText())

    def get_selected_text(self) -> str:
        return _normalize_line_breaks(self.textCursor().selectedText())

    def replace_text(self, text: str) -> None:
        """An undoable edit, as if typed."""
        self.selectAll()
        self.insertPlainText(text)

    def set_font_size(self, point_size: int) -> None:
        """`setFont` would miss the placeholder, and be undone by a change of colour scheme."""
        selector = "QPlainTextEdit, #qt_scrollarea_viewport"
        self.setStyleSheet(f"{selector} {{ font-size: {point_size}pt; }}")

    def get_visible_span(self) -> Span:
        """The first and last visible positions, in either text direction."""
        rect = self.viewport().rect()
        corners = rect.topLeft(), rect.topRight(), rect.bottomLeft(), rect.bottomRight()
        positions = [self.cursorForPosition(corner).position() for corner in corners]
        return min(positions), max(positions)

    def set_highlights(self, highlights: Iterable[Highlight]) -> None:
        selections = []
        for span, text_format in highlights:
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = self._create_cursor(span), text_format
            selections.append(selection)
        self.setExtraSelections(selections)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """Leaves dropped files to the tab."""
        has_files = any(url.isLocalFile() for url in source.urls())
        return not has_files and super().canInsertFromMimeData(source)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.zoom_requested.emit(1 if event.angleDelta().y() > 0 else -1)
        else:
            super().wheelEvent(event)

    def _update_alignment(self) -> None:
        """Qt orders each paragraph by its own script, but would align them all to the left."""
        option = self.document().defaultTextOption()
        is_rtl = self.document().firstBlock().textDirection() == Qt.LayoutDirection.RightToLeft
        alignment = Qt.AlignmentFlag.AlignRight if is_rtl else Qt.AlignmentFlag.AlignLeft
        if option.alignment() != alignment:
            option.setAlignment(alignment)
            self.document().setDefaultTextOption(option)

    def _create_cursor(self, span: Span) -> QTextCursor:
        cursor, last_position = QTextCursor(self.document()), self.document().characterCount() - 1
        cursor.setPosition(min(span[0], last_position))
        cursor.setPosition(min(span[1], last_position), QTextCursor.MoveMode.KeepAnchor)
        return cursor


class OutputEditor(Editor):
    """Shows a translation chunk by chunk. Once the user edits it, updates are ignored."""

    edited = Signal()
    caret_moved = Signal(int)  # By the user.
    position_hovered = Signal(object)  # The position under the pointer, or None.

    def __init__(self) -> None:
        super().__init__("Translation")
        self.is_edited = False
        self._chunks: list[str] = []
        self._lengths: list[int] = []
        self._starts = [0]
        self._is_writing = False
        self.viewport().setMouseTracking(True)
        self.textChanged.connect(self._on_text_changed)
        self.cursorPositionChanged.connect(self._on_cursor_moved)

    def text(self) -> str:
        if self.is_edited:
            return super().text()
        return "".join(self._chunks).replace(PARAGRAPH_SEPARATOR, " ")

    def get_chunk_start(self, index: int) -> int:
        return self._starts[min(index, len(self._chunks))]

    def find_chunk_index(self, position: int) -> int:
        """A position between two chunks belongs to the earlier."""
        return max(bisect_left(self._starts, position) - 1, 0)

    def set_chunks(self, chunks: list[str]) -> None:
        """Rewrites only what lies between the unchanged prefix and suffix."""
        old_chunks = self._chunks
        if self.is_edited or chunks == old_chunks:
            return
        min_count = min(len(old_chunks), len(chunks))
        prefix_count = next(find_differing_indices(old_chunks, chunks), min_count)
        suffix_count = next(find_differing_indices(old_chunks[::-1], chunks[::-1]), min_count)
        suffix_count = min(suffix_count, min_count - prefix_count)
        old_end = len(old_chunks) - suffix_count
        new_chunks = chunks[prefix_count : len(chunks) - suffix_count]
        replaced_span = self._starts[prefix_count], self._starts[old_end]
        self._lengths[prefix_count:old_end] = map(get_utf16_length, new_chunks)
        self._chunks, self._starts = chunks, list(accumulate(self._lengths, initial=0))
        self._replace_span(replaced_span, "".join(new_chunks))

    def discard_user_edits(self) -> None:
        if self.is_edited:
            self.is_edited, self._chunks, self._lengths, self._starts = False, [], [], [0]
            self._replace_span((0, self.document().characterCount()), "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.position_hovered.emit(self._find_position(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self.position_hovered.emit(None)

    def _find_position(self, point: QPoint) -> int | None:
        cursor = self.cursorForPosition(point)
        rect = self.cursorRect(cursor)
        margin = rect.height() // 2
        return cursor.position() if rect.adjusted(-margin, 0, margin, 0).contains(point) else None

    def _replace_span(self, span: Span, text: str) -> None:
        self._is_writing = True
        self.setUndoRedoEnabled(False)  # Undo applies only to the user's edits.
        self._create_cursor(span).insertText(text)
        self.setUndoRedoEnabled(True)
        self._is_writing = False

    def _on_text_changed(self) -> None:
        if not self._is_writing:
            self.is_edited = True
            self.edited.emit()

    def _on_cursor_moved(self) -> None:
        if not (self._is_writing or self.is_edited):
            self.caret_moved.emit(self.textCursor().position())


def _normalize_line_breaks(text: str) -> str:
    """Qt stores Enter as U+2029 and Shift+Enter as U+2028."""
    return text.replace("\u2029", "\n").replace("\u2028", "\n")
