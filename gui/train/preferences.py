"""The Train tab's keys in settings.ini.

Version 1 stored one corpus and one set of overrides for all recipes. They now serve as the
defaults of the recipe that was selected at the time, and of no other.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.corpus import Corpus, CorpusReadOptions
from dragoman.core.training.options import Budget
from dragoman.core.training.sample_translation import select_sample_pairs
from dragoman.gui.settings import Setting, Settings
from dragoman.gui.train.goals import STUDY, Goal

type Overrides = dict[str, str | float]  # By hyperparameter key, "size" or "device".

MAX_SEED = 2**31 - 1


class SampleEdits(NamedTuple):
    original_pairs: list[SentencePair]
    edited_pairs: list[SentencePair]

    def get_pairs(self, corpora: Sequence[Corpus], recipe: str) -> list[SentencePair] | None:
        """`edited_pairs` if the originals came from these corpora. None selects automatically."""
        is_applicable = self.original_pairs == select_sample_pairs(corpora[0], recipe) or all(
            any(pair in corpus.pairs for corpus in corpora) for pair in self.original_pairs
        )
        return self.edited_pairs if self.original_pairs and is_applicable else None


class _StoredBudget(Struct):
    amount: Annotated[float, Meta(gt=0)]
    unit: Literal["minutes", "epochs", "steps"]


SEED = Setting[int]("train/seed", Annotated[int, Meta(ge=0, le=MAX_SEED)], 0)
BASE_MODEL_PATH = Setting[Path | None]("train/parent", Path, None)
SAMPLE_EDITS = Setting[SampleEdits]("train/watched", SampleEdits, SampleEdits([], []))
_VERSION_1_RECIPE = Setting[str]("train/recipe", str, "textbook")
_VERSION_1_OVERRIDES = Setting[Overrides]("train/advanced", dict[str, str | float], {})
_VERSION_1_CORPUS = Setting[dict[str, Any]]("train/corpus", dict[str, Any], {})


def get_decoders_setting(recipe: str) -> Setting[tuple[str, ...]]:
    return Setting(f"train/{recipe}/decoders", tuple[str, ...], ())


def get_overrides_setting(settings: Settings, goal: Goal, recipe: str) -> Setting[Overrides]:
    is_version_1_recipe = recipe == settings.read(_VERSION_1_RECIPE)
    default = settings.read(_VERSION_1_OVERRIDES) if is_version_1_recipe else {}
    return Setting(f"train/{goal.key}/{recipe}/overrides", dict[str, str | float], default)


def read_corpora(settings: Settings, goal: Goal) -> list[CorpusReadOptions]:
    """Empty if the stored value is invalid."""
    with suppress(DragomanError):
        return list(
            map(CorpusReadOptions.from_json, settings.read(_get_corpora_setting(settings, goal)))
        )
    return []


def write_corpora(settings: Settings, goal: Goal, corpora: Sequence[CorpusReadOptions]) -> None:
    settings.write(_get_corpora_setting(settings, goal), [corpus.to_json() for corpus in corpora])


def read_budget(settings: Settings, recipe: str) -> Budget | None:
    stored = settings.read(_get_budget_setting(recipe))
    return Budget(stored.amount, stored.unit) if stored else None


def write_budget(settings: Settings, recipe: str, budget: Budget) -> None:
    settings.write(_get_budget_setting(recipe), _StoredBudget(budget.amount, budget.unit))


def write_sample_edits(
    settings: Settings, old_pairs: list[SentencePair], new_pairs: list[SentencePair]
) -> None:
    edits = settings.read(SAMPLE_EDITS)
    original_pairs = edits.original_pairs if edits.edited_pairs == old_pairs else old_pairs
    settings.write(SAMPLE_EDITS, SampleEdits(original_pairs, new_pairs))


def _get_corpora_setting(settings: Settings, goal: Goal) -> Setting[list[dict[str, Any]]]:
    corpus = settings.read(_VERSION_1_CORPUS)
    is_version_1_goal = (settings.read(_VERSION_1_RECIPE) == STUDY.recipe) == (goal is STUDY)
    default = [corpus] if corpus and is_version_1_goal else []
    return Setting(f"train/{goal.key}/corpora", list[dict[str, Any]], default)


def _get_budget_setting(recipe: str) -> Setting[_StoredBudget | None]:
    return Setting(f"train/{recipe}/budget", _StoredBudget, None)
