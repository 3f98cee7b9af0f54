"""One training run, as a generator of events. It pauses while no event is requested."""

import shutil
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from copy import copy
from datetime import datetime
from pathlib import Path
from typing import Self

from dragoman.core.common import hardware
from dragoman.core.common.atomic_write import TEMPORARY_PREFIX, check_writable
from dragoman.core.common.errors import DragomanError, OperationCancelledError, format_error
from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.models.model import Model
from dragoman.core.models.serialization import load_model, save_model
from dragoman.core.training import model_output, run_store
from dragoman.core.training.checkpoint_writer import CheckpointWriter
from dragoman.core.training.corpus_merging import merge_corpora
from dragoman.core.training.events import MessageLogged, PhaseStarted, RunFinished, TrainingEvent
from dragoman.core.training.option_validation import resolve_options, validate_run
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.progress_tracker import Stopwatch
from dragoman.core.training.recipes import get_recipe
from dragoman.core.training.run_data import RunData, read_run_data
from dragoman.core.training.run_initialization import RunPlan
from dragoman.core.training.run_schema import RunMetadata
from dragoman.core.training.run_store import CHECKPOINT_FILE, METADATA_FILE, SAMPLES_FILE, StoredRun
from dragoman.core.training.sample_translation import select_sample_pairs
from dragoman.core.training.training_loop import TrainingLoop
from dragoman.core.training.training_state import RunState


