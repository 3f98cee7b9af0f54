"""What software messages have in common: format fields, mnemonics and plural forms."""

import gettext
import re
from collections import Counter
from dataclasses import dataclass

lazy from babel.messages.plurals import PLURALS

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_language_code, get_language_name, is_same_language
from dragoman.core.documents.filter_context import FilterContext

PRINTF_FIELD = (
    r"%(?:\d+\$|\(\w+\))?[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[Ljzt])?[a-zA-Z@]|%%"
)
BRACE_FIELD = r"\{[\w.\[\]]*(?:![rsa])?(?::[^{}]*)?\}"
QT_FIELD = r"%L?(?:\d\d?|n)"

# CLDR gives Romance languages a form for round millions, which gettext's and Qt's rules lack.
_MILLIONS_FORM = "n != 0 && n % 1000000 == 0 ? 1 : 2"
_UNNAMED_FIELD = re.compile(r"%(?!$|%|\(|\d+\$|L?(\d+|n)$)|\{[}:!]")
_MNEMONIC = re.compile(r"(?<!&)&(?![#\w]+;)(?=[^\W_])|(?<![^\s(])_(?=[^\W\d_][^_]*$)")
_MARKUP = re.compile(
    rf"<[^<>]*>|&[#\w]+;|{QT_FIELD}|{PRINTF_FIELD}|{BRACE_FIELD}|(?P<letter>[^\W_])"
)


@dataclass(frozen=True)
class PluralRule:
    form_count: int
    expression: str  # In gettext's syntax.

    def select_sources(self, singular: str, plural: str) -> list[str]:
        """The source of each form. A form that also serves 21 must keep the number's field."""
        select_form = gettext.c2py(self.expression)
        singular_form = select_form(1)
        is_shared = any(select_form(count) == singular_form for count in range(2, 200))
        has_all_fields = all(singular.count(sign) == plural.count(sign) for sign in "%{")
        uses_singular = self.form_count > 1 and (has_all_fields or not is_shared)
        return [
            singular if uses_singular and form == singular_form else plural
            for form in range(self.form_count)
        ]


def get_plural_rule(context: FilterContext) -> PluralRule:
    """A language without a known rule gets that of English, which is gettext's default."""
    locale = context.target_locale
    names = (locale.posix_name, locale.language) if locale else ()
    form_count, expression = PLURALS[next((name for name in names if name in PLURALS), "en")]
    if _MILLIONS_FORM in expression:
        return PluralRule(form_count - 1, expression.replace(_MILLIONS_FORM, "1"))
    return PluralRule(form_count, expression)


def check_target_language(declared: str, context: FilterContext) -> None:
    """Refuses to mix the model's language with another that the catalog already has."""
    target = context.languages[1]
    if all(map(get_language_code, (declared, target))) and not is_same_language(declared, target):
        raise DragomanError(
            f"{context.file_name} has translations into {get_language_name(declared)}, "
            f"but the model translates into {get_language_name(target)}."
        )


def translate_message(source: str, field_pattern: str, context: FilterContext) -> str:
    """The result has the format fields of `source`, and its mnemonic as in "&File"."""
    mnemonics = list(_MNEMONIC.finditer(source))
    is_label = len(mnemonics) == 1 and len(source) < 80 and "://" not in source
    text = _MNEMONIC.sub("", source) if is_label else source
    if (target := context.translate_text(text)) == text:
        return source
    if field_pattern:
        target = _repair_fields(text, target, field_pattern)
    if is_label:
        target = _insert_mnemonic(target, mnemonics[0][0], source[mnemonics[0].end()])
    return target


def _repair_fields(source: str, target: str, pattern: str) -> str:
    """A program crashes on a missing or extra field, or on unnamed fields in another order."""
    fields = [field for field in re.findall(pattern, source) if field != "%%"]
    unnamed = [field for field in fields if _UNNAMED_FIELD.match(field)]
    missing = Counter(fields)
    is_printf = PRINTF_FIELD in pattern

    def repair_field(match: re.Match[str]) -> str:
        field = unnamed.pop(0) if unnamed and _UNNAMED_FIELD.match(match[0]) else match[0]
        if field in missing and (missing[field] > 0 or not _UNNAMED_FIELD.match(field)):
            missing[field] -= 1
            return field
        return "%%" if field in ("%", "%%") else ""

    target = re.sub(pattern + "|%" * is_printf, repair_field, target)
    absent = [*unnamed, *(field for field in missing.elements() if field not in unnamed)]
    content = target.rstrip()
    return " ".join([content, *absent]) + target[len(content) :]


def _insert_mnemonic(text: str, marker: str, letter: str) -> str:
    letters = [match for match in _MARKUP.finditer(text) if match["letter"]]
    same_letters = (match for match in letters if match[0].lower() == letter.lower())
    if (chosen := next(same_letters, letters[0] if letters else None)) is None:
        return text
    return text[: chosen.start()] + marker + text[chosen.start() :]
