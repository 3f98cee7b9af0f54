"""Runs the segmenter with the default protected span detector."""

from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.segmentation import SentenceSegmenter

DETECTOR = ProtectedSpanDetector()
ENGLISH_SEGMENTER = SentenceSegmenter("en")


def split_text(text, join_lines=True, segmenter=ENGLISH_SEGMENTER):
    return list(segmenter.split(text, DETECTOR, join_lines))


def get_sentences(text, language="en", join_lines=True):
    segments = split_text(text, join_lines, SentenceSegmenter(language))
    return [segment.sentence.text for segment in segments if segment.sentence.text]
