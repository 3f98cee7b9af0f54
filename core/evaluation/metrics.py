"""sacrebleu's BLEU and chrF, and the book's sentence BLEU."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import cast

import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import SentencePair
from dragoman.core.text.unicode import UNSPACED
from dragoman.core.tokenizers.word import split_words

type References = Sequence[Sequence[str]]  # The correct translations of each source.

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_UNSPACED_EXCEPT_HAN = regex.compile(rf"[[{UNSPACED}]--\p{{Han}}]", regex.V1)


def group_references(
    pairs: Sequence[SentencePair], per_row: bool = False
) -> tuple[list[str], list[list[str]]]:
    """The distinct sources and the targets of each. With `per_row`, no rows are merged."""
    if per_row:
        return [source for source, _ in pairs], [[target] for _, target in pairs]
    references: dict[str, list[str]] = {}
    for source, target in pairs:
        references.setdefault(source, []).append(target)
    return list(references), list(references.values())


def compute_d2l_bleu(output: str, reference: str, k: int = 2) -> float:
    """Section 9.7.4: the brevity penalty times each n-gram precision to the power 1/2^n.

    An output without n-grams of some order scores 0, unless the reference has none either.
    """
    output_tokens, reference_tokens = (
        split_words(_UNSPACED.sub(r" \g<0> ", text)) for text in (output, reference)
    )
    if not output_tokens:
        return 0.0
    score = math.exp(min(0, 1 - len(reference_tokens) / len(output_tokens)))
    for n in range(1, min(k, max(len(output_tokens), len(reference_tokens))) + 1):
        ngrams = _count_ngrams(output_tokens, n)
        match_count = (ngrams & _count_ngrams(reference_tokens, n)).total()
        score *= (match_count / max(ngrams.total(), 1)) ** (0.5**n)
    return score


def compute_mean_d2l_bleu(outputs: Sequence[str], references: References) -> float:
    """Scores each output against its closest reference."""
    return fmean(
        max(compute_d2l_bleu(output, reference) for reference in row)
        for output, row in zip(outputs, references, strict=True)
    )


def compute_sentence_chrf(output: str, references: Sequence[str]) -> float:
    return float(CHRF().sentence_score(output, references).score)


def create_metrics(references: References, language: str) -> tuple[BLEU, CHRF]:
    """sacrebleu's defaults, with the BLEU tokenizer that the target language needs."""
    streams = create_reference_streams(references)
    tokenize = _select_bleu_tokenizer(language, " ".join(first for first, *_ in references[:200]))
    # `force` suppresses a warning about the textbook recipe's tokenized periods.
    return BLEU(tokenize=tokenize, force=True, references=streams), CHRF(references=streams)


def create_reference_streams(references: References) -> list[list[str]]:
    """Padded with None, because sacrebleu silently stops at the end of its shortest stream."""
    stream_count = max(map(len, references))
    streams = [
        [row[index] if index < len(row) else None for row in references]
        for index in range(stream_count)
    ]
    return cast(list[list[str]], streams)


def _select_bleu_tokenizer(language: str, sample: str) -> str:
    code = get_language_code(language)
    if code in ("ja", "ko") or len(_UNSPACED_EXCEPT_HAN.findall(sample)) > len(sample) / 5:
        return "char"
    return "zh" if code == "zh" or len(_UNSPACED.findall(sample)) > len(sample) / 3 else "13a"


def _count_ngrams(tokens: list[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(tokens[start : start + n]) for start in range(len(tokens) - n + 1))
