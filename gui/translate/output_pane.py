"""The output editor with its status, suggestions and buttons."""

from operator import attrgetter

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from dragoman.core.common.languages import get_language_name
from dragoman.core.models.routes import PIVOT_LANGUAGE
from dragoman.gui.translate.chip_row import ChipRow
from dragoman.gui.translate.editors import OutputEditor
from dragoman.gui.translate.source_pane import create_pane_layout
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
    create_tool_button,
)
lazy from dragoman.gui.resources.close_matches import CloseMatchList

_MIN_PENDING_COUNT_FOR_PROGRESS = 20  # Sentences.


class OutputPane(QWidget):
    def __init__(
        self,
        controller: TranslationController,
        editor: OutputEditor,
        bypass_memory_action: QAction,
        save_action: QAction,
        copy_action: QAction,
    ) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._controller, self._state, self._editor = controller, controller.state, editor
        self._bypass_memory_action = bypass_memory_action
        self._output_actions = save_action, copy_action
        self._shown_matches: object = ()
        self.close_matches: CloseMatchList | None = None  # Created for the first match.
        self.pivot_label = ElidedLabel("secondary")
        self.alternatives = ChipRow("Alternatives")
        self.memory_badge = create_label("From memory", variant="success-badge")
        self.memory_badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.memory_button = create_button("", bypass_memory_action.trigger, variant="link")
        self.memory_button.setAccessibleName("Switch between the memory and the model's output")
        self.note = ElidedLabel("secondary")
        footer = create_row_layout(
            self.memory_badge,
            self.memory_button,
            self.note,
            create_tool_button(save_action, "Save"),
            create_tool_button(copy_action, "Copy"),
            stretched=self.note,
        )
        self._layout = create_pane_layout(self)
        self._layout.addWidget(editor, stretch=1)
        self._layout.addWidget(self.pivot_label)
        self._layout.addWidget(self.alternatives)
        self._layout.addLayout(footer)
        self.alternatives.text_selected.connect(controller.select_suggestion)
        controller.changed.connect(self._update_widgets)
        editor.edited.connect(self._update_widgets)
        self._update_widgets()

    def _update_widgets(self) -> None:
        state, segment = self._state, self._state.focused_segment
        self._editor.setPlaceholderText(self._get_placeholder())
        self.note.set_text(self._get_status())
        for action in self._output_actions:
            # Not by the output: enabling repaints the window, which would slow the first token.
            action.setEnabled(bool(state.config and state.text) or self._editor.is_edited)
        pivot_text = segment.trace.pivot_text if segment and segment.trace else ""
        if pivot_text:
            self.pivot_label.set_text(f"{get_language_name(PIVOT_LANGUAGE)}: {pivot_text}")
        self.pivot_label.setVisible(bool(pivot_text))
        self._update_memory_widgets()
        alternatives = state.analysis.alternatives
        self.alternatives.set_texts(alternatives if len(alternatives) > 1 else ())
        self._update_close_matches()

    def _get_placeholder(self) -> str:
        if not self._state.config:
            return "No installed model translates between these languages."
        if self._controller.is_loading and self._state.text:
            return "Loading the model…"
        return "" if self._state.focused_segment else "The translation appears here."

    def _get_status(self) -> str:
        segments = self._state.document.states.values()
        if self._editor.is_edited:
            return "Edited. Save it for next time."
        if self._controller.is_loading and segments:
            return "Loading the model…"
        translated_count = sum(map(attrgetter("is_translated"), segments))
        if len(segments) - translated_count > _MIN_PENDING_COUNT_FOR_PROGRESS:
            return f"Translating… {translated_count / len(segments):.0%}"
        if any(segment.is_complete for segment in filter(attrgetter("is_truncated"), segments)):
            return "Dashed line: stopped at the maximum length"
        return ""

    def _update_memory_widgets(self) -> None:
        segments = self._state.document.states.values()
        is_bypassed = self._bypass_memory_action.isChecked()
        match_count = sum(map(attrgetter("is_from_memory"), segments)) * (
            not self._editor.is_edited
        )
        fraction = f"{match_count:,} of {len(segments):,} from"
        self.memory_badge.setText(f"{'From' if match_count == len(segments) else fraction} memory")
        self.memory_badge.setVisible(match_count > 0)
        self.memory_button.setText(f"Show the {'saved one' if is_bypassed else "model's output"}")
        self.memory_button.setVisible(match_count > 0 or is_bypassed)

    def _update_close_matches(self) -> None:
        segment = self._state.focused_segment
        is_relevant = segment and not (segment.is_from_memory or self._editor.is_edited)
        matches = tuple(self._state.analysis.close_matches) if is_relevant else ()
        if matches == self._shown_matches:
            return
        self._shown_matches = matches
        if not self.close_matches:
            self.close_matches = CloseMatchList(self)
            self.close_matches.match_chosen.connect(self._controller.select_suggestion)
            self._layout.insertWidget(self._layout.count() - 1, self.close_matches)
        self.close_matches.set_matches(matches)
