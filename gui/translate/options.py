"""The actions that set search, pace, text size and clipboard watching. Each is stored."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from dragoman.gui.settings import Setting, Settings
from dragoman.gui.widgets import create_action, create_menu

_TOKEN_INTERVALS_MS = {"Instant": 0, "Fast": 25, "Steady": 70, "Unhurried": 200, "Slow": 600}
_BEAM_LABELS = {1: "Greedy"} | {size: f"Beam of {size}" for size in (2, 4, 8, 16)}
_MIN_FONT_SIZE, _MAX_FONT_SIZE, _FONT_SIZE_STEP = 8, 40, 2  # Points.

TOKEN_INTERVAL_INDEX = Setting[int](
    "translate/pace", Annotated[int, Meta(ge=0, lt=len(_TOKEN_INTERVALS_MS))], 1
)
BEAM_SIZE = Setting[int]("translate/beam", Literal[*_BEAM_LABELS], 1)
FONT_SIZE = Setting[int](
    "translate/size", Annotated[int, Meta(ge=_MIN_FONT_SIZE, le=_MAX_FONT_SIZE)], 15
)
WATCHES_CLIPBOARD = Setting[bool]("translate/clipboard", bool, False)


class TranslationOptions(QObject):
    beam_size_changed = Signal()
    display_changed = Signal()  # The token interval or the font size.

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        self.pace_actions = self._create_radio_actions(
            TOKEN_INTERVAL_INDEX, dict(enumerate(_TOKEN_INTERVALS_MS))
        )
        self.beam_actions = self._create_radio_actions(BEAM_SIZE, _BEAM_LABELS)
        self.clipboard_action = create_action(
            self, "Translate the clipboard when it c&hanges", self._store_clipboard, "Ctrl+Shift+V"
        )
        self.clipboard_action.setCheckable(True)
        self.clipboard_action.setChecked(settings.read(WATCHES_CLIPBOARD))
        self.menu = create_menu(
            parent,
            "Options",
            [menu.menuAction() for menu in self._create_submenus(parent)],
            [self.clipboard_action],
        )

    @property
    def beam_size(self) -> int:
        return self._settings.read(BEAM_SIZE)

    @property
    def token_interval_ms(self) -> int:
        return list(_TOKEN_INTERVALS_MS.values())[self._settings.read(TOKEN_INTERVAL_INDEX)]

    @property
    def font_size(self) -> int:
        return self._settings.read(FONT_SIZE)

    def zoom(self, step_count: int) -> None:
        font_size = self.font_size + _FONT_SIZE_STEP * step_count
        if _MIN_FONT_SIZE <= font_size <= _MAX_FONT_SIZE:
            self._store_value(FONT_SIZE, font_size)

    def _create_submenus(self, parent: QWidget) -> list[QMenu]:
        pace_steps = [
            create_action(self, "&Faster", partial(self._step_pace, -1), "Ctrl+,"),
            create_action(self, "&Slower", partial(self._step_pace, 1), "Ctrl+."),
        ]
        toggle = create_action(self, "&Beam search or greedy", self._toggle_beam_search, "Ctrl+B")
        reset_font_size = partial(self._store_value, FONT_SIZE, FONT_SIZE.default)
        zoom_actions = [
            create_action(self, "&Larger", partial(self.zoom, 1), "Ctrl++; Ctrl+="),
            create_action(self, "&Smaller", partial(self.zoom, -1), "Ctrl+-"),
            create_action(self, "&Default", reset_font_size, "Ctrl+0"),
        ]
        return [
            create_menu(parent, "&Pace", self.pace_actions.values(), pace_steps),
            create_menu(parent, "Sea&rch", self.beam_actions.values(), [toggle]),
            create_menu(parent, "Text si&ze", zoom_actions),
        ]

    def _create_radio_actions(
        self, setting: Setting[int], labels: Mapping[int, str]
    ) -> dict[int, QAction]:
        group, actions = QActionGroup(self), {}
        for value, label in labels.items():
            action = create_action(self, label, partial(self._store_value, setting, value))
            action.setCheckable(True)
            action.setChecked(value == self._settings.read(setting))
            actions[value] = group.addAction(action)
        return actions

    def _store_value(self, setting: Setting[int], value: int) -> None:
        self._settings.write(setting, value)
        (self.beam_size_changed if setting is BEAM_SIZE else self.display_changed).emit()

    def _store_clipboard(self) -> None:
        self._settings.write(WATCHES_CLIPBOARD, self.clipboard_action.isChecked())

    def _step_pace(self, step: int) -> None:
        if action := self.pace_actions.get(self._settings.read(TOKEN_INTERVAL_INDEX) + step):
            action.trigger()

    def _toggle_beam_search(self) -> None:
        self.beam_actions[4 if self.beam_size == 1 else 1].trigger()
