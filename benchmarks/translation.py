"""Translation: speed beside CTranslate2 in int8, the cost of int8 in BLEU, and whole commands."""

import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import sacrebleu
import safetensors.torch
import torch
from harness import (
    BENCHMARK_DIRECTORY,
    DRAGOMAN_EXECUTABLE,
    BenchmarkContext,
    report_figures,
    run_command,
    time_dragoman_command,
)

from dragoman import assets
from dragoman.core.common import hardware
from dragoman.core.inference.engine import DecodingEngine
from dragoman.core.inference.search import SearchInput
from dragoman.core.inference.translator import Translator
from dragoman.core.models.hub import resolve_model_path
from dragoman.core.models.model import Model
from dragoman.core.models.serialization import load_model
from dragoman.core.networks.factory import build_network
from dragoman.core.networks.layers import initialize_weights
from dragoman.core.networks.positions import get_sinusoids

T5_SMALL = "google-t5/t5-small"
NEWS, TATOEBA = "general/news-dev.tsv", "en-fr/test.tsv"
PHRASE_DIRECTORY = BENCHMARK_DIRECTORY.parent / "assets" / "phrases"
FORCED_LENGTH = 32
ROUND_COUNT = 2  # The systems alternate, and the shortest time of each counts.
OPUS_MT_CONFIG = {
    "model_type": "marian",
    "vocab_size": 60_000,
    "d_model": 512,
    "activation_function": "swish",
    "scale_embedding": True,
} | {
    f"{side}_{key}": value
    for side in ("encoder", "decoder")
    for key, value in {"layers": 6, "attention_heads": 8, "ffn_dim": 2_048}.items()
}


def compare_t5_small(
    context: BenchmarkContext, sentence_count: int, beam_size: int = 1, one_at_a_time: bool = False
) -> None:
    path = resolve_model_path(T5_SMALL)
    model, texts = load_model(path, ("en", "fr")), _sample_sources(context, NEWS, sentence_count)
    job = {"family": "t5", "path": str(path)}
    _compare_model(context, "t5-small", model, texts, job, beam_size, one_at_a_time)


def compare_bundled_model(
    context: BenchmarkContext, sentence_count: int, one_at_a_time: bool = False
) -> None:
    model, path = load_model(), context.temporary_directory / "weights.safetensors"
    network = model.build_network("transformer")
    weights = {name: weight.float() for name, weight in model.weights["transformer"].items()}
    sinusoids = get_sinusoids(network.config, 512, network.device)
    safetensors.torch.save_file(weights | {"sinusoids": sinusoids}, path)
    config = model.metadata.networks["transformer"].config
    job = {"family": "dragoman", "path": str(path), "config": config}
    texts = _sample_sources(context, TATOEBA, sentence_count)
    _compare_model(context, "Bundled model", model, texts, job, 1, one_at_a_time)


def compare_opus_mt_shape(context: BenchmarkContext, sentence_count: int = 500) -> None:
    """Random weights, and random sources of the news sentences' lengths at 1.3 tokens a word."""
    network = build_network("pretrained", OPUS_MT_CONFIG).eval().requires_grad_(False)
    initialize_weights(network, seed=0)
    boundary_tokens = SimpleNamespace(bos_id=1, eos_id=2)
    network.output_layer.bias[0, boundary_tokens.eos_id] = -1e4  # Only the length limit ends one.
    metadata = SimpleNamespace(resolve_decoder=lambda decoder: "pretrained")
    engine = DecodingEngine(
        SimpleNamespace(metadata=metadata, codec=boundary_tokens, build_network=lambda _: network)
    )
    generator = torch.Generator().manual_seed(0)
    lengths = [len(text.split()) for text in _sample_sources(context, NEWS, sentence_count)]
    source_ids = [
        torch.randint(3, 60_000, (round(1.3 * length) + 1,), generator=generator).tolist()
        for length in lengths
    ]
    sources = [SearchInput(ids, FORCED_LENGTH - 1) for ids in source_ids]
    engine.search(sources[:1], None)
    job = {"family": "marian", "config": OPUS_MT_CONFIG, "forced_length": FORCED_LENGTH}
    rounds = []
    for _ in range(ROUND_COUNT):
        seconds, results = _time_call(engine.search, sources, None)
        assert {len(best.ids) for [best] in results} == {FORCED_LENGTH}
        rounds.append((seconds, _run_ctranslate2(context, job, source_ids)["seconds"]))
    seconds, peer_seconds = map(min, zip(*rounds, strict=True))
    report_figures(
        "OPUS-MT's shape, sentences a second",
        engine=len(sources) / seconds,
        ctranslate2=len(sources) / peer_seconds,
        ratio=peer_seconds / seconds,
    )


