"""The Translate tab: its layout, its actions, and the connections between its parts."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from dragoman.core.common.types import LanguagePair
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.documents.job import TranslationJob
from dragoman.gui.documents.queue import DocumentQueue
from dragoman.gui.translate.clipboard_watcher import ClipboardWatcher
from dragoman.gui.translate.decoder_selector import DecoderSelector
from dragoman.gui.translate.editor_pair import EditorPair
from dragoman.gui.translate.inspector.inspector import Inspector
from dragoman.gui.translate.language_bar import LanguageBar
from dragoman.gui.translate.options import TranslationOptions
from dragoman.gui.translate.output_pane import OutputPane
from dragoman.gui.translate.post_edit_bar import PostEditBar
from dragoman.gui.translate.route_banners import RouteBanners
from dragoman.gui.translate.route_selector import RouteSelector
from dragoman.gui.translate.source_pane import SourcePane
from dragoman.gui.translate.swap_detector import SwapDetector
from dragoman.gui.translate.translation_config import TranslationConfig
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.translate.translation_service import create_pipeline
from dragoman.gui.widgets import (
    MessageBanner,
    create_action,
    create_divider,
    create_menu,
    create_menu_button,
    create_row_layout,
    create_tool_button,
)
lazy from dragoman.gui.resources.glossary_dialog import GlossaryDialog
lazy from dragoman.gui.resources.memory_dialog import MemoryDialog


class TranslateTab(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self._is_started = False
        self._resource_version = 0
        self.routes = RouteSelector(context)
        self.controller = TranslationController(self)
        self.editors = EditorPair(self.controller)
        self.source, self.output = self.editors.source, self.editors.output
        self.swap_detector = SwapDetector(self.controller, self.routes)
        self.options = TranslationOptions(self, context.settings)
        self.clipboard = ClipboardWatcher(self.editors, self.options.clipboard_action)
        self.documents = DocumentQueue(self._create_document_job)
        self._create_actions()
        self.language_bar = LanguageBar(context, self.routes, self.swap_action)
        self.route_banners = RouteBanners(context, self.routes, self.controller, self.swap_detector)
        self.source_pane = SourcePane(
            self.controller,
            self.source,
            self.route_banners.hint,
            self.clear_action,
            self.file_action,
        )
        self.output_pane = OutputPane(
            self.controller, self.output, self.bypass_action, self.save_action, self.copy_action
        )
        self.banner = MessageBanner()
        self.post_edits = PostEditBar(context, self.editors)
        self.inspector = Inspector(self.controller, self.editors)
        self.decoder_selector = DecoderSelector(context, self.routes)
        self._create_menus()
        self._create_layout()
        self._connect_signals()
        self._apply_display_options()
        self._on_route_changed()
        self.setFocusProxy(self.source)
        self.setAcceptDrops(True)

    @property
    def is_idle(self) -> bool:
        """Whether everything requested is visible, apart from documents and downloads."""
        is_waiting = self.editors.is_debouncing or self.post_edits.is_saving
        is_waiting |= self.swap_detector.worker.is_busy
        return self._is_started and self.controller.is_idle and not is_waiting

    def shutdown(self) -> None:
        self.post_edits.stash_post_edit()
        self._is_started = False  # A run that is saved on closing must start nothing here.
        self.controller.set_config(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Loading a model would delay the first paint, so it starts afterwards."""
        if not self._is_started:
            QTimer.singleShot(0, self, self._start)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_list_local_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the sender deletes the file.
        event.accept()
        self.documents.add_files(_list_local_paths(event.mimeData()))

    def _create_actions(self) -> None:
        add = partial(create_action, self)
        self.swap_action = add("S&wap languages", self._swap_direction, "Ctrl+Shift+W", "swap")
        self.copy_action = add("&Copy the translation", self._copy_output, "Ctrl+Shift+C", "copy")
        self.clear_action = add("Cl&ear", self._clear_source, "Ctrl+L", "close")
        self.save_action = add("&Save to memory", self._save_output, "Ctrl+S", "save")
        self.file_action = add("Translate a &file…", self.documents.choose_files, "Ctrl+O", "file")
        self.bypass_action = add("Show the mo&del's output", self._retranslate, "Ctrl+Shift+O")
        self.bypass_action.setCheckable(True)
        self.memory_action = add("Memor&y…", self._open_memory, "Ctrl+Shift+Y", "memory")
        self.glossary_action = add("&Glossary…", self._open_glossary, "Ctrl+G", "glossary")

    def _create_menus(self) -> None:
        bar, inspector, add = self.language_bar, self.inspector, partial(create_action, self)
        route_actions = [
            add("Source &language…", bar.source_picker.show_popup, "Ctrl+Shift+L"),
            add("&Target language…", bar.target_picker.show_popup, "Ctrl+Shift+T"),
            self.swap_action,
            add("&Model…", bar.model_picker.open_menu, "Ctrl+K"),
        ]
        decoder_menu = create_menu(self, "Dec&oder", self.decoder_selector.decoder_actions.values())
        self.menus = [
            create_menu(
                self,
                "Tra&nslate",
                [*route_actions, decoder_menu.menuAction()],
                [self.copy_action, self.clear_action, self.file_action],
                [self.save_action, self.bypass_action, self.memory_action, self.glossary_action],
                self.options.menu.actions(),
            ),
            create_menu(
                self,
                "&Inspect",
                [inspector.open_action],
                inspector.panel_actions,
                [inspector.step_action, inspector.resume_action],
            ),
        ]

    def _create_layout(self) -> None:
        panes = QHBoxLayout()
        panes.addWidget(self.source_pane, stretch=1)
        panes.addWidget(create_divider(Qt.Orientation.Vertical))
        panes.addWidget(self.output_pane, stretch=1)
        card = theme.Card()
        card.column.setContentsMargins(0, 0, 0, 0)
        card.column.setSpacing(0)
        card.column.addWidget(self.language_bar)
        card.column.addWidget(create_divider())
        card.column.addLayout(panes, stretch=1)
        upper_layout = QVBoxLayout(upper_half := QWidget())
        upper_layout.setContentsMargins(0, 0, 0, 0)
        upper_layout.setSpacing(theme.SPACING_S)
        upper_layout.addWidget(card, stretch=1)
        for banner in (*self.route_banners.widgets, self.banner, self.post_edits, self.documents):
            upper_layout.addWidget(banner)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.setHandleWidth(theme.SPACING_S)
        splitter.addWidget(upper_half)
        splitter.addWidget(self.inspector)
        splitter.setSizes([2_000, 3_000])
        footer = create_row_layout(
            self.decoder_selector,
            create_tool_button(self.inspector.open_action),
            create_menu_button(self.options.menu, "settings"),
            stretched=self.decoder_selector,
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_L, theme.SPACING_M] * 2)
        layout.setSpacing(theme.SPACING_S)
        layout.addWidget(splitter, stretch=1)
        layout.addLayout(footer)

    def _connect_signals(self) -> None:
        self.routes.changed.connect(self._on_route_changed)
        self.routes.snapshot_advanced.connect(self._update_config)
        self.options.beam_size_changed.connect(self._retranslate)
        self.options.display_changed.connect(self._apply_display_options)
        self.source.zoom_requested.connect(self.options.zoom)
        self.output.zoom_requested.connect(self.options.zoom)
        self.editors.source_edited.connect(self._on_source_edited)
        self.controller.failed.connect(self.banner.show_error)
        self.controller.output_replacing.connect(self.post_edits.stash_post_edit)
        self.post_edits.failed.connect(self.banner.show_error)
        self.post_edits.languages_requested.connect(self._restore_languages)
        self.inspector.export_failed.connect(self.banner.show_error)
        self.inspector.drift.example_selected.connect(self._show_drift_example)
        self.documents.memory_changed.connect(self.context.pair_saved)
        self.documents.memory_changed.connect(self.context.resources_changed)
        self.context.resources_changed.connect(self._on_resources_changed)
        self.context.comparison_requested.connect(self._show_comparison)

    def _start(self) -> None:
        if not self._is_started and self.isVisible():
            self._is_started = True
            self._update_config(replay=True)

    def _create_config(self, uses_memory: bool) -> TranslationConfig | None:
        routes, beam_size = self.routes, self.options.beam_size
        if not routes.route:
            return None
        return TranslationConfig(
            routes.route,
            routes.languages,
            routes.decoder,
            beam_size,
            uses_memory,
            self._resource_version,
        )

    def _create_document_job(self) -> TranslationJob | None:
        config = self._create_config(uses_memory=True)
        if not config:
            return None
        return TranslationJob(
            partial(create_pipeline, config), config.languages, config.decoder, config.beam_size
        )

    def _update_config(self, replay: bool = False) -> None:
        if self._is_started:
            config = self._create_config(uses_memory=not self.bypass_action.isChecked())
            self.controller.set_config(config, replay)

    def _retranslate(self) -> None:
        self.post_edits.stash_post_edit()
        self.banner.clear()
        self._update_config(replay=True)

    def _on_route_changed(self) -> None:
        self._retranslate()
        self.post_edits.languages = self.routes.languages
        self.source_pane.set_languages(self.routes.languages)
        self.file_action.setEnabled(bool(self.routes.route))

    def _on_source_edited(self) -> None:
        self.banner.clear()
        if self.bypass_action.isChecked():
            self.bypass_action.setChecked(False)
            self._update_config()

    def _on_resources_changed(self) -> None:
        self._resource_version += 1
        self.bypass_action.setChecked(False)
        self.banner.clear()
        self._update_config()

    def _apply_display_options(self) -> None:
        self.controller.set_token_interval(self.options.token_interval_ms)
        self.editors.set_font_size(self.options.font_size)

    def _get_decoded_output(self) -> str:
        self.controller.skip_animation()
        return self.output.text()

    def _swap_direction(self) -> None:
        """The output becomes the source, unless it is partial or the source needs no swap."""
        output = self._get_decoded_output()
        moves_output = self.controller.state.is_complete and not self.swap_detector.should_swap
        self.routes.swap_languages()
        if output and moves_output:
            self.source.replace_text(output)

    def _restore_languages(self, languages: LanguagePair) -> None:
        if languages != self.routes.languages:
            self.routes.select_languages(languages)

    def _copy_output(self) -> None:
        self.clipboard.copy_text(self._get_decoded_output())

    def _clear_source(self) -> None:
        self.source.replace_text("")
        self.source.setFocus()

    def _save_output(self) -> None:
        self.controller.skip_animation()
        if self.output.is_edited or self.controller.state.is_complete:
            self.post_edits.save_output()
        else:
            self.banner.show_message("Nothing was saved, because the translation was incomplete.")

    def _open_memory(self) -> None:
        _open_dialog(MemoryDialog(self.context, self.routes.languages, self.window()))

    def _open_glossary(self) -> None:
        term = self.source.get_selected_text().strip()
        _open_dialog(GlossaryDialog(self.context, self.routes.languages, self.window(), term))

    def _show_comparison(self, path: Path, source: str, reference: str) -> None:
        self.routes.pin_model(path)
        self.source.replace_text(source)
        self.inspector.comparison.reference.setText(reference)
        self.inspector.open_panel(self.inspector.comparison)

    def _show_drift_example(self, text: str) -> None:
        self.source.replace_text(text)
        self.routes.select_decoder("original")


def _open_dialog(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def _list_local_paths(mime_data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()]
