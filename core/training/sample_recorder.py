"""Records how the translations of sample sentences change over a run."""

import time
from collections.abc import Sequence
from copy import replace

from dragoman.core.common.types import SentencePair
from dragoman.core.models.model import Model
from dragoman.core.training.events import Sample, SamplesTranslated
from dragoman.core.training.sample_translation import (
    CONTRASTED_DECODERS,
    select_contrasting_pairs,
    select_short_pairs,
    translate_samples,
)

_FRAME_COUNT = 30
_MAX_TIME_FRACTION = 0.04  # Of the run's time.
_MAX_RETAINED_PARAMETER_COUNT = 500_000


class SampleRecorder:
    """Keeps a small model's snapshots, to complete the history of samples that are added late."""

    def __init__(
        self,
        decoders: Sequence[str],
        training_pairs: Sequence[SentencePair],
        history: list[SamplesTranslated],
    ) -> None:
        self.history, self._decoders = history, decoders
        is_contrasted = set(CONTRASTED_DECODERS) <= set(decoders)
        self._candidates = select_short_pairs(training_pairs) if is_contrasted else []
        self._contrasting_pairs: list[SentencePair] = []
        self._snapshots: dict[int, Model] = {}  # By step.
        self._next_time = 0.0
        self._duration = 0.0

    def is_due(self, progress_fraction: float) -> bool:
        """Frames are densest at the start, where translations change most."""
        is_behind = progress_fraction**0.5 * _FRAME_COUNT > len(self.history)
        return is_behind and progress_fraction < 1 and time.monotonic() >= self._next_time

    def update_contrasting_pairs(self, model: Model, pairs: Sequence[SentencePair]) -> None:
        """Selects the automatic samples that follow `pairs` in later frames."""
        sources = {source for source, _ in pairs}
        if candidates := [pair for pair in self._candidates if pair[0] not in sources]:
            previous_pairs = self._contrasting_pairs
            self._contrasting_pairs = select_contrasting_pairs(model, candidates, previous_pairs)

    def record_frame(
        self, model: Model, step: int, epoch: float, pairs: Sequence[SentencePair]
    ) -> SamplesTranslated:
        start_time = time.monotonic()
        frame = SamplesTranslated(step, epoch, self._translate(model, pairs, []))
        self.history = [*(each for each in self.history if each.step < step), frame]
        networks = model.metadata.networks.values()
        if sum(each.parameter_count for each in networks) <= _MAX_RETAINED_PARAMETER_COUNT:
            self._snapshots[step] = model
        # The shorter of two durations, so that one slow frame does not cause a long gap.
        previous_duration, self._duration = self._duration, time.monotonic() - start_time
        self._next_time = start_time + min(previous_duration, self._duration) / _MAX_TIME_FRACTION
        return frame

    def complete_history(self, pairs: Sequence[SentencePair]) -> None:
        """Gives each frame that has a snapshot the same samples as the last frame."""
        self.history = [
            replace(
                frame, samples=self._translate(self._snapshots[frame.step], pairs, frame.samples)
            )
            if frame.step in self._snapshots
            else frame
            for frame in self.history
        ]

    def _translate(
        self, model: Model, pairs: Sequence[SentencePair], known_samples: list[Sample]
    ) -> list[Sample]:
        is_automatic = dict.fromkeys(pairs, False)
        is_automatic |= {pair: True for pair in self._contrasting_pairs if pair not in pairs}
        samples = {(sample.source, sample.reference): sample for sample in known_samples}
        missing_pairs = [pair for pair in is_automatic if pair not in samples]
        for sample in translate_samples(model, self._decoders, missing_pairs):
            samples[sample.source, sample.reference] = sample
        return [
            replace(samples[pair], is_automatic=flag)
            for pair, flag in is_automatic.items()
            if pair in samples
        ]
