"""Tag projection, on model-labelled sentences."""

import re
from pathlib import Path

from harness import BENCHMARK_DIRECTORY, BenchmarkContext, report_figures

from dragoman import assets
from dragoman.core.inference.alignment import compute_alignment
from dragoman.core.inference.translator import Translator
from dragoman.core.models.hub import resolve_model_path
from dragoman.core.models.serialization import load_model
from dragoman.core.text.segments import Sentence

TAGGED_SENTENCES_PATH = BENCHMARK_DIRECTORY / "data" / "tagged_sentences.tsv"
TO_TAGS = str.maketrans({"[": "<b>", "]": "</b>", "{": "<i>", "}": "</i>"})
# Whether one of these is inside a span is a matter of taste, as in "du [pain]" or "[du pain]".
LEADING_ARTICLES = re.compile(r"^(?:(?:le|la|les|un|une|des|du|de|à|au|aux|en) |[dl]')+", re.I)


def project_onto_reference(translator: Translator, source: str, reference: str) -> str:
    """Puts the tags of `source` into `reference`, which is force-decoded."""
    codec = translator.codec
    encoded = codec.encode(Sentence(source))
    if codec.profile.folds_case and codec.profile.orthography:
        reference = codec.profile.orthography.remove_opening_capital(reference.removesuffix("."))
    ids = [*codec.tokenizer.encode_target(reference), codec.eos_id]
    attention = translator.engine.compute_attention([encoded.ids], [ids], None)
    alignment = compute_alignment(attention[0]) if attention else None
    return "".join(codec.restore_markup(encoded, codec.decode_tokens(encoded, ids), alignment))


def compare_spans(translator: Translator, path: Path) -> list[tuple[str, str]]:
    """The labelled and the projected words of each span."""
    spans = []
    for line in path.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            source, labelled = line.translate(TO_TAGS).split("\t")
            projected = project_onto_reference(translator, source, re.sub("</?.>", "", labelled))
            for tag in re.findall("<(.)>", labelled):
                pattern = re.compile(f"<{tag}>(.*)</{tag}>")
                expected, actual = (pattern.findall(text)[0] for text in (labelled, projected))
                spans.append((expected.lower(), actual.lower()))
    return spans


def measure_tag_projection(context: BenchmarkContext) -> None:
    paths = {"bundled": assets.BUNDLED_MODEL, "t5-small": resolve_model_path("google-t5/t5-small")}
    for name, path in paths.items():
        spans = compare_spans(Translator(load_model(path)), TAGGED_SENTENCES_PATH)
        stripped = [[LEADING_ARTICLES.sub("", words) for words in pair] for pair in spans]
        report_figures(
            f"Tag projection, {name}",
            spans=len(spans),
            percent_exact=100 * sum(a == b for a, b in spans) / len(spans),
            percent_apart_from_articles=100 * sum(a == b for a, b in stripped) / len(spans),
        )


SECTIONS = {"tags": measure_tag_projection}
