"""Factories and small widgets that every screen uses. None interprets users' text as markup."""

import html
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from dragoman.core.common.errors import format_error
from dragoman.gui import theme
from dragoman.gui.icons import get_icon

type ButtonVariant = Literal["default", "primary", "flat", "link", "chip"]
type Severity = Literal["info", "success", "warning", "error"]

_ICON_SIZE = QSize(18, 18)


def create_label(text: str = "", wrap: bool = False, variant: str = "") -> QLabel:
    """`variant` is "secondary", "warning", "error", "success", "badge" or "success-badge"."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)  # Qt would otherwise parse "<s> cat" as markup.
    label.setWordWrap(wrap)
    label.setText(text)
    return theme.set_variant(label, variant)


def format_tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace('\n', '<br>')}</qt>"


def create_button(
    text: str,
    callback: Callable[[], object],
    keys: str = "",
    tip: str = "",
    icon: str = "",
    variant: ButtonVariant = "default",
) -> QPushButton:
    button = theme.set_variant(QPushButton(text), variant)
    button.setAccessibleName(text.replace("&", "").rstrip("…") or tip)
    button.setAutoDefault(False)
    button.clicked.connect(lambda: callback())
    if icon:
        color = {"primary": "on_accent", "link": "accent_text"}.get(variant, "secondary_text")
        button.setIcon(get_icon(icon, color))
        button.setIconSize(_ICON_SIZE)
    if keys:
        button.setShortcut(QKeySequence(keys))
        tip = f"{tip} ({_format_shortcut(button.shortcut())})".strip()
    if tip:
        button.setToolTip(format_tooltip(tip))
    return button


def create_action(
    parent: QObject, text: str, callback: Callable[[], object], keys: str = "", icon: str = ""
) -> QAction:
    action = QAction(text, parent)
    action.triggered.connect(lambda: callback())
    if icon:
        action.setIcon(get_icon(icon))
        action.setIconVisibleInMenu(False)
    if keys:
        action.setShortcuts(QKeySequence.listFromString(keys))
        shortcut = _format_shortcut(action.shortcut())
        action.setToolTip(format_tooltip(f"{action.iconText()} ({shortcut})"))
    return action


def _format_shortcut(shortcut: QKeySequence) -> str:
    return shortcut.toString(QKeySequence.SequenceFormat.NativeText)


def create_menu(parent: QWidget, title: str, *groups: Iterable[QAction]) -> QMenu:
    menu = QMenu(title, parent)
    for group in groups:
        menu.addSeparator()
        menu.addActions(list(group))
    return menu


def create_tool_button(action: QAction, text: str = "", icon_only: bool = False) -> QToolButton:
    """A flat button for `action`. `text` replaces the action's own."""
    button = QToolButton()
    button.setAccessibleName(action.iconText())
    action.setIconText(text or action.text().replace("&", ""))
    button.setDefaultAction(action)
    button.setIconSize(_ICON_SIZE)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if not (icon_only or action.icon().isNull()):
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def create_menu_button(menu: QMenu, icon: str) -> QToolButton:
    """A flat button that has the title of `menu` and opens it."""
    menu.setIcon(get_icon(icon))
    button = create_tool_button(menu.menuAction())
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def create_row_layout(*widgets: QWidget | None, stretched: QWidget | None = None) -> QHBoxLayout:
    """None adds a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(theme.SPACING_S)
    for widget in widgets:
        if widget is None:
            layout.addStretch(1)
        else:
            layout.addWidget(widget, stretch=widget is stretched)
    return layout


def create_divider(orientation: Qt.Orientation = Qt.Orientation.Horizontal) -> QFrame:
    divider = theme.set_variant(QFrame(), "divider")
    if orientation == Qt.Orientation.Horizontal:
        divider.setFixedHeight(1)
    else:
        divider.setFixedWidth(1)
    return divider


def open_file_dialog(
    parent: QWidget,
    title: str,
    name_filter: str,
    on_selected: Callable[[Path], object],
    save_as: Path | None = None,
) -> None:
    """Asks, without blocking, for a file to open or, if `save_as` suggests one, to write."""
    dialog = QFileDialog(parent, title, filter=name_filter)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(save_as.suffix)
        dialog.selectFile(str(save_as))
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.accepted.connect(lambda: on_selected(Path(dialog.selectedFiles()[0])))
    dialog.open()


def open_files_dialog(
    parent: QWidget, title: str, name_filter: str, on_selected: Callable[[list[Path]], object]
) -> None:
    """Asks, without blocking, for one or more files to open."""
    dialog = QFileDialog(parent, title, filter=name_filter)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.accepted.connect(lambda: on_selected(list(map(Path, dialog.selectedFiles()))))
    dialog.open()


class IconLabel(QWidget):
    """A decorative icon."""

    def __init__(self, icon: QIcon, size: int = _ICON_SIZE.width()) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self._icon = icon

    def set_icon(self, icon: QIcon) -> None:
        self._icon = icon
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class ElidedLabel(QLabel):
    """One line of plain text that never widens its layout."""

    def __init__(self, variant: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        theme.set_variant(self, variant)

    def set_text(self, text: str) -> None:
        if (line := " ".join(text.split())) != self.text():
            self.setText(line)
            self.setToolTip(format_tooltip(text) if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, rect.width())
        with QPainter(self) as painter:
            painter.drawText(rect, self.alignment(), text)


class SegmentedControl(QFrame):
    """A row of buttons for checkable `actions`, which normally share a QActionGroup."""

    def __init__(self, name: str, actions: Iterable[QAction]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        theme.set_variant(self, "segments")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(0)
        self.buttons: dict[QAction, QToolButton] = {}
        for action in actions:
            action.setCheckable(True)
            button = self.buttons[action] = create_tool_button(action)
            button.setIconSize(QSize(14, 14))
            layout.addWidget(button)
            button.setVisible(action.isVisible())
            action.changed.connect(self._update_visibility)

    def _update_visibility(self) -> None:
        for action, button in self.buttons.items():
            button.setVisible(action.isVisible())


class EmptyState(QWidget):
    """A centred icon, title and description, above the `buttons` that fill the view."""

    def __init__(self, icon: str, title: str, description: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title = create_label(title, wrap=True)
        self.description = create_label(description, wrap=True, variant="secondary")
        theme.set_bold_font(self.title, 1.15)
        layout = QVBoxLayout(self)
        layout.setSpacing(theme.SPACING_S)
        layout.addStretch()
        layout.addLayout(create_row_layout(None, IconLabel(get_icon(icon), 36), None))
        for label in (self.title, self.description):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            layout.addWidget(label)
        layout.addLayout(create_row_layout(None, *buttons, None))
        layout.addStretch()


class MessageBanner(QFrame):
    """A dismissible message with an optional action button. Hidden when empty."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.message = create_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setMinimumWidth(1)  # A long word, such as a path, must not widen the window.
        self._callback: Callable[[], object] = self.clear
        self.action_button = create_button("", lambda: self._callback(), variant="link")
        self.dismiss_button = create_button(
            "", self.clear, tip="Dismiss", icon="close", variant="flat"
        )
        self._icon = IconLabel(get_icon("info"))
        widgets = self._icon, self.message, self.action_button, self.dismiss_button
        layout = create_row_layout(*widgets, stretched=self.message)
        layout.setContentsMargins(theme.SPACING_M, *[theme.SPACING_XS] * 3)
        self.setLayout(layout)
        self.clear()

    def text(self) -> str:
        return self.message.text()

    def show_message(
        self,
        text: str,
        action_text: str = "",
        callback: Callable[[], object] | None = None,
        severity: Severity = "info",
    ) -> None:
        if text:
            theme.set_variant(self, f"{severity}-banner")
            self._icon.set_icon(
                get_icon(severity, "accent_text" if severity == "info" else severity)
            )
        self.message.setText(text)
        self.action_button.setText(action_text.replace("&", "&&"))
        self.action_button.setAccessibleName(action_text or "Action")
        self.action_button.setVisible(bool(action_text))
        self._callback = callback or self.clear
        self.setVisible(bool(text))

    def show_error(self, error: BaseException) -> None:
        self.show_message(format_error(error), severity="error")

    def clear(self) -> None:
        self.show_message("")
