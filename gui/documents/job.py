"""What the queue needs in order to translate a file, and the task that does it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dragoman.core.common.types import LanguagePair
from dragoman.gui.workers import Task
lazy from dragoman.core.common import hardware
lazy from dragoman.core.inference.file_translation import (
    TranslatedDocument,
    get_default_output_path,
    translate_file,
)
lazy from dragoman.core.inference.pipeline import Pipeline

# `dataclass` evaluates field annotations, which would import torch. An alias is evaluated lazily.
type PipelineFactory = Callable[[], Pipeline]


@dataclass(frozen=True)
class TranslationJob:
    create_pipeline: PipelineFactory  # Called on the worker's thread.
    languages: LanguagePair
    decoder: str | None = None
    beam_size: int = 1

    def run(self, source_path: Path, chosen_path: Path | None, task: Task) -> TranslatedDocument:
        """`chosen_path` comes from a save dialog, which has asked before replacing a file."""
        hardware.set_thread_count(hardware.get_max_thread_count())
        try:
            return translate_file(
                self.create_pipeline(),
                source_path,
                chosen_path or get_default_output_path(source_path, self.languages),
                self.decoder,
                self.beam_size,
                task.report_progress,
                overwrite=chosen_path is not None,
                with_confidence=True,
            )
        finally:
            hardware.release_free_memory()
