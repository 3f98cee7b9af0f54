"""Separates the text to translate from the structure of its lines, which is copied by rule."""

import re
from collections.abc import Iterator
from functools import cached_property

import regex

from dragoman.core.common.types import Span
from dragoman.core.text.function_words import ARTICLES_AND_POSSESSIVES, SENTENCE_OPENERS
from dragoman.core.text.line_labels import match_label
from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.sentence_boundaries import is_inside_span
from dragoman.core.text.verbatim_blocks import find_verbatim_blocks

# Start offset, end offset, and the e-mail quote depth of the line. The depth is None for a passage
# that cannot be part of a hard-wrapped sentence: a heading, a table cell or a label.
type Passage = tuple[int, int, int | None]

_LINE_SEPARATORS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
# The first alternative is a fast path for lines of words and single punctuation marks.
_LINE = re.compile(
    rf"(?P<plain>(?=[^\W\d_]++[ ,'’])(?:[^\W_]++[,.!?'’-]?+ ?+)++(?<! )(?![^{_LINE_SEPARATORS}]))"
    rf"|[^{_LINE_SEPARATORS}]+"
)

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_TIME_RANGE = rf"{_TIME}\s*-->\s*{_TIME}(?:\s+(?:[a-z]+|[XY][12]):\S+)*"
_DATE_TIME = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[\sT])?{_TIME}(?:\s?[AaPp][Mm]\b)?+"
_VERBATIM_LINE = regex.compile(
    rf"""\d+(?=[^\S\r\n]*\r?\n{_TIME}\s*-->)  # A subtitle's cue number.
       | (?:WEBVTT | {_TIME},{_TIME}
           | \[(?!\^)[^\[\]]{{1,200}}\]:\s+(?:<[^<>]*>|[^\s/.\#]*+[/.\#]\S*[\w/\#])
             (?:\s+(?:"[^"\r\n]*"|'[^'\r\n]*'|\([^()\r\n]*\)))?
         )(?=[^\S\r\n]*+(?![^\r\n]))""",
    regex.VERBOSE,
)
_PREFIX = regex.compile(
    rf"""[\s\ufeff]*+(?P<quote>(?:>\s*+)*+)(?:(?:
          (?P<heading>\#{{1,6}})(?=\s|$)
        | (?P<timestamp>[\[(](?:{_TIME_RANGE}|{_DATE_TIME}(?:\s?[-–]\s?{_TIME})?)[\])]
            | {_TIME_RANGE} | {_DATE_TIME}(?=\s+(?:-\s+)?\p{{Lu}}[\p{{Ll}}\p{{Lu}}]*+(?<!\b[AP])))
        | [•◦▪▫‣⁃●○■□◆◇►▶▸➢➤✓✔✗✘☐☑☒\u2460-\u2473\uf0a7\uf0b7]\ufe0f? | （\d{{1,3}}）
        | \d{{1,3}}、(?!\d) | (?:[-–—]|\d{{1,2}}[.)])(?=\p{{Lu}}[\p{{Ll}}\s'’])
        | (?: [-–—−*+·→⇒>] | -> | => | \[[\ xX]\] | \[\d{{1,3}}\] | \[\^\w+\]:
            | \(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,5}}|[IVX]{{2,5}})\.?\)
            | \d{{1,3}}(?:\.\d{{1,3}})*\. | \d{{1,2}}° (?=\s\p{{Lu}}\p{{Ll}})
            | \d{{1,2}}(?:\.\d{{1,2}}){{2,}}(?=\s+\p{{Lu}})
            | \d{{1,2}}\.\d{{1,2}}(?=\t|\s+(?![MB]illi)\p{{Lu}}\p{{Ll}}{{2}}|\s+(?:I|A|L[ae]|We)\s)
            | (?:[ivx]{{2,5}}|[IVX]{{2,5}})\. | [a-i]\.(?!\s+(?:\d|\p{{L}}\.))
          )(?=\s|$)
        )\s*+)*+""",
    regex.VERBOSE,
)
# A list marker or an initial.
_LETTER_MARKER = regex.compile(r"([A-Za-z])\.\s+(?!\p{L}\.)(?=(\w*)\W*(\w*))")
_LINE_INITIAL_LETTERS = re.compile(r"^[ \t>#]*+([A-Za-z]|II)\.\s", re.MULTILINE)

_BLOCK_ELEMENTS = """
    address article aside blockquote body br caption dd details div dl dt fieldset figcaption figure
    footer form h[1-6] head header hr html legend li link main meta nav ol option p section select
    summary table tbody td tfoot th thead title tr ul"""
