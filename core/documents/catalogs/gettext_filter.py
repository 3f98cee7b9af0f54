"""Gettext PO and POT. Filled entries are edited in place, because polib would rewrap all others."""

import re
from collections.abc import Iterable

lazy import polib

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import is_same_language
from dragoman.core.documents.catalogs.messages import (
    BRACE_FIELD,
    PRINTF_FIELD,
    QT_FIELD,
    PluralRule,
    check_target_language,
    get_plural_rule,
    translate_message,
)
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.lines import normalize_line_endings

_STRINGS = r'(?:\s*"(?:[^"\\\n]|\\.)*+")++'
_ENTRY = re.compile(
    rf"""(?P<comments>(?:\s*+\#.*+)*+\s*+)
         (?P<sources>(?P<context>msgctxt{_STRINGS}\s*)? msgid(?P<singular>{_STRINGS})\s*
                     (?:msgid_plural(?P<plural>{_STRINGS})\s*)?)
         (?P<targets>(?:\s*msgstr(?:\[\d+\])?{_STRINGS})++)""",
    re.VERBOSE,
)
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=\s*([^;\n]+)")


def rewrite_gettext(text: str, context: FilterContext) -> str:
    text, newline = normalize_line_endings(text)
    entries, trailer = _split_entries(text, context)
    header_entry = next((entry for entry in entries if _is_header(entry)), None)
    header = _parse_strings(header_entry["targets"]) if header_entry else ""
    language = _get_field(header, "Language")
    if any(entry is not header_entry and _parse_strings(entry["targets"]) for entry in entries):
        check_target_language(language, context)

    fields = {}
    if "utf-8" not in _get_field(header, "Content-Type").lower():
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    is_same_target = is_same_language(language, context.languages[1])
    if context.target_locale and not is_same_target:
        fields["Language"] = context.target_locale.posix_name
    match = _PLURAL_FORMS.search(header) if is_same_target or not language else None
    rule = PluralRule(int(match[1]), match[2]) if match else get_plural_rule(context)
    if not match and ("Plural-Forms:" in header or any(entry["plural"] for entry in entries)):
        fields["Plural-Forms"] = f"nplurals={rule.form_count}; plural={rule.expression};"

    new_header = _format_target("msgstr", _set_fields(header, fields))
    parts = [] if header_entry else [f'msgid ""\n{new_header}\n\n']
    for entry in entries:
        if entry is header_entry:
            parts.append(entry["comments"] + entry["sources"] + new_header if fields else entry[0])
        else:
            parts.append(
                entry[0] if _parse_strings(entry["targets"]) else _fill(entry, rule, context)
            )
    return ("".join(parts) + trailer).replace("\n", newline)


def _split_entries(text: str, context: FilterContext) -> tuple[list[re.Match[str]], str]:
    """Returns the entries and the comments after them, which together are all of `text`."""
    entries, offset = [], 0
    while entry := _ENTRY.match(text, offset):
        entries.append(entry)
        offset = entry.end()
    if invalid := re.search(r"(?m)^[ \t]*[^#\s]", text[offset:]):
        line_number = text.count("\n", 0, offset + invalid.end()) + 1
        raise DragomanError(f"{context.file_name} is not a valid PO file (line {line_number}).")
    return entries, text[offset:]


def _is_header(entry: re.Match[str]) -> bool:
    return not entry["context"] and not _parse_strings(entry["singular"])


def _parse_strings(source: str) -> str:
    return polib.unescape("".join(re.findall(r'"((?:[^"\\]|\\.)*)"', source)))


def _get_field(header: str, name: str) -> str:
    match = re.search(rf"(?im)^{name}:(.*)", header)
    return match[1].strip() if match else ""


def _set_fields(header: str, fields: dict[str, str]) -> str:
    lines = {line.partition(":")[0].lower(): line for line in header.split("\n") if line}
    lines |= {name.lower(): f"{name}: {value}" for name, value in fields.items()}
    return "".join(line + "\n" for line in lines.values())


def _fill(entry: re.Match[str], rule: PluralRule, context: FilterContext) -> str:
    comments, singular = entry["comments"], _parse_strings(entry["singular"])
    # An obsolete entry ("#~") before this one has flags of its own.
    own_start = match.end() if (match := re.match(r"(?s).*#~[^\n]*", comments)) else 0
    flag_line = re.compile(r"^#,(.*)", re.MULTILINE).search(comments, own_start)
    flags = [flag.strip() for flag in flag_line[1].split(",")] if flag_line else []
    sources = {"msgstr": singular}
    if entry["plural"]:
        try:
            forms = rule.select_sources(singular, _parse_strings(entry["plural"]))
        except ValueError, ArithmeticError:
            raise DragomanError(
                f"{context.file_name} has an invalid Plural-Forms header."
            ) from None
        sources = {f"msgstr[{index}]": form for index, form in enumerate(forms)}
    targets = "\n".join(
        _format_target(keyword, translate_message(source, _get_field_pattern(flags), context))
        for keyword, source in sources.items()
    )
    if flag_line is None:
        previous = re.compile(r"^#\|", re.MULTILINE).search(comments, own_start)
        offset = previous.start() if previous else len(comments)
        comments = f"{comments[:offset]}#, fuzzy\n{comments[offset:]}"
    elif "fuzzy" not in flags:
        comments = f"{comments[: flag_line.start(1)]} fuzzy,{comments[flag_line.start(1) :]}"
    return comments + entry["sources"] + targets


def _get_field_pattern(flags: Iterable[str]) -> str:
    patterns = {
        QT_FIELD
        if flag.startswith(("qt-", "kde-"))
        else BRACE_FIELD
        if flag.endswith("brace-format") or flag in ("java-format", "csharp-format", "rust-format")
        else PRINTF_FIELD
        for flag in flags
        if flag.endswith("-format") and not flag.startswith("no-")
    }
    return "|".join(sorted(patterns))


def _format_target(keyword: str, text: str) -> str:
    lines = [f'"{polib.escape(line)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return f"{keyword} " + "\n".join(lines if len(lines) == 1 else ['""', *lines])
