"""Keeps translations across edits, so that only new sentences are decoded."""

from itertools import islice

from dragoman.core.text.segments import Sentence
from dragoman.gui.translate.segmented_text import SegmentedText, SegmentState

_MAX_RETIRED_COUNT = 200


class SegmentCache:
    """Holds the current text's states, and the latest that edits removed from it.

    It is valid for one `TranslationConfig`. `update` replaces its dictionaries and never mutates
    them, so a worker's thread may call `get_state`.
    """

    def __init__(self) -> None:
        self._current: dict[Sentence, SegmentState] = {}
        self._retired: dict[Sentence, SegmentState] = {}  # Newest first.

    def get_state(self, sentence: Sentence) -> SegmentState:
        """The cached state of `sentence`, or else a new one."""
        return self._current.get(sentence) or self._retired.get(sentence) or SegmentState(sentence)

    def update(self, document: SegmentedText) -> None:
        candidates = (
            (sentence, state)
            for states in (self._current, self._retired)
            for sentence, state in states.items()
            if sentence not in document.states
            and state.is_complete
            and not state.has_user_selection
        )
        self._retired = dict(islice(candidates, _MAX_RETIRED_COUNT))
        self._current = document.states
