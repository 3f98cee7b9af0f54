"""The training loop: steps, validation, samples and checkpoints, until the budget is spent."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from dragoman.core.common import hardware
from dragoman.core.common.types import SentencePair
from dragoman.core.evaluation.results import PairedComparison, SystemOutput
from dragoman.core.models.model import Model
from dragoman.core.networks.decoder_variants import get_decoder_names
from dragoman.core.training.batch_iterator import Batch, BatchIterator, DataCursor
from dragoman.core.training.checkpoint_writer import CheckpointWriter
from dragoman.core.training.events import (
    MessageLogged,
    PhaseStarted,
    SamplesTranslated,
    TrainingEvent,
    ValidationCompleted,
)
from dragoman.core.training.progress_tracker import ProgressTracker, Stopwatch
from dragoman.core.training.run_data import RunData
from dragoman.core.training.sample_recorder import SampleRecorder
from dragoman.core.training.shard_encoder import MAX_TOKEN_COUNT, get_shard_count
from dragoman.core.training.training_state import RunState
from dragoman.core.training.validator import Validator

_MAX_ENCODER_PROCESS_COUNT = 6


class TrainingLoop:
    def __init__(
        self,
        state: RunState,
        data: RunData,
        sample_history: list[SamplesTranslated],
        checkpoint_writer: CheckpointWriter,
        stopwatch: Stopwatch,
        get_sample_pairs: Callable[[], Sequence[SentencePair]],
        raise_if_cancelled: Callable[[], None],
    ) -> None:
        self.state, self._metadata, self._training_pairs = (
            state,
            state.metadata,
            data.split.training,
        )
        self._checkpoint_writer, self._stopwatch = checkpoint_writer, stopwatch
        self._get_sample_pairs, self._raise_if_cancelled = get_sample_pairs, raise_if_cancelled
        scored_pairs = data.get_scored_pairs(state.metadata.config)
        self._validator = Validator(
            state.initial_model, scored_pairs, bool(data.split.validation), raise_if_cancelled
        )
        decoders = get_decoder_names(state.trainers)
        self.samples = SampleRecorder(decoders, self._training_pairs, sample_history)
        self._validation_seconds = 0.0
        self._epoch = self._metadata.loss_history[-1].epoch if self._metadata.loss_history else 0.0

    @property
    def is_complete(self) -> bool:
        return self._metadata.completed_validation_count >= self._metadata.config.validation_count

    def iterate_events(self) -> Generator[TrainingEvent]:
        state, metadata = self.state, self._metadata
        with (
            hardware.open_parallel_map(state.replica_count, metadata.thread_count) as parallel_map,
            closing(self._iterate_batches()) as batches,
        ):
            if not metadata.step and not metadata.validation_results:
                yield from self._validate_base_model()
            yield PhaseStarted("Encoding the pairs")
            tracker = ProgressTracker(metadata, self._stopwatch)
            while not self.is_complete:
                self._raise_if_cancelled()
                due_count = int(metadata.progress_fraction * metadata.config.validation_count)
                is_validation_due = due_count > metadata.completed_validation_count
                if self._checkpoint_writer.is_due(is_validation_due * self._validation_seconds):
                    self.start_checkpoint()
                if is_validation_due:
                    yield PhaseStarted("Scoring")
                    results = self._validate_networks(list(state.trainers))
                    metadata.completed_validation_count = due_count
                    yield from results
                    continue
                batch = next(batches)
                losses = state.train_step(batch, parallel_map)
                event = tracker.record_step(batch, losses, self._validation_seconds)
                self._epoch, messages = event.epoch, self._count_long_pairs(batch)
                yield event
                yield from messages
                if self.samples.is_due(metadata.progress_fraction):
                    yield self._record_samples(state.get_current_model())

    def start_checkpoint(self) -> None:
        self._checkpoint_writer.start_write(self.state, self.samples.history)

    def save_checkpoint(self) -> None:
        self.start_checkpoint()
        self._checkpoint_writer.wait_for_write()

    def record_final_samples(self, model: Model) -> SamplesTranslated:
        self.samples.update_contrasting_pairs(model, self._get_sample_pairs())
        frame = self._record_samples(model)
        self.samples.complete_history(self._get_sample_pairs())
        return frame

    def compare_with_base_model(self, model: Model) -> PairedComparison | None:
        """Reuses the validation outputs. None unless the base was scored on held-out pairs."""
        outputs = self.state.validation_outputs
        if not outputs.base:
            return None
        best_decoder = model.metadata.best_decoder
        name = best_decoder if best_decoder in outputs.base else next(iter(outputs.base))
        return self._validator.compare_outputs(
            SystemOutput("the base model", name, outputs.base[name]),
            SystemOutput("the fine-tuned model", name, outputs.best[name]),
        )

    def describe_long_pairs(self) -> list[MessageLogged]:
        metadata = self._metadata
        if not (total_count := metadata.split_pair_count + metadata.skipped_pair_count):
            return []
        is_partial = metadata.data_cursor[:2] < (0, get_shard_count(len(self._training_pairs)) - 1)
        text = (
            f"Pairs over {MAX_TOKEN_COUNT} tokens{' in the part trained on' * is_partial}: "
            f"{total_count:,}. Split into sentences: {metadata.split_pair_count:,}. "
            f"Skipped, because their sentences do not align: {metadata.skipped_pair_count:,}."
        )
        return [] if text in metadata.messages else [MessageLogged(text)]

    def _count_long_pairs(self, batch: Batch) -> list[MessageLogged]:
        """Reports the counts once every pair has been encoded."""
        if not batch.new_shard:
            return []
        self._metadata.split_pair_count += batch.new_shard.split_pair_count
        self._metadata.skipped_pair_count += batch.new_shard.skipped_pair_count
        shard_count = get_shard_count(len(self._training_pairs))
        is_last_shard = batch.completed_epochs * shard_count > shard_count - 1 + 1e-9
        return self.describe_long_pairs() if is_last_shard else []

    def _iterate_batches(self) -> Generator[Batch]:
        state, metadata = self.state, self._metadata
        # Training on a CPU leaves no core idle for encoding ahead.
        idle_core_count = 0 if state.device.type == "cpu" else hardware.get_max_thread_count() - 1
        return BatchIterator(
            self._training_pairs,
            state.initial_model.codec,
            metadata.config,
            metadata.options.seed,
            state.device,
            self._raise_if_cancelled,
            min(idle_core_count, _MAX_ENCODER_PROCESS_COUNT),
        ).iterate_from(DataCursor(*metadata.data_cursor))

    def _validate_base_model(self) -> Iterator[TrainingEvent]:
        model = self.state.initial_model
        names = [
            name
            for name in self.state.trainers
            if model.metadata.is_pretrained or model.metadata.networks[name].step_count
        ]
        if names:
            if self._validator.is_held_out:
                yield PhaseStarted("Scoring")
                yield from self._validate_networks(names)
            yield self._record_samples(model)

    def _validate_networks(self, names: list[str]) -> list[ValidationCompleted]:
        start_seconds, model = self._stopwatch.read_seconds(), self.state.get_current_model()
        step = self._metadata.step
        results = [*self._validator.validate_network(model, name, step) for name in names]
        if self._metadata.progress_fraction < 1:
            self.samples.update_contrasting_pairs(model, self._get_sample_pairs())
        self._validation_seconds = self._stopwatch.read_seconds() - start_seconds
        for result, outputs in results:
            self.state.record_validation(result, outputs)
        return [result for result, _ in results]

    def _record_samples(self, model: Model) -> SamplesTranslated:
        pairs = self._get_sample_pairs()
        return self.samples.record_frame(model, self._metadata.step, self._epoch, pairs)
