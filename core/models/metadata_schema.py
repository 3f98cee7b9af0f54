"""A model's metadata, which is also the schema of the "model" object in its header."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_language_distance, get_language_name
from dragoman.core.common.schema import convert_stored
from dragoman.core.common.types import LanguagePair
from dragoman.core.networks.decoder_variants import (
    DECODER_VARIANTS,
    FROM_SCRATCH_DECODERS,
    get_decoder_names,
    get_network_names,
)

type Count = Annotated[int, Meta(ge=0, lt=2**53)]
type Recipe = Literal["textbook", "standard", "pretrained"]


class _Versioned(Struct):
    version: int = field(name="version")


class Score(Struct, frozen=True):
    bleu: float = field(name="bleu")
    chrf: float = field(name="chrf")
    pair_count: Count = field(name="pairs")
    is_validation: bool = field(name="held_out")  # Otherwise measured on training pairs.

    def __str__(self) -> str:
        split = "validation" if self.is_validation else "training"
        return f"BLEU {self.bleu:.1f}, chrF {self.chrf:.1f} on {self.pair_count:,} {split} pairs"


class NetworkMetadata(Struct, frozen=True):
    config: dict[str, Any] = field(name="shape")  # Validated by `networks.config`.
    parameter_count: Count = field(name="parameters")
    seed: int = field(name="seed", default=0)
    step_count: Count = field(name="steps", default=0)
    score: Score | None = field(name="score", default=None)


class ModelMetadata(Struct, frozen=True):
    """Callers read the declared properties, and do not compare `recipe`."""

    languages: LanguagePair = field(name="languages")
    recipe: Recipe = field(name="recipe")
    networks: Annotated[dict[str, NetworkMetadata], Meta(min_length=1)] = field(name="networks")
    # Whether it may have trained on pairs that other runs assign to their validation split.
    trained_on_validation_split: bool = field(name="saw_held_out")
    # The stopped run that saved this model, and may replace it on resuming.
    resumable_run_id: str = field(name="unfinished_run", default="")

    def __post_init__(self) -> None:
        names = ("pretrained",) if self.is_pretrained else get_network_names(FROM_SCRATCH_DECODERS)
        if unknown_names := self.networks.keys() - names:
            raise ValueError(f"Unknown {self.recipe} network {min(unknown_names)!r}")

    @property
    def is_pretrained(self) -> bool:
        """Whether it derives from published weights, trained on general text."""
        return self.recipe == "pretrained"

    @property
    def has_subword_vocabulary(self) -> bool:
        """Otherwise the vocabulary is a closed list of words, and any other word is unknown."""
        return self.recipe != "textbook"

    @property
    def can_add_networks(self) -> bool:
        """Whether fine-tuning can train new networks with this model's tokenizer."""
        return self.recipe == "standard"

    @property
    def decoders(self) -> tuple[str, ...]:
        return get_decoder_names(self.networks)

    @property
    def best_decoder(self) -> str:
        """By validation chrF if every network has one, or else the newest architecture."""
        scores = {name: network.score for name, network in self.networks.items()}
        names = [name for name in reversed(DECODER_VARIANTS) if name in scores]
        chrf = {name: s.chrf for name in names if (s := scores[name]) and s.is_validation}
        return max(chrf, key=chrf.__getitem__) if len(chrf) == len(names) else names[0]

    @property
    def direction(self) -> str:
        return format_direction(self.languages)

    def resolve_decoder(self, name: str | None) -> str:
        if name is not None and name not in self.decoders:
            raise DragomanError(
                f"This model has no {name} decoder. It has: {', '.join(self.decoders)}."
            )
        return name or self.best_decoder

    def check_languages(self, languages: LanguagePair) -> None:
        check_direction(languages, [self.languages])


def check_direction(requested: LanguagePair, supported_directions: Sequence[LanguagePair]) -> None:
    """Raises unless a supported direction serves `requested`. An unknown language matches any."""
    for supported in supported_directions:
        sides = zip(supported, requested, strict=True)
        if all(get_language_distance(*side) is not None for side in sides if all(side)):
            return
    raise DragomanError(
        f"This model translates {', '.join(map(format_direction, supported_directions))}, "
        f"not {format_direction(requested)}."
    )


def format_direction(languages: LanguagePair) -> str:
    source, target = map(get_language_name, languages)
    return f"{source or 'Source'} → {target or 'Target'}"


def get_direction_distance(available: LanguagePair, requested: LanguagePair) -> int | None:
    """The sum of `get_language_distance` over both sides, or None if either does not match."""
    source, target = map(get_language_distance, available, requested, strict=True)
    return None if source is None or target is None else source + target


def check_format_version(stored: dict[str, Any], max_version: int, file_name: str) -> None:
    if convert_stored(stored, _Versioned, file_name).version > max_version:
        raise DragomanError(f"{file_name} was made by a newer Dragoman. Upgrade to open it.")
