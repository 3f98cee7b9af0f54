"""The base class of the Inspect panels."""

from abc import abstractmethod
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from dragoman.gui.plots.figure import Figure
from dragoman.gui.translate.translation_controller import TranslationController


class EmptyMessage(NamedTuple):
    title: str
    description: str


NO_SENTENCE = EmptyMessage("Nothing to inspect yet", "Type a sentence above.")


class Panel(QWidget):
    title: str
    needs_comparison = False  # Whether it needs every decoder's translation.
    figure: Figure | None = None  # What the inspector's Export button saves.

    def __init__(self, controller: TranslationController) -> None:
        super().__init__()
        self._controller, self._state = controller, controller.state

    def get_empty_message(self) -> EmptyMessage | None:
        """The message that replaces the panel when it has nothing to show."""
        return None if self._state.focused_segment else NO_SENTENCE

    @abstractmethod
    def refresh(self) -> None:
        """Called on each state change while the panel is open and has no empty message."""


def create_scroll_area(widget: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    area.viewport().setAutoFillBackground(False)
    widget.setAutoFillBackground(False)
    return area
