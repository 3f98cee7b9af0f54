"""Detects text that a model is not made for."""

from dataclasses import dataclass

from dragoman.core.common.languages import get_language_name
from dragoman.core.models.model import Model
from dragoman.core.text.unicode import WORD

_SAMPLE_LENGTH = 3_000
_WRONG_LANGUAGE_OOV_FRACTION = 0.4
_OUT_OF_DOMAIN_OOV_FRACTION = 0.03


@dataclass(frozen=True)
class OovWarning:
    text: str
    offer_pretrained: bool


def get_oov_warning(model: Model, text: str) -> OovWarning | None:
    text, metadata = text[:_SAMPLE_LENGTH], model.metadata
    words = WORD.findall(text)
    oov_words = [text[start:end] for start, end in model.codec.find_unknown_spans(text)]
    # Names say nothing about the language, but in a heading every word looks like a name.
    name_count = sum(map(str.istitle, oov_words)) if any(map(str.islower, words)) else 0
    word_count, oov_count = len(words) - name_count, len(oov_words) - name_count
    if oov_count >= max(2, _WRONG_LANGUAGE_OOV_FRACTION * word_count):
        language = get_language_name(metadata.languages[0]) or "the source language"
        if not metadata.has_subword_vocabulary:
            return OovWarning(f"This model knows only a few hundred words of {language}.", False)
        message = f"Most of these words are unknown to the model. The text may not be {language}."
        return OovWarning(message, offer_pretrained=not metadata.is_pretrained)
    is_out_of_domain = oov_count >= max(1, _OUT_OF_DOMAIN_OOV_FRACTION * word_count)
    if model.codec.profile.lexicon and (is_out_of_domain or _has_overlong_sentence(model, text)):
        return OovWarning("This text is far from the sentences that the model learned.", True)
    return None


def _has_overlong_sentence(model: Model, text: str) -> bool:
    """Whether a sentence is about as long as the longest that the model was trained on."""
    max_word_count = 0.8 * model.codec.profile.segmenter.max_word_count
    sentences = (segment.sentence for segment in model.codec.split(text))
    return any(s.is_continuation or len(s.text.split()) >= max_word_count for s in sentences)