def compare_precisions(context: BenchmarkContext) -> None:
    for name, model, pairs in [
        ("Bundled model", load_model(), context.read_corpus("en-fr/dev.tsv").pairs),
        (
            "t5-small",
            load_model(resolve_model_path(T5_SMALL), ("en", "fr")),
            context.read_corpus(NEWS).pairs[::3],
        ),
    ]:
        sources, references = map(list, zip(*pairs, strict=True))
        for precision in ("float32", "int8"):
            translator = Translator(model, precision)
            build_seconds, _ = _time_call(translator.engine.get_network, None)
            seconds, results = _time_call(translator.translate, sources)
            report_figures(
                f"{name}, {precision}",
                bleu=sacrebleu.corpus_bleu([result.text for result in results], [references]).score,
                lines_a_second=len(sources) / seconds,
                build_seconds=build_seconds,
            )


def evaluate_bundled_models(context: BenchmarkContext) -> None:
    """Omits the test rows that share a side with a model-written training phrase."""

    def normalize_words(text: str) -> str:
        return re.sub(r"\W", "", re.sub(r"\d+", "0", text.casefold()))

    phrases = run_command(sys.executable, PHRASE_DIRECTORY / "expand.py", "--copies", 12)
    trained = set(map(normalize_words, re.split(r"[\t\n]", phrases)))
    pairs = context.read_corpus(TATOEBA).pairs
    pairs = [pair for pair in pairs if trained.isdisjoint(map(normalize_words, pair))]
    path = context.temporary_directory / "test.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    english_french, french_english = assets.BUNDLED_MODELS
    for arguments in (
        ("--model", english_french, "--baseline", "original"),
        ("--model", french_english, "--swap"),
    ):
        print(run_command(DRAGOMAN_EXECUTABLE, "evaluate", path, "--per-row", *arguments))


def evaluate_held_out_phrases(context: BenchmarkContext) -> None:
    """Also prints the French, since only a reader can judge whether it is correct."""
    path = PHRASE_DIRECTORY / "validation" / "test.tsv"
    english_french, french_english = assets.BUNDLED_MODELS
    for arguments in (
        ("--model", english_french, "--decoder", "transformer"),
        ("--model", french_english, "--swap"),
    ):
        print(run_command(DRAGOMAN_EXECUTABLE, "evaluate", path, *arguments))
    texts = [row.partition("\t")[0] for row in path.read_text("utf-8").splitlines()]
    texts.append(path.with_name("emails.txt").read_text("utf-8"))
    for text, result in zip(texts, Translator(load_model()).translate(texts), strict=True):
        print(text, result.text, sep="\t")


def evaluate_general_text(context: BenchmarkContext) -> None:
    path = context.data_directory / "general" / "flores.tsv"
    for model in (assets.BUNDLED_MODEL, T5_SMALL, "google-t5/t5-base"):
        arguments = (
            "--model",
            model,
            "--decoder",
            "pretrained" if isinstance(model, str) else "transformer",
        )
        print(model, run_command(DRAGOMAN_EXECUTABLE, "evaluate", path, "--per-row", *arguments))


def time_commands(context: BenchmarkContext) -> None:
    sources = list(dict(context.read_corpus("files/spa-eng.zip").pairs))
    paragraphs = [" ".join(sources[-start - 50 : -start]) for start in range(1, 5_000, 50)]
    input_path = context.temporary_directory / "lines.txt"
    for name, lines, *options in [
        ("one line", sources[-1:]),
        ("100 paragraphs of 50 long sentences", paragraphs),
        ("100,000 lines", sources[:100_000]),
        ("1,000 lines, beam 4", sources[::100][:1_000], "--beam", 4),
        ("one line, t5-small", sources[-1:], "--model", T5_SMALL),
        ("1,000 lines, t5-small", sources[::100][:1_000], "--model", T5_SMALL),
    ]:
        input_path.write_text("\n".join(lines), "utf-8")
        seconds = time_dragoman_command("translate", input_path, *options)
        report_figures(f"translate, {name}", seconds=seconds)
    corpus_path = context.data_directory / "files" / "spa-eng.zip"
    model_path = context.temporary_directory / "model"
    for name, *arguments in [
        ("pairs, Spanish corpus", "pairs", corpus_path),
        ("evaluate, five decoders, 1,000 pairs", "evaluate", context.get_split_path("dev")),
        ("train --minutes 0.5", "train", corpus_path, "--minutes", 0.5, "--out", model_path),
    ]:
        report_figures(name, seconds=time_dragoman_command(*arguments))


