"""The ids that select a pretrained model's direction: T5's task prefix, or a target token."""

import re
from collections.abc import Collection

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import (
    get_base_language,
    get_language_distance,
    get_language_name,
    get_script,
    is_same_language,
)
from dragoman.core.common.types import LanguagePair
from dragoman.core.tokenizers.pretrained import PretrainedTokenizer

_TARGET_TOKEN_PATTERN = re.compile(r">>\w+<<")
_OPUS_TAGS = {"pob": "pt-BR", "zlm": "ms"}  # Codes for which CLDR has no alias.
# Aliases of another code (mol of ron), which is preferred if the model has both.
_SECONDARY_CODES = ("hbs", "cnr", "mol", "zlm")


def get_source_prefix_ids(
    tokenizer: PretrainedTokenizer,
    model_type: str,
    languages: LanguagePair,
    is_version_1_fine_tuned: bool = False,
) -> list[int]:
    """Version 1 did not store the token that it fine-tuned with: the alphabetically first match."""
    if model_type == "t5":
        source, target = (get_language_name(get_base_language(tag)) for tag in languages)
        return tokenizer.source.encode(f"translate {source} to {target}:")
    ids = tokenizer.source.ids
    codes = sorted(piece[2:-2] for piece in ids if _TARGET_TOKEN_PATTERN.fullmatch(piece))
    if not codes:
        return []
    if is_version_1_fine_tuned:
        codes = [code for code in codes if is_same_language(code, languages[1])][:1] or codes
    return [ids[f">>{select_target_code(codes, languages[1])}<<"]]


def select_target_code(codes: Collection[str], language: str) -> str:
    """The best of a model's target codes ("cmn_Hant", "pob") for `language`."""
    sort_keys = {}
    for code in codes:
        tag = _convert_opus_code(code)
        distance = get_language_distance(tag, language)
        if distance is not None:
            script = get_script(language)
            sort_keys[code] = (
                get_script(tag) != script,
                code.startswith(_SECONDARY_CODES),
                not code.endswith(f"_{script}"),  # cmn_Hans is in one script, and cmn is not.
                distance,
                code,
            )
    if not sort_keys:
        names = {get_language_name(get_base_language(_convert_opus_code(code))) for code in codes}
        raise DragomanError(
            f"Name one of this model's target languages: {', '.join(sorted(names))}."
        )
    return min(sort_keys, key=sort_keys.__getitem__)


def _convert_opus_code(code: str) -> str:
    base_code, separator, subtags = code.partition("_")
    return _OPUS_TAGS.get(base_code, base_code) + separator + subtags
