"""The header of the two panes: languages, the swap button, the pivot and the model."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from dragoman.core.common.languages import get_language_name
from dragoman.core.models.catalog import list_catalog_languages
from dragoman.core.models.routes import PIVOT_LANGUAGE
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.language_picker import LanguagePicker
from dragoman.gui.translate.model_picker import ModelPicker
from dragoman.gui.translate.route_selector import RouteSelector
from dragoman.gui.widgets import create_label, create_row_layout, create_tool_button


class LanguageBar(QWidget):
    def __init__(self, context: AppContext, routes: RouteSelector, swap_action: QAction) -> None:
        super().__init__()
        self._context, self._routes = context, routes
        self.source_picker = LanguagePicker("Source language")
        self.target_picker = LanguagePicker("Target language")
        self._pickers = self.source_picker, self.target_picker
        for side, picker in enumerate(self._pickers):
            theme.set_variant(picker, "flat-picker")
            theme.set_bold_font(picker, 1.2)
            picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            picker.popup_opening.connect(partial(self._fill_picker, picker))
            picker.language_selected.connect(partial(routes.select_language, side))
        self.swap_button = create_tool_button(swap_action, icon_only=True)
        self.pivot_badge = create_label(f"via {get_language_name(PIVOT_LANGUAGE)}", variant="badge")
        self.pivot_badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.model_picker = ModelPicker(context, routes)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_S] * 4)
        layout.setSpacing(0)
        layout.addWidget(_create_half(self.source_picker, None), stretch=1)
        layout.addWidget(self.swap_button)
        target_widgets = self.target_picker, self.pivot_badge, None, self.model_picker
        layout.addWidget(_create_half(*target_widgets), stretch=1)
        routes.changed.connect(self._update_languages)
        self._update_languages()

    def _update_languages(self) -> None:
        for picker, language in zip(self._pickers, self._routes.languages, strict=True):
            picker.set_language(language)
        self.pivot_badge.setVisible(len(self._routes.route) > 1)

    def _fill_picker(self, picker: LanguagePicker) -> None:
        side = self._pickers.index(picker)
        directions = [pair for entry in self._context.models for pair in entry.directions]
        installed_languages = {language for pair in directions for language in pair if language}
        picker.languages = list({*list_catalog_languages(), *installed_languages})
        picker.installed_languages = {pair[side] for pair in directions}
        picker.recent_languages = list(self._routes.recent_languages)


def _create_half(*widgets: QWidget | None) -> QWidget:
    """Both halves get the same width, which centres the swap button."""
    half = QWidget()
    half.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    half.setLayout(create_row_layout(*widgets))
    return half