def _compare_model(
    context: BenchmarkContext,
    name: str,
    model: Model,
    texts: list[str],
    job: dict[str, Any],
    beam_size: int,
    one_at_a_time: bool,
) -> None:
    """CTranslate2 and the engine get the same token ids. `whole` is the time from text to text."""
    translator = Translator(model)
    engine = translator.engine
    with patch.object(engine, "search", wraps=engine.search) as search:
        translator.translate(texts, None, beam_size)
    sources = search.call_args_list[0].args[0]  # Later calls are retries.
    segments = [segment for text in texts for segment in translator.split(text)]
    sentences = {segment.sentence for segment in segments if segment.sentence.text}
    prefix_ids = engine.get_network(None).config.source_prefix_ids
    source_ids = [[*prefix_ids, *source.ids] for source in sources]
    job |= {"beam_size": beam_size, "one_at_a_time": one_at_a_time}

    def translate_texts() -> object:
        if one_at_a_time:  # As the window does, with each token's alternatives and attention.
            return [list(translator.stream_translation(sentence)) for sentence in sentences]
        return translator.translate(texts, None, beam_size)

    def count_decoded_tokens() -> int:
        if one_at_a_time:
            return sum(1 for source in sources for _ in engine.stream(source, None))
        return sum(len(best.ids) for best, *_ in engine.search(sources, None, beam_size))

    rounds = []
    for _ in range(ROUND_COUNT):
        whole_seconds, _ = _time_call(translate_texts)
        engine_seconds, token_count = _time_call(count_decoded_tokens)
        peer = _run_ctranslate2(context, job, source_ids)
        rounds.append((whole_seconds, engine_seconds, peer["seconds"]))
    whole_seconds, engine_seconds, peer_seconds = map(min, zip(*rounds, strict=True))
    durations = {"whole": whole_seconds, "engine": engine_seconds, "ctranslate2": peer_seconds}
    report_figures(
        f"{name}, beam {beam_size}, {'ms a sentence' if one_at_a_time else 'sentences a second'}",
        **{
            system: 1000 * duration / len(sources) if one_at_a_time else len(sources) / duration
            for system, duration in durations.items()
        },
        whole_ratio=peer_seconds / whole_seconds,
        engine_ratio=peer_seconds / engine_seconds,
        output_token_ratio=token_count / sum(len(ids) + 1 for ids in peer["output_ids"]),
    )


def _run_ctranslate2(
    context: BenchmarkContext, job: dict[str, Any], source_ids: Sequence[Sequence[int]]
) -> dict[str, Any]:
    defaults = {"beam_size": 1, "forced_length": None, "one_at_a_time": False}
    inputs = {"source_ids": source_ids, "thread_count": hardware.get_max_thread_count()}
    path = context.temporary_directory / "job.json"
    path.write_text(json.dumps(defaults | job | inputs), "utf-8")
    return context.run_peer("ctranslate2_peer", path)


def _sample_sources(context: BenchmarkContext, relative_path: str, count: int) -> list[str]:
    """Distinct sentences, so that nothing is gained by detecting repeats."""
    sources = list(dict(context.read_corpus(relative_path).pairs))
    return sources[:: max(len(sources) // count, 1)][:count]


def _time_call(function: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    hardware.set_thread_count(hardware.get_max_thread_count())
    start_time = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start_time, result


SECTIONS = {
    "t5-file": partial(compare_t5_small, sentence_count=500),
    "t5-sentence": partial(compare_t5_small, sentence_count=40, one_at_a_time=True),
    "t5-beam": partial(compare_t5_small, sentence_count=200, beam_size=4),
    "opus-mt-file": compare_opus_mt_shape,
    "bundled-file": partial(compare_bundled_model, sentence_count=6_000),
    "bundled-sentence": partial(compare_bundled_model, sentence_count=200, one_at_a_time=True),
    "precision": compare_precisions,
    "bundled-scores": evaluate_bundled_models,
    "phrases": evaluate_held_out_phrases,
    "flores": evaluate_general_text,
    "commands": time_commands,
}
