"""Compares models and their decoders on the same pairs."""

import time
from collections.abc import Callable, Mapping, Sequence
from copy import replace
from pathlib import Path

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.evaluation.metrics import group_references
from dragoman.core.evaluation.results import Evaluation, SystemOutput
from dragoman.core.evaluation.significance import score_systems
from dragoman.core.inference.engine import Precision
from dragoman.core.inference.translator import Translator
from dragoman.core.models.registry import read_model_entry
from dragoman.core.models.serialization import load_model
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS


def compare_models(
    model_paths: Sequence[Path],
    pairs: Sequence[SentencePair],
    languages: LanguagePair | None = None,
    decoders: Sequence[str] = (),
    baseline: str | None = None,
    per_row: bool = False,
    beam_size: int = 1,
    report_progress: Callable[[float], None] = lambda fraction: None,
    precision: Precision | None = None,
) -> Evaluation:
    """Loads the models, and calls `compare_translators` with their names."""
    names = [get_model_name(path) for path in model_paths]
    translators = {}
    for index, (name, path) in enumerate(zip(names, model_paths, strict=True)):
        model = load_model(path, languages)
        languages = languages if languages and all(languages) else model.metadata.languages
        unique_name = name if names.count(name) == 1 else f"{name} ({index + 1})"
        translators[unique_name] = Translator(model, precision)
    return compare_translators(
        translators, pairs, decoders, baseline, per_row, beam_size, report_progress
    )


def get_model_name(path: Path) -> str:
    return read_model_entry(path).name


def compare_translators(
    translators: Mapping[str, Translator],
    pairs: Sequence[SentencePair],
    decoders: Sequence[str] = (),
    baseline: str | None = None,
    per_row: bool = False,
    beam_size: int = 1,
    report_progress: Callable[[float], None] = lambda fraction: None,
) -> Evaluation:
    """Scores `decoders`: by default all of a single model's, or the best of each of several.

    `baseline` names a system or a decoder, and defaults to the first system. The targets of a
    repeated source are its references, unless `per_row` is set.
    """
    if not pairs:
        raise DragomanError("There are no pairs to score.")
    systems = _select_systems(translators, decoders, baseline)
    baseline = _select_baseline(systems, baseline)

    def normalize_text(text: str, producer: Translator | None = None) -> str:
        for translator in translators.values():
            text = text if translator is producer else translator.codec.normalize_reference(text)
        return text

    sources, targets = group_references(pairs, per_row)
    outputs: list[SystemOutput] = []
    for name, (translator, decoder) in systems.items():
        translator.get_network(decoder)  # Built outside the timed section.
        start_time = time.perf_counter()
        results = translator.translate(
            sources,
            decoder,
            beam_size,
            lambda fraction: report_progress((len(outputs) + fraction) / len(systems)),
            join_lines=False,
        )
        speed = len(sources) / (time.perf_counter() - start_time)
        network = translator.model.metadata.networks[DECODER_VARIANTS[decoder].network]
        texts = [normalize_text(result.text, translator) for result in results]
        truncated_count = sum(result.truncated for result in results)
        outputs.append(
            SystemOutput(name, decoder, texts, speed, network.parameter_count, truncated_count)
        )
    references = [[normalize_text(target) for target in row] for row in targets]
    language = systems[baseline][0].model.metadata.languages[1]
    evaluation = score_systems(outputs, baseline, sources, references, language)
    probes = {translator.codec.normalize_reference("Aa.") for translator in translators.values()}
    if len(probes) == 1:
        return evaluation
    note = "One model writes lower-case tokens, so all outputs and references are scored that way."
    return replace(evaluation, notes=[*evaluation.notes, note])


def _select_systems(
    translators: Mapping[str, Translator], decoders: Sequence[str], baseline: str | None
) -> dict[str, tuple[Translator, str]]:
    """Each system's translator and decoder, by name."""
    if len(translators) == 1:
        [translator] = translators.values()
        metadata = translator.model.metadata
        names = [*(decoders or metadata.decoders), *filter(None, [baseline])]
        return {name: (translator, metadata.resolve_decoder(name)) for name in names}
    systems = {}
    for name, translator in translators.items():
        metadata = translator.model.metadata
        selected = [decoder for decoder in decoders if decoder in metadata.decoders]
        for decoder in selected or [metadata.best_decoder]:
            systems[f"{name}: {decoder}" if len(selected) > 1 else name] = translator, decoder
    if missing := set(decoders) - {decoder for _, decoder in systems.values()}:
        raise DragomanError(f"None of the models has the {min(missing)} decoder.")
    return systems


def _select_baseline(systems: Mapping[str, tuple[Translator, str]], baseline: str | None) -> str:
    for name, (_, decoder) in systems.items():
        if baseline in (None, name, decoder):
            return name
    raise DragomanError(f"baseline must be one of {', '.join(systems)}, got {baseline!r}.")
