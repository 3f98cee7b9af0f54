"""A button that selects a language from a searchable list."""

import unicodedata
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
)

from dragoman.core.common.languages import get_language_name, list_languages, normalize_language
from dragoman.gui import theme
from dragoman.gui.icons import get_icon

_TAG_ROLE = Qt.ItemDataRole.UserRole
_NAVIGATION_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown
_POPUP_WIDTH, _POPUP_HEIGHT = 300, 380


class LanguagePicker(QPushButton):
    """A language is a tag, a free name if `allow_custom`, or "" for none."""

    language_selected = Signal(str)  # Only by the user, and only if it differs.
    popup_opening = Signal()  # The last moment to update the lists of languages.

    def __init__(self, name: str, allow_custom: bool = False) -> None:
        super().__init__(name)
        self.setAccessibleName(name)
        self.setAutoDefault(False)
        theme.set_variant(self, "picker")
        self.allow_custom = allow_custom
        self.languages: list[str] | None = None  # The choices. None means every known language.
        self.recent_languages: list[str] = []  # Listed first.
        self.installed_languages: set[str] = set()  # Labelled "installed".
        self.popup: LanguagePopup | None = None
        self._language = ""
        self.clicked.connect(self.show_popup)

    def get_language(self) -> str:
        return self._language

    def set_language(self, language: str) -> None:
        """Emits nothing."""
        self._language = language
        name = get_language_name(language) if language else self.accessibleName()
        self.setText(name.replace("&", "&&"))

    def select_language(self, language: str) -> None:
        """As if the user had selected it."""
        if language != self._language:
            self.set_language(language)
            self.language_selected.emit(language)

    def show_popup(self) -> None:
        self.popup_opening.emit()
        self.popup = self.popup or LanguagePopup(self)
        self.popup.open()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            rect = QRect(self.width() - 22, (self.height() - 16) // 2, 16, 16)
            get_icon("chevron-down").paint(painter, rect)


class LanguagePopup(QFrame):
    def __init__(self, picker: LanguagePicker) -> None:
        super().__init__(picker, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setFont(QApplication.font())
        theme.set_variant(self, "popup")
        self._picker = picker
        self._names: dict[str, str] = {}
        self.search_field = QLineEdit(placeholderText="Search languages")
        self.search_field.setAccessibleName("Search languages")
        self.search_field.addAction(get_icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search_field.installEventFilter(self)
        self.search_field.textChanged.connect(self._filter_languages)
        self.search_field.returnPressed.connect(lambda: self._select(self.results.currentItem()))
        self.results: QListWidget = theme.set_variant(QListWidget(), "plain")
        self.results.setAccessibleName("Languages")
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.setUniformItemSizes(True)
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results.itemClicked.connect(self._select)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_S] * 4)
        layout.addWidget(self.search_field)
        layout.addWidget(self.results)

    def open(self) -> None:
        picker = self._picker
        if picker.languages is None:
            self._names = list_languages()
        else:
            names = {language: get_language_name(language) for language in picker.languages}
            self._names = dict(sorted(names.items(), key=lambda item: _fold_text(item[1])))
        self.search_field.clear()
        self._filter_languages("")
        screen = picker.screen().availableGeometry()
        self.resize(max(_POPUP_WIDTH, picker.width()), min(_POPUP_HEIGHT, screen.height()))
        position = picker.mapToGlobal(QPoint(0, picker.height() + theme.SPACING_XS))
        self.move(
            min(position.x(), screen.right() - self.width()),
            min(position.y(), screen.bottom() - self.height()),
        )
        self.show()
        self.search_field.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _NAVIGATION_KEYS:
            return QApplication.sendEvent(self.results, event)
        return False

    def _filter_languages(self, text: str) -> None:
        self.results.clear()
        if query := _fold_text(text):
            self._add_matches(text.strip(), query)
        else:
            recent = self._picker.recent_languages
            if recent:
                self._add_heading("Recent")
                self._add_languages(recent)
                self._add_heading("All languages")
            self._add_languages(self._names)
        if not self.results.count():
            self._add_heading("No language matches")
        tags = [self.results.item(row).data(_TAG_ROLE) for row in range(self.results.count())]
        language = self._picker.get_language()
        is_listed = not query and language in tags
        self.results.setCurrentRow(tags.index(language) if is_listed else int(not tags[0]))

    def _add_matches(self, text: str, query: str) -> None:
        """Orders them: names that start with `query`, the language that it denotes, the rest."""
        names = {tag: _fold_text(name) for tag, name in self._names.items()}
        denoted = normalize_language(text)
        matches = [tag for tag, name in names.items() if query in name or tag == denoted]
        recent = self._picker.recent_languages
        matches.sort(
            key=lambda tag: (
                names[tag] != query,
                not names[tag].startswith(query),
                tag != denoted,
                tag not in recent,
                len(tag) != 2,  # The major languages have two-letter codes.
            )
        )
        self._add_languages(matches)
        if self._picker.allow_custom and denoted not in names:
            self._add_item(f"Use “{text}”", denoted)

    def _add_languages(self, languages: Iterable[str]) -> None:
        for language in languages:
            name = self._names.get(language) or get_language_name(language)
            is_installed = language in self._picker.installed_languages
            self._add_item(f"{name}  ·  installed" if is_installed else name, language)

    def _add_item(self, text: str, language: str) -> None:
        QListWidgetItem(text, self.results).setData(_TAG_ROLE, language)

    def _add_heading(self, text: str) -> None:
        item = QListWidgetItem(text, self.results)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setForeground(self.palette().placeholderText())

    def _select(self, item: QListWidgetItem | None) -> None:
        if item and (language := item.data(_TAG_ROLE)):
            self.hide()
            self._picker.select_language(language)


def _fold_text(text: str) -> str:
    """Removes case and accents."""
    characters = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(character for character in characters if not unicodedata.combining(character))
