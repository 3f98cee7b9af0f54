"""The rows that every format's reader yields, and their conversion to clean pairs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.corpus import limits
from dragoman.core.corpus.corpus import AvailableReadOptions

type SkipReason = str
type Row = tuple[int, SentencePair | SkipReason]  # With its line number.
type ProgressCallback = Callable[[int], None]  # Receives the count of rows read.

_PROGRESS_INTERVAL = 4096
# Tabs, line breaks and control characters, with the spaces around them.
_CONTROL_RUN = re.compile(
    r"(?<! ) *[\x00-\x1f\x7f\x85\u2028\u2029][\x00-\x20\x7f\x85\u2028\u2029]*"
)
_SPECIAL_CHARACTER = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\ufeff\ud800-\udfff]")
_BOM_OR_SURROGATE = re.compile(r"[\ufeff\ud800-\udfff]")
_ESCAPED_BYTE = re.compile(r"[\udc80-\udcff]")  # From the surrogateescape error handler.


@dataclass(frozen=True)
class ParsedFile:
    """A file's rows, read lazily, with their sides in the file's own order."""

    rows: Iterable[Row]
    languages: LanguagePair = ("", "")
    columns: tuple[int, int] | None = None
    member_name: str | None = None
    available_options: AvailableReadOptions = field(default_factory=AvailableReadOptions)
    encoding: str | None = None


def clean_sentence(text: str) -> str:
    """`text` trimmed and on one line, and otherwise unchanged."""
    if not text.isprintable() and _SPECIAL_CHARACTER.search(text):
        text = _CONTROL_RUN.sub(" ", _BOM_OR_SURROGATE.sub("", text))
    return text.strip()


def track_progress[Item](rows: Iterable[Item], report_progress: ProgressCallback) -> Iterator[Item]:
    for row_count, row in enumerate(rows, 1):
        if row_count % _PROGRESS_INTERVAL == 0:
            report_progress(row_count)
        yield row


def collect_pairs(
    rows: Iterable[Row], swap_direction: bool
) -> tuple[list[SentencePair], dict[SkipReason, list[int]]]:
    """The pairs, and the line numbers of the other rows by reason."""
    pairs: list[SentencePair] = []
    skipped: defaultdict[SkipReason, list[int]] = defaultdict(list)
    max_length = limits.MAX_SENTENCE_CHARACTERS
    for line_number, content in rows:
        if isinstance(content, str):
            skipped[content].append(line_number)
            continue
        source, target = content
        if not (source.isprintable() and target.isprintable()):
            if _ESCAPED_BYTE.search(source + target):
                skipped["not in the given encoding"].append(line_number)
                continue
            source, target = clean_sentence(source), clean_sentence(target)
        source, target = source.strip(), target.strip()
        if not (source and target):
            skipped["one side is empty" if source or target else "empty"].append(line_number)
        elif len(source) > max_length or len(target) > max_length:
            skipped[f"longer than {max_length:,} characters"].append(line_number)
        else:
            pairs.append((target, source) if swap_direction else (source, target))
    return pairs, dict(skipped)