class TrainingRun:
    """Other threads than the consumer of the events may call `stop` and set `sample_pairs`."""

    def __init__(
        self,
        options: TrainingOptions,
        *corpora: Corpus,
        validation_corpus: Corpus | None = None,
        sample_pairs: Sequence[SentencePair] | None = None,
        runs_directory: Path | None = None,
    ) -> None:
        self.options, self.corpus, self.sample_pairs = options, merge_corpora(corpora), sample_pairs
        self.directory: Path | None = None  # Set before the first event.
        self.validation_pairs: list[SentencePair] = []  # Set before the first step.
        self.has_validation_split = False
        self._corpora, self._validation_corpus = corpora, validation_corpus
        self._runs_directory = runs_directory or run_store.get_runs_directory()
        self._resumed: tuple[StoredRun, RunData] | None = None
        self._loop: TrainingLoop | None = None  # Holds the tensors, while the run is in progress.
        self._metadata: RunMetadata | None = None
        self._messages: list[str] = []
        self._stopwatch = Stopwatch()
        self._is_running = self._is_stopping = False

    @classmethod
    def resume(cls, stored_run: StoredRun, *corpora: Corpus) -> Self:
        """Reads those of the run's corpora that are not given."""
        data = read_run_data(stored_run.metadata, corpora)
        run = cls(stored_run.metadata.options, *data.corpora)
        run.directory, run._resumed = stored_run.directory, (stored_run, data)
        return run

    def iterate_events(self) -> Generator[TrainingEvent]:
        """A resumed run first replays its history. A run stopped at step 0 saves nothing."""
        self._stopwatch.resume_timing()
        with closing(self._run_in_directory()) as events:
            for event in events:
                self._stopwatch.read_seconds()
                yield event
                self._stopwatch.resume_timing()

    def stop(self) -> None:
        """The run will write a checkpoint, save its model and finish."""
        self._is_stopping = True

    def get_model_snapshot(self) -> Model | None:
        """A copy of the model in training, for use on any thread."""
        return self._loop.state.get_current_model() if self._loop else None

    def get_stored_run(self) -> StoredRun | None:
        """A copy of the current history, for use on any thread."""
        if not self._metadata or not self.directory:
            return None
        metadata = copy(self._metadata)
        metadata.loss_history = list(metadata.loss_history)
        metadata.validation_results = list(metadata.validation_results)
        metadata.messages = list(metadata.messages)
        name = run_store.read_run_name(self.directory, metadata)
        has_checkpoint = not metadata.is_finished
        return StoredRun(
            self.directory, name, metadata, datetime.now(), self._is_running, has_checkpoint
        )

    def save_checkpoint(self) -> None:
        """Also done automatically, at least every 30 seconds and on stopping."""
        if self._loop and self._is_running:
            self._loop.save_checkpoint()

    def _run_in_directory(self) -> Generator[TrainingEvent]:
        if not self.directory:
            corpora = filter(None, [*self._corpora, self._validation_corpus])
            model_output.check_output_path(self.options, [*c.read_options.paths for c in corpora])
            check_writable(self._runs_directory / CHECKPOINT_FILE)
            prefix = f"{datetime.now():%Y%m%d-%H%M%S}-"
            self.directory = Path(tempfile.mkdtemp(prefix=prefix, dir=self._runs_directory))
        try:
            with run_store.lock_run_directory(self.directory):
                self._is_running = True
                try:
                    with closing(CheckpointWriter(self.directory)) as checkpoint_writer:
                        finished = yield from self._run(self.directory, checkpoint_writer)
                except Exception as error:
                    self._record_failure(self.directory, error)
                    raise
        finally:
            self._is_running, self._loop = False, None
            if not self._resumed and not (self._metadata and self._metadata.step):
                shutil.rmtree(self.directory, ignore_errors=True)
        if finished:
            yield finished

    def _run(
        self, directory: Path, checkpoint_writer: CheckpointWriter
    ) -> Generator[TrainingEvent, None, RunFinished | None]:
        with suppress(OperationCancelledError):
            if self._resumed:
                stored_run, data = self._resumed
                state = yield from self._restore_state(directory)
                samples = stored_run.read_sample_history()
                yield from samples
            else:
                (state, data), samples = (yield from self._create_state()), []
            self._metadata, self._messages = state.metadata, state.metadata.messages
            self.validation_pairs = data.get_scored_pairs(state.metadata.config)
            self.has_validation_split = bool(data.split.validation)
            default_pairs = select_sample_pairs(self.corpus, get_recipe(self.options).name)
            self._loop = TrainingLoop(
                state,
                data,
                samples,
                checkpoint_writer,
                self._stopwatch,
                lambda: default_pairs if (pairs := self.sample_pairs) is None else pairs,
                self._raise_if_cancelled,
            )
            self._loop.start_checkpoint()
            with closing(self._loop.iterate_events()) as events:
                for event in events:
                    yield self._log_message(event.text) if type(event) is MessageLogged else event
        checkpoint_writer.wait_for_write()
        if not self._loop or not self._loop.state.metadata.step:
            return None
        return (yield from self._save_results(self._loop, directory))

    def _create_state(self) -> Generator[TrainingEvent, None, tuple[RunState, RunData]]:
        yield PhaseStarted("Preparing the pairs")
        base_path = self.options.base_model_path
        base_model = load_model(base_path, self.corpus.languages) if base_path else None
        base = base_model.metadata if base_model else None
        options = self.options = resolve_options(self.options, base)
        hardware.resolve_device(options.device)
        if warning := validate_run(options, self._corpora, base):
            yield self._log_message(warning)
        data = RunData(get_recipe(options), self._corpora, self._validation_corpus)
        if not data.split.validation and not get_recipe(options).max_pair_count:
            yield self._log_message(
                "There are too few pairs to hold any out, so scores are on training pairs."
            )
        if data.split.validation and base and base.trained_on_validation_split:
            yield self._log_message(
                "The base model may have seen the held-out pairs, which would inflate scores."
            )
        self._raise_if_cancelled()
        yield PhaseStarted("Learning the vocabulary")
        plan = RunPlan.resolve(options, data, base)
        codec = plan.create_codec(base_model, self._raise_if_cancelled)
        model = plan.create_model(base_model, codec)
        self._raise_if_cancelled()
        metadata = plan.create_run_metadata(model.metadata)
        metadata.messages = self._messages
        return RunState(metadata, model), data

    def _restore_state(self, directory: Path) -> Generator[TrainingEvent, None, RunState]:
        yield PhaseStarted("Loading the checkpoint")
        check_writable(self.options.output_path)
        for path in directory.glob(f"{TEMPORARY_PREFIX}*"):  # Left by a killed process.
            shutil.rmtree(path, ignore_errors=True)
        state = RunState.load_checkpoint(directory / CHECKPOINT_FILE)
        state.metadata.stored_model_path = run_store.read_run(directory).metadata.stored_model_path
        self._stopwatch.elapsed_seconds = state.metadata.elapsed_seconds
        yield from state.metadata.loss_history
        yield from state.metadata.validation_results
        return state

    def _save_results(
        self, loop: TrainingLoop, directory: Path
    ) -> Generator[TrainingEvent, None, RunFinished]:
        yield PhaseStarted("Saving")
        state, metadata, is_stopped = loop.state, loop.state.metadata, not loop.is_complete
        if is_stopped:
            loop.save_checkpoint()
        model = state.get_final_model(is_stopped)
        path = model_output.select_output_path(metadata, model.metadata)
        save_model(model, path)
        model_output.remove_superseded_model(metadata, path)
        metadata.stored_model_path = str(path)
        messages = list(map(self._log_message, self._describe_results(loop, path)))
        if not is_stopped:
            metadata.scores = state.get_best_scores()
            metadata.base_comparison = loop.compare_with_base_model(model)
            metadata.is_finished = True
        final_samples = loop.record_final_samples(model)
        run_store.write_json(directory / SAMPLES_FILE, loop.samples.history)
        run_store.write_json(directory / METADATA_FILE, metadata)
        self._is_running = False
        if not is_stopped:
            (directory / CHECKPOINT_FILE).unlink()
        yield from messages
        yield final_samples
        return RunFinished(path, model.metadata, is_stopped, metadata.base_comparison)

    def _describe_results(self, loop: TrainingLoop, saved_path: Path) -> Iterator[str]:
        yield from (message.text for message in loop.describe_long_pairs())
        if saved_path != (requested_path := self.options.output_path.absolute()):
            yield f"{requested_path.name} is kept, and this model is saved as {saved_path.name}."
        for name in loop.state.trainers if loop.is_complete else ():
            if (best := loop.state.get_best_validation(name)) and not best.step:
                yield f"Training did not improve {name}, so it keeps its initial weights."

    def _record_failure(self, directory: Path, error: Exception) -> None:
        if self._metadata:
            self._metadata.has_failed = True
            self._log_message(format_error(error))
            with suppress(DragomanError):  # The original error is the one to report.
                run_store.write_json(directory / METADATA_FILE, self._metadata)

    def _log_message(self, text: str) -> MessageLogged:
        self._messages.append(text)
        return MessageLogged(text)

    def _raise_if_cancelled(self) -> None:
        if self._is_stopping:
            raise OperationCancelledError
