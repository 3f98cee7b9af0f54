"""The source editor with its examples and buttons."""

from operator import attrgetter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from dragoman.core.common.languages import get_language_code, get_language_name
from dragoman.core.common.types import LanguagePair
from dragoman.gui import theme
from dragoman.gui.translate.chip_row import ChipRow
from dragoman.gui.translate.editors import Editor
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import ElidedLabel, create_row_layout, create_tool_button

_EXAMPLES = {
    "de": ["Wo ist der Bahnhof?", "Die Kinder spielen im Garten."],
    "en": ["Where is the station?", "The children are playing in the garden."],
    "es": ["¿Dónde está la estación?", "Los niños juegan en el jardín."],
    "fr": ["Où est la gare ?", "Les enfants jouent dans le jardin."],
    "it": ["Dov'è la stazione?", "I bambini giocano in giardino."],
    "ja": ["駅はどこですか。", "子どもたちは庭で遊んでいます。"],
    "nl": ["Waar is het station?", "De kinderen spelen in de tuin."],
    "pt": ["Onde fica a estação?", "As crianças brincam no jardim."],
    "ru": ["Где находится вокзал?", "Дети играют в саду."],
    "zh": ["火车站在哪里？", "孩子们在花园里玩。"],
}


class SourcePane(QWidget):
    def __init__(
        self,
        controller: TranslationController,
        editor: Editor,
        banner: QWidget,
        clear_action: QAction,
        file_action: QAction,
    ) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._state, self._editor = controller.state, editor
        self.examples = ChipRow("Try")
        self.note = ElidedLabel("secondary")
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._clear_button = create_tool_button(clear_action, icon_only=True)
        size_policy = self._clear_button.sizePolicy()
        size_policy.setRetainSizeWhenHidden(True)
        self._clear_button.setSizePolicy(size_policy)

        editor_row = QHBoxLayout()
        editor_row.setSpacing(0)
        editor_row.addWidget(editor)
        editor_row.addWidget(self._clear_button, alignment=Qt.AlignmentFlag.AlignTop)
        layout = create_pane_layout(self)
        layout.addLayout(editor_row, stretch=1)
        layout.addWidget(self.examples)
        layout.addWidget(banner)
        file_button = create_tool_button(file_action)
        layout.addLayout(create_row_layout(file_button, self.note, stretched=self.note))

        self.examples.text_selected.connect(editor.replace_text)
        editor.textChanged.connect(self._update_empty_state)
        controller.changed.connect(self._update_note)

    def set_languages(self, languages: LanguagePair) -> None:
        name = get_language_name(languages[0])
        self._editor.setPlaceholderText(f"Type or paste {name or 'text'}, or drop a file.")
        self.examples.set_texts(_EXAMPLES.get(get_language_code(languages[0]) or "", ()))
        self._update_empty_state()

    def _update_empty_state(self) -> None:
        is_empty = self._editor.document().isEmpty()
        self._clear_button.setVisible(not is_empty)
        self.examples.setVisible(is_empty and bool(self.examples.chips))

    def _update_note(self) -> None:
        segments = self._state.document.states.values()
        has_unknown_words = any(map(attrgetter("unknown_spans"), segments))
        self.note.set_text("Wavy line: a word that the model does not know" * has_unknown_words)


def create_pane_layout(pane: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(pane)
    layout.setContentsMargins(theme.SPACING_L, theme.SPACING_M, theme.SPACING_M, theme.SPACING_S)
    layout.setSpacing(theme.SPACING_S)
    return layout
