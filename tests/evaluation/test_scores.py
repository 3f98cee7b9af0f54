"""Metrics, significance tests and comparisons of models."""

import re
import subprocess
import sys

import pytest
from run_driver import CORPUS
from stored_fixtures import STANDARD_MODEL, TEXTBOOK_MODEL

from dragoman.core.common.errors import DragomanError
from dragoman.core.evaluation.comparison import compare_models
from dragoman.core.evaluation.metrics import compute_d2l_bleu, create_metrics
from dragoman.core.evaluation.results import SystemOutput
from dragoman.core.evaluation.significance import score_systems
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model


@pytest.mark.parametrize(
    ("output", "reference", "score"),
    [
        ("va au !", "va !", 0.0),
        ("j'ai perdu perdu .", "j'ai perdu .", 0.783),
        ("il est essaye il partie paresseux .", "il est calme .", 0.418),
        ("il est riche .", "il est calme .", 0.658),
        ("il est .", "il est calme .", 0.603),
        ("Il est calme.", "il est calme .", 1.0),
        ("", "va !", 0.0),
        ("va", "va !", 0.0),
        ("va", "va", 1.0),
        ("va !", "", 0.0),
    ],
)
def test_d2l_bleu(output, reference, score):
    assert compute_d2l_bleu(output, reference) == pytest.approx(score, abs=5e-4)


@pytest.mark.parametrize(
    ("language", "reference", "tokenizer"),
    [
        ("fr", "Va !", "13a"),
        ("zh-CN", "你好。", "zh"),
        ("", "你好。", "zh"),
        ("ja", "こんにちは", "char"),
    ],
)
def test_bleu_is_tokenized_for_the_target_language(language, reference, tokenizer):
    bleu, _ = create_metrics([[reference]], language)
    assert f"tok:{tokenizer}" in str(bleu.get_signature())


def test_scores_intervals_and_p_values_match_sacrebleu(textbook_path, tmp_path):
    pairs = CORPUS.pairs[500:700]
    evaluation = compare_models([textbook_path], pairs, decoders=["v1", "v2"], per_row=True)
    files = {"reference": [reference for [reference] in evaluation.references]}
    files |= {name: result.outputs for name, result in evaluation.results.items()}
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    command = "-m sacrebleu reference -i v1 v2 -m bleu chrf --paired-bs --force -f text -w 3"
    output = subprocess.check_output(
        [sys.executable, *command.split()], cwd=tmp_path, encoding="utf-8"
    )
    expected = re.findall(r"([\d.]+) \([\d.]+ ± ([\d.]+)\)", output)
    metrics = [*(result.bleu, result.chrf) for result in evaluation.results.values()]
    assert [*(each.score, each.confidence_half_width) for each in metrics] == pytest.approx(
        [*map(float, pair) for pair in expected], abs=2e-3
    )
    p_values = list(map(float, re.findall(r"p = ([\d.]+)", output)))
    assert [each.p_value for each in metrics[2:]] == pytest.approx(p_values, abs=2e-3)


def test_repeated_source_has_several_references_and_no_row_is_lost(textbook_path):
    source = "I am at home now, you know."
    [result] = Translator(load_model(textbook_path)).translate([source], "v2")
    pairs = [("Go.", "Va !"), (source, "Non."), (source, result.text)]
    grouped, by_row = (
        compare_models([textbook_path], pairs, decoders=["v2"], per_row=per_row)
        for per_row in (False, True)
    )
    assert [len(references) for references in grouped.references] == [1, 2]
    assert grouped.results["v2"].sentence_chrf[1] == 100
    assert len(by_row.sources) == 3
    assert by_row.results["v2"].chrf.score < grouped.results["v2"].chrf.score


def test_original_repeats_words_on_the_starter_corpus(textbook_path):
    evaluation = compare_models([textbook_path], CORPUS.pairs[:601], decoders=["original", "v2"])
    original, v2 = evaluation.results.values()
    assert v2.bleu.score > original.bleu.score + 5
    assert v2.bleu.p_value < 0.01

    def count_repetitions(result):
        return sum(len(set(words)) < len(words) for words in map(str.split, result.outputs))

    assert count_repetitions(original) > 1.3 * count_repetitions(v2)


def score_outputs(pairs, baseline, candidate):
    systems = [SystemOutput("a", "v2", baseline), SystemOutput("b", "v2", candidate)]
    return score_systems(systems, "a", [s for s, _ in pairs], [[t] for _, t in pairs], "fr")


@pytest.mark.parametrize(
    ("pair_count", "baseline_errors", "candidate_errors", "headline"),
    [
        (60, range(20), (), "Better"),
        (60, (), range(20), "Worse"),
        (12, range(12), (), "Too few pairs to tell"),
        (60, range(5), range(5, 10), "Too few pairs to tell"),
        (60, range(5), range(5), "No difference"),
    ],
)
def test_verdict(pair_count, baseline_errors, candidate_errors, headline):
    pairs = CORPUS.pairs[-pair_count:]
    outputs = [
        ["?" if index in errors else target for index, (_, target) in enumerate(pairs)]
        for errors in (baseline_errors, candidate_errors)
    ]
    [comparison] = score_outputs(pairs, *outputs).get_comparisons()
    assert comparison.headline == headline
    changed_indices = set(baseline_errors) ^ set(candidate_errors)
    assert {row.source for row in comparison.differences} == {pairs[i][0] for i in changed_indices}
    changes = [abs(row.chrf[0] - row.chrf[1]) for row in comparison.differences]
    assert changes == sorted(changes, reverse=True)
    assert (comparison.p_value == 1) == (not changed_indices)


@pytest.mark.parametrize(("target", "is_explained"), [("Va !", True), ("Il est calme.", False)])
def test_zero_bleu_of_perfect_short_outputs_is_explained(target, is_explained):
    evaluation = score_outputs([("Source.", target)], [target], [target])
    assert evaluation.results["b"].bleu.score == pytest.approx(0 if is_explained else 100)
    assert any("four tokens" in note for note in evaluation.notes) == is_explained


def test_models_with_different_tokenizations_share_their_references():
    paths, pairs = [STANDARD_MODEL, TEXTBOOK_MODEL, TEXTBOOK_MODEL], [("I lost.", "J'ai perdu.")]
    evaluation = compare_models(paths, pairs)
    assert evaluation.baseline == "version-1-standard"
    assert list(evaluation.results)[1:] == ["version-1-textbook (2)", "version-1-textbook (3)"]
    assert evaluation.references == [["j'ai perdu ."]]
    assert all(each.outputs[0] == each.outputs[0].lower() for each in evaluation.results.values())
    assert any("lower-case" in note for note in evaluation.notes)
    with pytest.raises(DragomanError, match="None of the models has the pretrained decoder"):
        compare_models(paths, pairs, decoders=["pretrained"])
