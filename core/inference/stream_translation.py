"""Translates a text that arrives in batches of lines, one output line per input line."""

from dataclasses import dataclass

from dragoman.core.inference.line_reader import LineBatch
from dragoman.core.inference.text_translator import ProgressCallback, TextTranslator
from dragoman.core.text.verbatim_blocks import find_verbatim_blocks

_MAX_LISTED_LINE_COUNT = 10
_CONTEXT_LINE_COUNT = 2  # A signature is recognized by the closing formula before it.
_BLOCK_TERMINATORS = "~~~~\n$$\n--></pre></code></script></style>\n"


@dataclass
class LineStreamTranslator:
    """Remembers enough of each batch to copy a code block that continues in the next."""

    translator: TextTranslator
    decoder: str | None = None
    beam_size: int = 1
    join_lines: bool = True

    def __post_init__(self) -> None:
        self.truncated_line_numbers: list[int] = []  # Counted from 1.
        self._line_count = 0
        self._context = ""

    def translate_batch(
        self, batch: LineBatch, report_progress: ProgressCallback = lambda fraction: None
    ) -> str:
        start, end = self._find_translatable_span(batch)
        text = batch.text[start:end]
        segments = list(self.translator.split(text, self.join_lines))
        results = self.translator.translate_sentences(
            (segment.sentence for segment in segments if segment.sentence.text),
            self.decoder,
            self.beam_size,
            report_progress,
        )
        parts = [batch.text[:start]]
        for segment in segments:
            parts.append(segment.leading_separator)
            if result := results.get(segment.sentence):
                parts.append(result.text)
                if result.truncated:
                    self._record_truncation(batch.text.count("\n", 0, start + segment.start))
        self._line_count += batch.text.count("\n")
        return "".join([*parts, batch.text[end:]])

    def _record_truncation(self, line_index: int) -> None:
        line_number = self._line_count + line_index + 1
        if line_number not in self.truncated_line_numbers[-1:]:
            self.truncated_line_numbers.append(line_number)

    def _find_translatable_span(self, batch: LineBatch) -> tuple[int, int]:
        """Excludes a verbatim block that an earlier batch opened, and one that is still open."""
        text, offset = self._context + batch.text, len(self._context)
        start, end, context_start = offset, len(text), 0
        terminators = "" if batch.is_last and not self._context else _BLOCK_TERMINATORS
        for block_start, block_end in find_verbatim_blocks(text + terminators):
            if block_start >= end:
                break
            if offset and block_start <= offset < block_end:
                start = max(start, min(block_end, len(text)))
            if block_end > len(text):
                self._context = text[block_start : text.index("\n", block_start) + 1]
                return start - offset, max(start, block_start) - offset
            context_start = max(context_start, block_end)
        last_lines = text[context_start:].rsplit("\n", _CONTEXT_LINE_COUNT + 1)
        self._context = "\n".join(last_lines[-_CONTEXT_LINE_COUNT - 1 :])
        return start - offset, end - offset


def format_truncation_warning(line_numbers: list[int]) -> str:
    listed = ", ".join(map(str, line_numbers[:_MAX_LISTED_LINE_COUNT]))
    ellipsis = ", …" if len(line_numbers) > _MAX_LISTED_LINE_COUNT else ""
    return f"Ended at the length cap: line{'s' * (len(line_numbers) > 1)} {listed}{ellipsis}"
