"""The progress of the active run, with its Pause and Stop buttons."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QProgressBar, QWidget

from dragoman.gui import theme
from dragoman.gui.form_widgets import set_accessible_name
from dragoman.gui.icons import get_icon
from dragoman.gui.train.formatting import SEPARATOR, format_duration
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.training_controller import ControllerState, TrainingController
from dragoman.gui.widgets import ElidedLabel, create_button, create_row_layout

_PAUSE_SHORTCUT = "Ctrl+P"
_PROGRESS_MAXIMUM = 1_000
_STATE_LABELS = {
    ControllerState.PAUSING: "Pausing…",
    ControllerState.PAUSED: "Paused",
    ControllerState.STOPPING: "Stopping…",
}


class RunProgressBar(QWidget):
    def __init__(self, controller: TrainingController) -> None:
        super().__init__()
        self._controller = controller
        self.pause_button = create_button(
            "Pause", controller.toggle_pause, _PAUSE_SHORTCUT, "Pause or resume", icon="pause"
        )
        self.stop_button = create_button(
            "Stop", controller.stop_run, "Ctrl+.", "Stop, and save the model", icon="stop"
        )
        self.progress = QProgressBar(maximum=_PROGRESS_MAXIMUM, textVisible=False)
        set_accessible_name(self.progress, "Training progress")
        self.status = ElidedLabel()
        row = create_row_layout(self.pause_button, self.stop_button)
        row.insertLayout(0, create_column_layout(self.status, self.progress, spacing=4), stretch=1)
        row.insertSpacing(1, theme.SPACING_S)
        self.setLayout(row)
        controller.progressed.connect(self._update_status)
        controller.state_changed.connect(self._on_state_changed)
        self._on_state_changed()

    def _on_state_changed(self) -> None:
        state = self._controller.state
        is_paused = state in (ControllerState.PAUSING, ControllerState.PAUSED)
        for button in (self.pause_button, self.stop_button):
            button.setEnabled(state is not ControllerState.STOPPING)
        self.pause_button.setText("Resume" if is_paused else "Pause")
        self.pause_button.setAccessibleName(self.pause_button.text())
        self.pause_button.setIcon(get_icon("play" if is_paused else "pause"))
        self.pause_button.setShortcut(QKeySequence(_PAUSE_SHORTCUT))  # `setText` clears it.
        self._update_status()

    def _update_status(self) -> None:
        step, phase = self._controller.latest_step, self._controller.phase
        activity = _STATE_LABELS.get(self._controller.state) or (phase and f"{phase}…")
        parts = [activity]
        if step:
            parts = [
                activity or f"{format_duration(step.remaining_seconds)} left",
                f"{int(100 * step.progress_fraction)}%",
                f"step {step.step:,}",
                f"epoch {step.epoch:.1f}",
                f"{step.tokens_per_second:,.0f} tokens a second",
            ]
        self.status.set_text(SEPARATOR.join(parts))
        self.progress.setValue(int(step.progress_fraction * _PROGRESS_MAXIMUM) if step else 0)
