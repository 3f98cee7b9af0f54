"""What to translate with."""

from dataclasses import dataclass

from dragoman.core.common.types import LanguagePair
from dragoman.core.models.metadata import ModelMetadata
from dragoman.core.models.routes import Hop
lazy from dragoman.core.models.model import Model

type ModelSource = Hop | Model  # A saved model, or a snapshot of the run in progress.


@dataclass(frozen=True)
class TranslationConfig:
    route: tuple[ModelSource, ...]  # One model, or two by way of a pivot language.
    languages: LanguagePair
    decoder: str  # Of the route's last model.
    beam_size: int = 1
    uses_memory: bool = True
    resource_version: int = 0  # Changes whenever a memory or glossary does.

    @property
    def metadata(self) -> ModelMetadata:
        """Of the model that writes the output."""
        return get_metadata(self.route[-1])


def get_metadata(source: ModelSource) -> ModelMetadata:
    return source.entry.metadata if isinstance(source, Hop) else source.metadata