_RULE_CHARACTER = r"[-_=*~.\#+·•…—–\u2500-\u259f]"
_DELIMITER = regex.compile(
    rf"""(?P<cell>\t | [│┃║] | (?<!\\)\|)
       | (?i:</?(?:{"|".join(_BLOCK_ELEMENTS.split())})(?:[\s/][^<>]{{0,2000}})?>
           | <[!?](?:doctype|xml)[^<>]{{0,500}}>)
       | {_RULE_CHARACTER}{{10,}} | (?P<repeated>[\p{{P}}\p{{S}}])(?P=repeated){{19,}} | [!?]{{20,}}
       | (?<!\S)(?![.…]){_RULE_CHARACTER}{{3,9}}+(?:$|(?<=^\s*\S+)(?=\s)) | (?<=\s)\#+$""",
    regex.VERBOSE,
)
_DELIMITER_HINT = re.compile(r"[\t|<│┃║]| #|([^\w\s])\1\1(?<!\w\.\.\.)|[^\w\s]{10}|___")
_DELIMITER_CONTEXT_LENGTH = 1_000
_TABLE_ROW = re.compile(r"^\||\s\|\s|\|$")
_TRANSLATABLE_CHARACTER = regex.compile(r"[\p{L}\p{N}]")


class StructureParser:
    def __init__(self, text: str, detector: ProtectedSpanDetector) -> None:
        self._text = text
        self._detector = detector

    def find_passages(self) -> Iterator[Passage]:
        """The spans to translate, in order. Each is on one line and has a letter or a digit."""
        text = self._text
        offset = 0
        for block_start, block_end in [*find_verbatim_blocks(text), (len(text), len(text))]:
            for line in _LINE.finditer(text, offset, max(offset, block_start)):
                if line.lastgroup:
                    yield line.start(), line.end(), 0
                else:
                    yield from self._parse_line(*line.span())
            offset = max(offset, block_end)

    def _parse_line(self, start: int, end: int) -> Iterator[Passage]:
        text = self._text
        quote_depth: int | None = 0
        has_timestamp = False
        if start == 0 or text[start - 1] in _LINE_SEPARATORS:
            if prefix := _PREFIX.match(text, start, end):
                start = self._skip_letter_marker(prefix.end(), end)
                quote_depth = None if prefix["heading"] else prefix["quote"].count(">")
                has_timestamp = bool(prefix["timestamp"])
            if _VERBATIM_LINE.match(text, start):
                return

        spans = [(start, end)]
        if _DELIMITER_HINT.search(text, start, end):
            spans, is_table_row = self._split_at_delimiters(start, end)
            quote_depth = None if is_table_row else quote_depth
        for span_start, span_end in spans:
            start, end = self._strip_span(span_start, span_end)
            if text.find(":", start, end) >= 0 and (
                label := match_label(text, start, end, has_timestamp)
            ):
                if not label.is_speaker:
                    yield start, label.end, None
                start, end = self._strip_span(label.end, end)
            if _TRANSLATABLE_CHARACTER.search(text, start, end):
                yield start, end, quote_depth

    def _strip_span(self, start: int, end: int) -> Span:
        left_stripped = self._text[start:end].lstrip()
        start = end - len(left_stripped)
        return start, start + len(left_stripped.rstrip())

    def _skip_letter_marker(self, start: int, end: int) -> int:
        """Skips the "A. " of "A. Open the door", but not that of "A. Smith wrote"."""
        match = _LETTER_MARKER.match(self._text, start, end)
        if not match:
            return start
        letter, first_word, second_word = match.groups()
        neighbors = {chr(ord(letter) - 1), chr(ord(letter) + 1), letter * 2}
        starts_sentence = (
            first_word.lower() in SENTENCE_OPENERS
            or second_word.lower() in ARTICLES_AND_POSSESSIVES
        )
        is_marker = neighbors & self._line_initial_letters or (
            "A" <= letter <= "I" and starts_sentence
        )
        return match.end() if is_marker else start

    @cached_property
    def _line_initial_letters(self) -> frozenset[str]:
        return frozenset(_LINE_INITIAL_LETTERS.findall(self._text))

    def _split_at_delimiters(self, start: int, end: int) -> tuple[list[Span], bool]:
        """The spans between the delimiters of a line, and whether the line is a table row."""
        line = self._text[start:end].rstrip()
        delimiters = list(_DELIMITER.finditer(line))
        if not delimiters:
            return [(start, end)], False
        protected_spans = self._find_protected_spans_near(line, delimiters)
        has_pipe_cells = bool(_TABLE_ROW.search(line))
        spans, offset, is_table_row = [], start, False
        for delimiter in delimiters:
            if (delimiter[0] == "|" and not has_pipe_cells) or any(
                is_inside_span(protected_spans, boundary) for boundary in delimiter.span()
            ):
                continue
            spans.append((offset, start + delimiter.start()))
            offset = start + delimiter.end()
            is_table_row = is_table_row or bool(delimiter["cell"])
        return [*spans, (offset, end)], is_table_row

    def _find_protected_spans_near(
        self, line: str, delimiters: list[regex.Match[str]]
    ) -> list[Span]:
        """Skips the rest of a long `line`, because detection dominates the running time."""
        windows: list[Span] = []
        for delimiter in delimiters:
            start = max(delimiter.start() - _DELIMITER_CONTEXT_LENGTH, 0)
            if windows and start <= windows[-1][1]:
                start = windows.pop()[0]
            windows.append((start, delimiter.end() + _DELIMITER_CONTEXT_LENGTH))
        return [
            (start + span.start, start + span.end)
            for start, end in windows
            for span in self._detector.find(line[start:end])
        ]
