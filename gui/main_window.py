"""The main window: two tabs, the menus, and the dialogs that both tabs can request."""

import sys
from functools import partial
from typing import get_args
lazy from importlib.metadata import metadata

from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QDialog, QMainWindow, QMessageBox, QTabWidget, QVBoxLayout, QWidget

from dragoman.core.common.directories import get_data_directory
from dragoman.core.common.logging import get_log_path
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.desktop_entry import write_desktop_entry
from dragoman.gui.icons import get_icon
from dragoman.gui.settings import Setting
from dragoman.gui.train.tab import TrainTab
from dragoman.gui.translate.tab import TranslateTab
from dragoman.gui.widgets import (
    MessageBanner,
    create_action,
    create_menu,
    create_row_layout,
    create_tool_button,
)
from dragoman.gui.workers import Worker
lazy from dragoman.gui.models.add_model_dialog import AddModelDialog
lazy from dragoman.gui.models.model_manager_dialog import ModelManagerDialog

_GEOMETRY = Setting[bytes]("window/geometry", bytes, b"", "binary")
_COLOR_SCHEME = Setting[theme.ColorScheme]("window/colours", theme.ColorScheme, "System", "text")
_DEFAULT_SIZE = QSize(1180, 680)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Dragoman")
        self.context = AppContext(self)
        self.translate_tab = TranslateTab(self.context)
        self.train_tab = TrainTab(self.context)
        self.models_dialog: QDialog | None = None
        self.banner = MessageBanner()  # For messages that belong to neither tab.
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Translate or train")
        self.tabs.tabBar().setAccessibleName("Translate or train")
        self.tabs.setObjectName("main-tabs")
        self.tabs.setIconSize(QSize(18, 18))
        self.tabs.addTab(self.translate_tab, get_icon("translate"), "Translate")
        self.tabs.addTab(self.train_tab, get_icon("train"), "Train")
        self._create_menus()
        self._create_layout()
        self._connect_signals()
        self._apply_color_scheme()  # Last, because a style sheet slows reparenting.
        self.translate_tab.setFocus()
        if not self.restoreGeometry(self.context.settings.read(_GEOMETRY)):
            self.resize(_DEFAULT_SIZE.boundedTo(self.screen().availableSize() * 0.95))

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self.translate_tab.documents.is_running:
            event.ignore()
            self._request_quit()
            return
        self.context.settings.write(_GEOMETRY, bytes(self.saveGeometry().data()))
        self.translate_tab.shutdown()
        self.train_tab.shutdown()
        Worker.cancel_and_join_all()
        self.context.settings.sync()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.context.refresh_models()  # The command line may have added one.
        super().changeEvent(event)

    def _create_menus(self) -> None:
        self.models_action = create_action(
            self, "&Models…", self._show_model_manager, "Ctrl+Shift+M", "model"
        )
        self.desktop_entry_action = create_action(
            self, "Add to the applications m&enu", self._add_desktop_entry, "Ctrl+Alt+E"
        )
        self.desktop_entry_action.setVisible(sys.platform == "linux")
        self.lesson_action = create_action(self, "&Lesson", self._show_lesson, "F1", "lesson")
        self.log_action = create_action(self, "&Open the log", self._open_log, "Ctrl+F1")
        file_menu = create_menu(
            self,
            "&File",
            [
                self.models_action,
                create_action(self, "&Add a pretrained model…", self._request_model, "Ctrl+N"),
            ],
            [self.desktop_entry_action],
            [create_action(self, "&Quit", self._request_quit, "Ctrl+Q")],
        )
        view_menu = create_menu(
            self,
            "&View",
            [
                create_action(self, "Tra&nslate", self._show_translate_tab, "Ctrl+PgUp"),
                create_action(self, "&Train", self._show_train_tab, "Ctrl+PgDown"),
            ],
            self._create_color_scheme_actions(),
        )
        about_action = create_action(self, "&About Dragoman", self._show_about, "Shift+F1")
        help_menu = create_menu(
            self, "&Help", [self.lesson_action, self.log_action], [about_action]
        )
        for menu in (file_menu, *self.translate_tab.menus, view_menu, help_menu):
            self.menuBar().addMenu(menu)

    def _create_color_scheme_actions(self) -> list[QAction]:
        group = QActionGroup(self)
        for scheme in get_args(theme.ColorScheme.__value__):
            select = partial(self._select_color_scheme, scheme)
            action = group.addAction(create_action(self, f"&{scheme} colours", select))
            action.setCheckable(True)
            action.setChecked(scheme == self.context.settings.read(_COLOR_SCHEME))
        return group.actions()

    def _create_layout(self) -> None:
        toolbar = create_row_layout(
            create_tool_button(self.translate_tab.glossary_action, "Glossary"),
            create_tool_button(self.translate_tab.memory_action, "Memory"),
            create_tool_button(self.models_action, "Models"),
        )
        toolbar.setContentsMargins(0, 0, theme.SPACING_L, 0)
        toolbar.setSpacing(theme.SPACING_XS)
        corner = QWidget()
        corner.setLayout(toolbar)
        self.tabs.setCornerWidget(corner)
        self.setCentralWidget(central_widget := QWidget())
        layout = QVBoxLayout(central_widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.tabs, stretch=1)
        layout.addWidget(self.banner)

    def _connect_signals(self) -> None:
        context = self.context
        for request in (context.translation_requested, context.comparison_requested):
            request.connect(self._show_translate_tab)
        for request in (context.fine_tuning_requested, context.evaluation_requested):
            request.connect(self._show_train_tab)
        context.model_manager_requested.connect(self._show_model_manager)
        context.model_installation_requested.connect(self._show_add_model_dialog)
        self.tabs.currentChanged.connect(self._on_tab_changed)
        QGuiApplication.styleHints().colorSchemeChanged.connect(
            self._apply_color_scheme, Qt.ConnectionType.QueuedConnection
        )

    def _request_quit(self) -> None:
        """A training run is saved on closing, but an unfinished document would be lost."""
        if not self.translate_tab.documents.is_running:
            self.close()
            return
        text = "Documents are still being translated. Unfinished ones will not be written."
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Quit Dragoman?", text, parent=self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.addButton("Quit", QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(box.addButton("Keep translating", QMessageBox.ButtonRole.RejectRole))
        box.accepted.connect(self.close)
        box.open()

    def _on_tab_changed(self) -> None:
        """A tab's shortcuts work only while it is current."""
        is_translating = self.tabs.currentWidget() is self.translate_tab
        for menu in self.translate_tab.menus:
            menu.menuAction().setEnabled(is_translating)
        if is_translating:
            self.translate_tab.setFocus()

    def _select_color_scheme(self, scheme: theme.ColorScheme) -> None:
        self.context.settings.write(_COLOR_SCHEME, scheme)
        self._apply_color_scheme()

    def _apply_color_scheme(self) -> None:
        theme.apply_color_scheme(self.context.settings.read(_COLOR_SCHEME))

    def _add_desktop_entry(self) -> None:
        try:
            write_desktop_entry()
        except OSError as error:
            self.banner.show_error(error)
        else:
            self.banner.show_message("Dragoman is in your applications menu.", severity="success")

    def _open_log(self) -> None:
        path = get_log_path()
        if not path.exists():
            self.banner.show_message("The log is empty: no error has been recorded.")
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.banner.show_message(f"No application opens {path}.", severity="warning")

    def _show_lesson(self) -> None:
        self._show_train_tab()
        self.train_tab.show_lesson()

    def _show_about(self) -> None:
        package = metadata("dragoman")
        text = f"Dragoman {package['Version']}\n\n{package['Summary']}.\n\n"
        QMessageBox.about(self, "About Dragoman", f"{text}Your files are in {get_data_directory()}")

    def _show_translate_tab(self) -> None:
        self.tabs.setCurrentWidget(self.translate_tab)

    def _show_train_tab(self) -> None:
        self.tabs.setCurrentWidget(self.train_tab)

    def _show_model_manager(self) -> None:
        self.models_dialog = self.models_dialog or ModelManagerDialog(self.context, self)
        self.models_dialog.show()
        self.models_dialog.raise_()
        self.models_dialog.activateWindow()

    def _request_model(self) -> None:
        self._show_add_model_dialog(self.translate_tab.routes.languages, False)

    def _show_add_model_dialog(self, languages: tuple[str, str], for_training: bool) -> None:
        dialog = AddModelDialog(self.context, languages, for_training, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
