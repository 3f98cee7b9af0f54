"""Qt Linguist's ts files."""

from dragoman.core.common.languages import get_language_code, is_same_language
from dragoman.core.corpus.xml_parsing import Element, parse_xml_tree
from dragoman.core.documents.catalogs.messages import (
    QT_FIELD,
    check_target_language,
    get_plural_rule,
    translate_message,
)
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.xml_editing import create_element, has_text, serialize_xml

# The languages for which Qt has a different number of plural forms than gettext.
_FORM_COUNTS = {"fa": 1, "hu": 1, "om": 1, "tr": 1, "br": 2, "he": 2, "km": 2, "kw": 2, "lo": 2}
_FORM_COUNTS |= {"to": 2, "wo": 2, "dv": 3, "ga": 3, "gv": 3, "mk": 3, "mt": 4, "cy": 5}


def rewrite_qt_linguist(data: bytes, context: FilterContext) -> bytes:
    root = parse_xml_tree(context.file_name, data).getroot()
    language = root.get("language", "")
    if any(map(has_text, root.iter("translation"))):
        check_target_language(language, context)
    is_same_target = is_same_language(language, context.languages[1])
    if context.target_locale and not is_same_target:
        root.set("language", context.target_locale.posix_name)
    for message in root.iter("message"):
        if (translation := message.find("translation")) is None:
            message.append(translation := create_element(message, "translation"))
        if translation.get("type") in ("vanished", "obsolete") or not message.findtext("source"):
            continue
        is_plural = message.get("numerus") == "yes"
        targets = _get_plural_forms(translation, is_same_target, context) if is_plural else None
        for target in targets or translation.findall("lengthvariant") or [translation]:
            if not has_text(target):
                target.text = translate_message(_read_source(message), QT_FIELD, context)
                translation.set("type", "unfinished")
    return serialize_xml(root, data)


def _read_source(message: Element) -> str:
    return "".join(str(text) for source in message.iterfind("source") for text in source.itertext())


def _get_plural_forms(
    translation: Element, is_same_target: bool, context: FilterContext
) -> list[Element]:
    """If lupdate knew the target language, it has already written the right number of forms."""
    forms = translation.findall("numerusform")
    if not (forms and is_same_target) and not has_text(translation):
        language_code = get_language_code(context.languages[1]) or ""
        form_count = _FORM_COUNTS.get(language_code) or get_plural_rule(context).form_count
        forms += [create_element(translation, "numerusform") for _ in range(len(forms), form_count)]
        translation[:] = forms = forms[:form_count]
    return forms
