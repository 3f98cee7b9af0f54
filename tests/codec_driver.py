"""Runs the text pipeline around a given network output."""

from dragoman.core.models.codec_factory import train_subword_codec
from dragoman.core.text.segments import Sentence


def train_codec(pairs, languages=("", "")):
    """Each pair occurs in three variants, so that none of its words is rare."""
    variants = [(source, " " * index + target) for source, target in pairs for index in range(3)]
    return train_subword_codec([*variants, *pairs * 6], languages, 500)


def list_masked_spans(codec, text):
    values = codec.encode(Sentence(text)).prepared.values
    return [value.source_text for value in values if value.symbol]


def decode_ids(codec, source, ids):
    return "".join(codec.restore_markup(source, codec.decode_tokens(source, ids), None))


def decode_output(codec, source, output):
    """The translation, if the network generated the text `output`."""
    return decode_ids(codec, source, [*codec.tokenizer.encode_target(output), codec.eos_id])


def decode_reference(codec, source, target, typed=None):
    """The translation of `typed` by a network that has memorized the pair."""
    [(source_ids, target_ids)] = codec.encode_pairs([(source, target)])
    encoded = codec.encode(Sentence(typed or source))
    # Training varies the placeholder symbols.
    renumbered = dict(zip(source_ids, codec.encode(Sentence(source)).ids, strict=True))
    return decode_ids(codec, encoded, [renumbered.get(i, i) for i in target_ids])


def translate_text(translator, text, *arguments):
    """No-break spaces are returned as spaces."""
    return normalize_spaces(translator.translate([text], *arguments)[0].text)


def normalize_spaces(text):
    return text.replace("\u00a0", " ").replace("\u202f", " ")
