"""The button that names the models in use, and its menu of the others."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from dragoman.core.models.routes import Hop
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.icons import get_icon
from dragoman.gui.translate.route_selector import RouteSelector
from dragoman.gui.translate.translation_config import ModelSource
from dragoman.gui.widgets import create_action, format_tooltip

RUN_LABEL = "Run in progress"
_NON_TEXT_WIDTH = 60  # The icon, the arrow and the padding, in pixels.


class ModelPicker(QPushButton):
    def __init__(self, context: AppContext, routes: RouteSelector) -> None:
        super().__init__(get_icon("model"), "")
        self.setAccessibleName("Model")
        self.setIconSize(QSize(18, 18))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        theme.set_variant(self, "menu")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(_NON_TEXT_WIDTH)
        self.route_name = ""  # The text before elision.
        self._context, self._routes = context, routes
        self.model_menu = QMenu(self)
        self.model_menu.aboutToShow.connect(self._fill_menu)
        self.setMenu(self.model_menu)
        routes.changed.connect(self._update_text)
        self._update_text()

    def open_menu(self) -> None:
        """Unlike `showMenu`, it does not block."""
        self.model_menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def sizeHint(self) -> QSize:
        text_width = self.fontMetrics().horizontalAdvance(self.route_name) + 1  # It rounds down.
        return QSize(_NON_TEXT_WIDTH + text_width, super().sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._elide_text()

    def _update_text(self) -> None:
        self.route_name = " → ".join(map(get_model_name, self._routes.route)) or "No model"
        self.setToolTip(format_tooltip(f"{self.route_name}\nSelect another model"))
        self.updateGeometry()
        self._elide_text()

    def _elide_text(self) -> None:
        width = self.width() - _NON_TEXT_WIDTH
        text = self.fontMetrics().elidedText(self.route_name, Qt.TextElideMode.ElideMiddle, width)
        self.setText(text.replace("&", "&&"))

    def _fill_menu(self) -> None:
        context, routes, menu = self._context, self._routes, self.model_menu
        context.refresh_models()
        menu.clear()
        pinned_entry = None if routes.is_following_run else routes.pinned_entry
        self._add_choice(
            "Best installed for these languages",
            partial(routes.select_languages, routes.selected_languages),
            not (pinned_entry or routes.is_following_run),
        )
        menu.addSeparator()
        if routes.snapshot:
            text = f"{RUN_LABEL}\t{routes.snapshot.metadata.direction}"
            self._add_choice(text, routes.follow_run, routes.is_following_run)
        for entry in context.models:
            text = f"{entry.name}\t{entry.metadata.direction}"
            self._add_choice(text, partial(routes.pin_model, entry.path), entry == pinned_entry)
        menu.addSeparator()
        menu.addAction(create_action(menu, "Manage models…", context.model_manager_requested.emit))

    def _add_choice(self, text: str, callback: Callable[[], object], is_checked: bool) -> None:
        action = create_action(self.model_menu, text.replace("&", "&&"), callback)
        action.setCheckable(True)
        action.setChecked(is_checked)
        self.model_menu.addAction(action)


def get_model_name(source: ModelSource) -> str:
    return source.entry.name if isinstance(source, Hop) else RUN_LABEL
