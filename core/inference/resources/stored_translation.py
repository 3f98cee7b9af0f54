"""Gives a translation from the memory the layout of the sentence that matched it."""

from dragoman.core.common.types import SentencePair
from dragoman.core.inference.resources.matching_text import FORMATTING_TAG, unwrap_text
from dragoman.core.text.edits import apply_edits
from dragoman.core.text.line_wrapping import find_rewrap_edits
from dragoman.core.text.markup import remove_markup
from dragoman.core.text.protected_spans import ProtectedSpan, ProtectedSpanDetector, SpanType
from dragoman.core.text.tag_projection import find_tag_edits


class _FormattingTagDetector(ProtectedSpanDetector):
    """Ignores typed markup such as `<b>`, which the stored target already contains."""

    def find(self, text: str) -> list[ProtectedSpan]:
        return [ProtectedSpan(*m.span(), SpanType.MARK) for m in FORMATTING_TAG.finditer(text)]


def adapt_stored_translation(text: str, pair: SentencePair, model_output: str = "") -> str:
    """The target of `pair` with the inline tags of `text`, rewrapped if `text` wraps otherwise.

    Tags are projected from `model_output`, a translation of `text`, through the words that it
    shares with the stored target. Without it, they are projected from `text` by position.
    """
    stored_source, target = pair
    needs_rewrap = text.count("\n") != stored_source.count("\n")
    target = unwrap_text(target) if needs_rewrap else target
    if FORMATTING_TAG.search(text):
        plain = remove_markup(model_output or text, _FormattingTagDetector())
        target_spans = ProtectedSpanDetector().find(target)
        target = apply_edits(target, find_tag_edits(plain, [], [target], target_spans, None))
    return apply_edits(target, find_rewrap_edits(text, target)) if needs_rewrap else target
