"""Everything in which the training recipes differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.networks.decoder_variants import FROM_SCRATCH_DECODERS
from dragoman.core.training.config_resolution import (
    D2L_BUDGET,
    ResolvedConfig,
    TrainingResources,
    resolve_pretrained_config,
    resolve_standard_config,
    resolve_textbook_config,
)
from dragoman.core.training.options import Budget, TrainingOptions
lazy from dragoman.core.models.codec_factory import train_subword_codec, train_word_codec

if TYPE_CHECKING:
    from dragoman.core.models.codec import SentenceCodec

type CodecTrainer = Callable[[Sequence[SentencePair], LanguagePair, int], SentenceCodec]

D2L_PAIR_COUNT = 601


@dataclass(frozen=True)
class Recipe:
    name: Literal["standard", "textbook", "pretrained"]
    label: str
    description: str
    supported_decoders: tuple[str, ...]
    default_decoders: tuple[str, ...]
    resolve_config: Callable[[TrainingOptions, TrainingResources], ResolvedConfig]
    train_codec: CodecTrainer | None = None  # None: the recipe needs a base model.
    default_budget: Budget | None = None  # None: derived from the corpus.
    has_size_presets: bool = False  # And a configurable vocabulary size.
    max_pair_count: int | None = None  # Trains on a prefix of the corpus, with none held out.
    loss_divisor: int | None = None  # None: the target tokens in the batch.
    is_small: bool = False  # So small that it trains fastest on one thread in float32.
    saves_float32: bool = False  # Otherwise float16.
    reports_d2l_bleu: bool = False


def _train_subword_codec(
    pairs: Sequence[SentencePair], languages: LanguagePair, vocab_size: int
) -> SentenceCodec:
    return train_subword_codec(pairs, languages, vocab_size)


def _train_word_codec(pairs: Sequence[SentencePair], *_: object) -> SentenceCodec:
    return train_word_codec(pairs)


RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "standard",
            "Standard",
            "Subwords, a network sized for the budget, and held-out pairs to score on.",
            FROM_SCRATCH_DECODERS,
            ("transformer",),
            resolve_standard_config,
            _train_subword_codec,
            has_size_presets=True,
        ),
        Recipe(
            "textbook",
            "Textbook",
            f"The book's settings: the first {D2L_PAIR_COUNT} pairs, whole words, tiny networks.",
            FROM_SCRATCH_DECODERS,
            ("original", "v1", "v2"),
            resolve_textbook_config,
            _train_word_codec,
            default_budget=D2L_BUDGET,
            max_pair_count=D2L_PAIR_COUNT,
            loss_divisor=10,  # The book averages over 10 padded positions, and sums over pairs.
            is_small=True,
            reports_d2l_bleu=True,
        ),
        Recipe(
            "pretrained",
            "Pretrained",
            "Fine-tunes a published model, and keeps its vocabulary and embeddings.",
            ("pretrained",),
            ("pretrained",),
            resolve_pretrained_config,
            saves_float32=True,
        ),
    )
}
FROM_SCRATCH_RECIPES = tuple(name for name, recipe in RECIPES.items() if recipe.train_codec)


def get_recipe(options: TrainingOptions) -> Recipe:
    """The recipe of resolved `options`."""
    return RECIPES[options.recipe or "standard"]
