"""The options of the next run for one goal. Each goal and recipe stores its own."""

from collections.abc import Sequence
from contextlib import suppress
from copy import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_base_language, get_language_name
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.models.metadata import ModelMetadata
from dragoman.core.models.registry import get_new_model_path
from dragoman.core.training.corpus_merging import get_common_languages
from dragoman.core.training.option_validation import (
    get_applicable_keys,
    resolve_options,
    suggest_budget,
)
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.recipes import RECIPES
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import set_accessible_name
from dragoman.gui.train import preferences
from dragoman.gui.train.base_model_selector import BaseModelSelector
from dragoman.gui.train.budget_editor import BudgetEditor
from dragoman.gui.train.decoder_check_boxes import DecoderCheckBoxes
from dragoman.gui.train.goals import STUDY, Goal
from dragoman.gui.train.hyperparameter_form import HyperparameterForm
from dragoman.gui.train.page import FormLayout


class RunForm(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, goal: Goal) -> None:
        super().__init__()
        self._settings, self._goal = context.settings, goal
        self._corpora: Sequence[Corpus] = ()
        self.base_model = None if goal.recipe else BaseModelSelector(context)
        self.decoders = DecoderCheckBoxes()
        self.budget = BudgetEditor()
        self.seed = set_accessible_name(QSpinBox(maximum=preferences.MAX_SEED), "Seed")
        self.seed.setValue(self._settings.read(preferences.SEED))
        self.name = set_accessible_name(QLineEdit(), "Name of the run and its model")
        self.hyperparameters = HyperparameterForm(is_expanded=goal is STUDY)
        self._form = FormLayout(self)
        if self.base_model:
            self._form.add_field("Model", self.base_model)
            self.base_model.changed.connect(self._load_preferences)
        self._form.add_field("Decoders", self.decoders)
        self._form.add_field("Train for", self.budget)
        self._form.add_field("Name", self.name)
        self._form.add_field("Seed", self.seed)
        self._form.addRow(self.hyperparameters)
        self._load_preferences()
        self.decoders.edited.connect(self._on_decoders_edited)
        self.budget.budget_changed.connect(self._on_budget_changed)
        self.seed.valueChanged.connect(self._on_seed_changed)
        self.name.textChanged.connect(self.changed)
        self.hyperparameters.changed.connect(self._on_overrides_changed)

    @property
    def base_metadata(self) -> ModelMetadata | None:
        return self.base_model.metadata if self.base_model else None

    @property
    def recipe(self) -> str | None:
        """None while there is no model to adapt."""
        return self.base_metadata.recipe if self.base_metadata else self._goal.recipe

    def get_options(self) -> TrainingOptions:
        """Raises `DragomanError` if a field is invalid."""
        options = self._get_basic_options()
        if not options.decoders:
            raise DragomanError("Select at least one decoder.")
        overrides = self.hyperparameters.get_overrides()
        return replace(
            options,
            output_path=get_new_model_path(self.name.text().strip() or self.name.placeholderText()),
            size_preset=str(overrides.get("size", "")) or None,
            device=str(overrides.get("device", "")) or None,
            overrides={
                key: value for key, value in overrides.items() if not isinstance(value, str)
            },
        )

    def set_options(self, options: TrainingOptions) -> None:
        if self.base_model:
            self.base_model.set_languages(("", ""))  # Until the run's corpora have been read.
            self.base_model.prefer_model(options.base_model_path)
        self.set_decoders(options.decoders)
        if options.budget:
            self.budget.set_budget(options.budget)
            self._on_budget_changed()
        self.seed.setValue(options.seed)
        self.name.setText(options.output_path.stem)
        choices = {"size": options.size_preset, "device": options.device}
        self.hyperparameters.set_overrides(
            {**options.overrides, **{key: value for key, value in choices.items() if value}}
        )
        self._on_overrides_changed()

    def set_decoders(self, decoders: Sequence[str]) -> None:
        self.decoders.set_decoders(decoders)
        self._on_decoders_edited()

    def set_corpora(self, corpora: Sequence[Corpus]) -> None:
        self._corpora = corpora
        if self.base_model:
            self.base_model.set_languages(get_corpus_languages(corpora))
        self._update_suggestions()

    def _get_basic_options(self) -> TrainingOptions:
        """Without the output path and overrides."""
        entry = self.base_model.entry if self.base_model else None
        supported_decoders = self._get_supported_decoders()
        return TrainingOptions(
            Path(),
            self.recipe,
            self.decoders.get_decoders() if len(supported_decoders) > 1 else supported_decoders,
            self.budget.get_budget(),
            self.seed.value(),
            entry.path if entry else None,
        )

    def _get_supported_decoders(self) -> tuple[str, ...]:
        return RECIPES[self.recipe].supported_decoders if self.recipe else ()

    def _load_preferences(self) -> None:
        supported_decoders = self._get_supported_decoders()
        self._form.setRowVisible(self.decoders, len(supported_decoders) > 1)
        for widget in (self.budget, self.name, self.seed, self.hyperparameters):
            self._form.setRowVisible(widget, self.recipe is not None)
        if recipe := self.recipe:
            base = self.base_metadata
            defaults = resolve_options(TrainingOptions(Path(), recipe), base).decoders
            stored = () if base else self._settings.read(preferences.get_decoders_setting(recipe))
            self.decoders.set_supported_decoders(supported_decoders)
            self.decoders.set_decoders(
                [name for name in stored if name in supported_decoders] or defaults
            )
            setting = preferences.get_overrides_setting(self._settings, self._goal, recipe)
            self.hyperparameters.set_overrides(self._settings.read(setting))
            self._update_applicable_keys()
        self._update_suggestions()
        self.changed.emit()

    def _update_applicable_keys(self) -> None:
        keys = get_applicable_keys(self._get_basic_options(), self.base_metadata)
        self.hyperparameters.set_applicable_keys(keys)

    def _update_suggestions(self) -> None:
        """A name, and a budget unless the user has set one."""
        if recipe := self.recipe:
            budget = preferences.read_budget(self._settings, recipe)
            with QSignalBlocker(self.budget):
                self.budget.set_budget(budget or suggest_budget(recipe, self._corpora))
        languages = list(map(get_base_language, get_corpus_languages(self._corpora)))
        direction = "-".join(map(get_language_name, languages)) if all(languages) else "My"
        self.name.setPlaceholderText(f"{direction} {self._goal.recipe or 'adapted'}")

    def _on_decoders_edited(self) -> None:
        if recipe := self._goal.recipe:
            setting = preferences.get_decoders_setting(recipe)
            self._settings.write(setting, self.decoders.get_decoders())
        if self.recipe:
            self._update_applicable_keys()
        self.changed.emit()

    def _on_budget_changed(self) -> None:
        if self.recipe:
            preferences.write_budget(self._settings, self.recipe, self.budget.get_budget())
        self.changed.emit()

    def _on_seed_changed(self, seed: int) -> None:
        self._settings.write(preferences.SEED, seed)
        self.changed.emit()

    def _on_overrides_changed(self) -> None:
        if self.recipe:
            setting = preferences.get_overrides_setting(self._settings, self._goal, self.recipe)
            with suppress(DragomanError):  # The setup page reports it.
                self._settings.write(setting, self.hyperparameters.get_overrides())
        self.changed.emit()


def get_corpus_languages(corpora: Sequence[Corpus]) -> tuple[str, str]:
    """Empty if the corpora disagree, which `validate_run` reports."""
    with suppress(DragomanError):
        if corpora:
            return get_common_languages(corpora)
    return "", ""
