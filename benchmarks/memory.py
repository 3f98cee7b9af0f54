"""Translation memory lookups, glossary terms, and the detection of a swapped direction."""

import random
import re
import statistics
import time
from collections import Counter
from copy import replace
from itertools import islice, product

from harness import BenchmarkContext, report_figures
from sacrebleu import corpus_chrf

from dragoman import assets
from dragoman.core.inference.language_detection import should_swap_languages
from dragoman.core.inference.pipeline import Pipeline
from dragoman.core.inference.resources.glossary import Glossary, GlossaryEntry
from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.inference.resources.memory import TranslationMemory
from dragoman.core.inference.resources.memory_store import MemoryStore
from dragoman.core.inference.translator import Translator
from dragoman.core.models.hub import resolve_model_path
from dragoman.core.models.serialization import load_model

LANGUAGES = "en", "fr"
PAIR_COUNT = 500_000
QUERY_COUNT = 300
GLOSSARY_SENTENCE_COUNT = 200
WORD = re.compile(r"[^\W\d_]+")
LONG_LOWERCASE_WORD = re.compile(r"(?<![\w-])[a-zà-ÿœ]{5,}(?![\w-])")


def measure_memory(context: BenchmarkContext, pair_count: int = PAIR_COUNT) -> None:
    """The memory holds real sentences, padded to `pair_count` by concatenating random ones."""
    rng = random.Random(0)
    corpus = context.read_corpus("en-fr/train.tsv")
    news_pairs = context.read_corpus("general/news-dev.tsv").pairs
    pairs = [*corpus.pairs, *news_pairs[QUERY_COUNT:]]
    while len(pairs) < pair_count:
        parts = rng.sample(corpus.pairs, rng.randint(2, 4))
        pairs.append(tuple(" ".join(side) for side in zip(*parts, strict=True)))
    rng.shuffle(pairs)
    del pairs[pair_count:]

    store = MemoryStore(open_user_database())
    start_time = time.perf_counter()
    memory_id = store.attach_corpus(replace(corpus, pairs=pairs, languages=LANGUAGES))
    report_figures(
        f"Attaching {len(pairs):,} pairs",
        seconds=time.perf_counter() - start_time,
        megabytes=store.database.path.stat().st_size / 1e6,
    )

    memory = TranslationMemory(open_user_database(), LANGUAGES)
    memory.find_close_matches("Loads the matching library.")
    stored = list(islice((source for source, _ in pairs if source.count(" ") > 3), QUERY_COUNT))
    edited = [replace_random_word(source, rng) for source in stored]
    unseen = [source for source, _ in news_pairs[:QUERY_COUNT]]
    for name, queries in [("stored", stored), ("edited", edited), ("unseen", unseen)]:
        durations, found_count = [], 0
        for query in queries:
            start_time = time.perf_counter()
            exact_match = memory.find_exact_match(query)
            memory.has_longer_source(query)
            close_matches = memory.find_close_matches(query)
            durations.append(1000 * (time.perf_counter() - start_time))
            found_count += bool(exact_match if name == "stored" else close_matches)
        report_figures(
            f"Exact and fuzzy lookup, {name} sentences",
            median_ms=statistics.median(durations),
            p99_ms=statistics.quantiles(durations, n=100)[-1],
            max_ms=max(durations),
            percent_matched=100 * found_count / len(queries),
        )
    start_time = time.perf_counter()
    store.search_pairs(memory_id, "no such phrase")
    report_figures("Search with no result", seconds=time.perf_counter() - start_time)


def replace_random_word(text: str, rng: random.Random) -> str:
    word = rng.choice(list(WORD.finditer(text)))
    return f"{text[: word.start()]}thing{text[word.end() :]}"


def measure_glossary(context: BenchmarkContext) -> None:
    """Each sentence has one term: the source and reference words that co-occur most reliably."""
    pairs = context.read_corpus("general/news-dev.tsv").pairs
    cases = list(islice(iterate_term_cases(pairs), GLOSSARY_SENTENCE_COUNT))
    references = [[reference for _, reference, _ in cases]]
    t5_path = resolve_model_path("google-t5/t5-small", lambda done, total: None)
    for name, path in [("bundled", assets.BUNDLED_MODEL), ("t5-small", t5_path)]:
        translators = [Translator(load_model(path, LANGUAGES))]
        baseline = [r.text for r in Pipeline(translators).translate([case[0] for case in cases])]
        outputs = [
            Pipeline(translators, glossary=Glossary([entry])).translate([source])[0].text
            for source, _, entry in cases
        ]
        counts = {
            label: [
                find_words(text).count(entry.target)
                for text, (_, _, entry) in zip(texts, cases, strict=True)
            ]
            for label, texts in [("without", baseline), ("with", outputs)]
        }
        report_figures(
            f"Glossary, {name}, {len(cases)} sentences",
            chrf_without=corpus_chrf(baseline, references).score,
            chrf_with=corpus_chrf(outputs, references).score,
            terms_present_without=sum(map(bool, counts["without"])),
            terms_present_with=sum(map(bool, counts["with"])),
            terms_exactly_once=counts["with"].count(1),
        )

    words = sorted({word for source, _ in pairs for word in find_words(source)})
    rng = random.Random(0)
    entries = [GlossaryEntry(" ".join(rng.sample(words, n % 3 + 1)), "x") for n in range(50_000)]
    start_time = time.perf_counter()
    glossary = Glossary(entries)
    match_start_time = time.perf_counter()
    for source, _ in pairs:
        glossary.find_terms(source)
    report_figures(
        "Glossary of 50,000 terms",
        indexing_seconds=match_start_time - start_time,
        ms_per_sentence=1000 * (time.perf_counter() - match_start_time) / len(pairs),
    )


def iterate_term_cases(pairs):
    """Yields a source, its reference and an entry chosen by Dice coefficient, skipping names."""
    word_sets = [[{*LONG_LOWERCASE_WORD.findall(text)} for text in pair] for pair in pairs]
    source_counts = Counter(word for sources, _ in word_sets for word in sources)
    target_counts = Counter(word for _, targets in word_sets for word in targets)
    joint_counts = Counter(pair for sides in word_sets for pair in product(*sides))
    for (source, reference), sides in zip(pairs, word_sets, strict=True):
        candidates = [
            (2 * joint_counts[s, t] / (source_counts[s] + target_counts[t]), s, t)
            for s, t in product(*sides)
            if joint_counts[s, t] >= 3 and s != t and find_words(source).count(s) == 1
        ]
        if candidates and (best := max(candidates))[0] >= 0.5:
            yield source, reference, GlossaryEntry(*best[1:])


def find_words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def measure_swap_offer(context: BenchmarkContext) -> None:
    for path in ("en-fr/test.tsv", "general/flores.tsv"):
        sides = [set(side) for side in zip(*context.read_corpus(path).pairs, strict=True)]
        cases = list(zip(sides, [LANGUAGES, LANGUAGES[::-1]], strict=True))
        report_figures(
            f"Swap offer on {path}, per 1,000 sentences",
            false_offers=1000
            * statistics.mean(
                should_swap_languages(text, languages) for side, languages in cases for text in side
            ),
            correct_offers=1000
            * statistics.mean(
                should_swap_languages(text, languages[::-1])
                for side, languages in cases
                for text in side
            ),
        )


SECTIONS = {
    "memory": measure_memory,
    "glossary": measure_glossary,
    "swap-offer": measure_swap_offer,
}
