"""Reveals decoded tokens one at a time. It never slows the decoding."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, QTimer, Signal

from dragoman.gui.translate.segmented_text import ALL_TOKENS, SegmentState


class TokenAnimator(QObject):
    advanced = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.queue: list[SegmentState] = []  # The text's sentences, animated in turn.
        self.compared: list[SegmentState] = []  # Animated together, alongside the queue.
        self.is_stepping = False  # Only `advance` reveals a token.
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self.advance)

    @property
    def is_running(self) -> bool:
        return self._timer.isActive()

    def set_interval(self, interval_ms: int) -> None:
        """With 0, each token is visible as soon as it is decoded."""
        self._timer.setInterval(interval_ms)

    def list_incomplete(self) -> list[SegmentState]:
        return [state for state in (*self.queue, *self.compared) if not state.is_complete]

    def move_to_front(self, state: SegmentState) -> None:
        self.queue = [state, *(other for other in self.queue if other is not state)]

    def rewind(self, state: SegmentState) -> None:
        _show_tokens([state, *self.compared], 0)
        self.move_to_front(state)

    def skip_queue(self) -> None:
        _show_tokens(self.queue, ALL_TOKENS)

    def advance(self) -> None:
        for state in self._list_active():
            state.show_next_token()
        self.advanced.emit()

    def update(self, is_decoding_halted: bool) -> None:
        """Call it after any change. A sentence's first token never waits for the timer."""
        is_instant = not (self._timer.interval() or self.is_stepping)
        if is_instant:
            _show_tokens(self.list_incomplete(), ALL_TOKENS)
        for state in self._list_active():
            state.show_tokens(max(state.visible_count, 1))
        if is_instant or self.is_stepping or is_decoding_halted or not self.list_incomplete():
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _list_active(self) -> list[SegmentState]:
        self.queue = [state for state in self.queue if not state.is_complete]
        return [*self.queue[:1], *self.compared]


def _show_tokens(states: Iterable[SegmentState], visible_count: int) -> None:
    for state in states:
        state.show_tokens(visible_count)
