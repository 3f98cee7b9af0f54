"""Edits the attributes of a start tag in place: translatable text, language and encoding."""

import html
import re

from dragoman.core.common.languages import get_language_code, is_same_language
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.web.html_tree import HtmlElement

_ATTRIBUTE = re.compile(r"""(?<=[\s"'/])([^\s"'=<>/]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]+))?""")
_TEXT_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label")
_TEXT_META_NAMES = re.compile(r"((og|twitter):)?(description|title)", re.IGNORECASE)
_LANGUAGE_ATTRIBUTES = ("lang", "xml:lang")
_TEMPLATE_CODE = re.compile(r"<[?%]|\{[{%]")


def is_foreign(element: HtmlElement, context: FilterContext) -> bool:
    """Whether the element is marked as a passage in a language other than the source language."""
    language = element.attributes.get("lang") or element.attributes.get("xml:lang", "")
    return (
        not element.is_block
        and all(map(get_language_code, (language, context.languages[0])))
        and not is_same_language(language, context.languages[0])
    )


def rewrite_start_tag(element: HtmlElement, context: FilterContext, is_translated: bool) -> str:
    changes = _get_encoding_changes(element)
    if is_translated:
        for name in _get_text_attributes(element):
            if not _TEMPLATE_CODE.search(_get_attribute_source(element, name)):
                changes[name] = context.translate_text(element.attributes[name])
        changes |= _get_language_changes(element, context)
    tag = element.start_tag
    for name, value in changes.items():
        if value != element.attributes.get(name):
            tag = _set_attribute(tag, name, value)
    return tag


def _get_text_attributes(element: HtmlElement) -> list[str]:
    attributes = element.attributes
    names = [] if element.name in ("link", "style", "script") else list(_TEXT_ATTRIBUTES)
    meta_name = attributes.get("name") or attributes.get("property", "")
    if element.name == "meta" and _TEXT_META_NAMES.fullmatch(meta_name):
        names.append("content")
    is_button = attributes.get("type", "").lower() in ("submit", "reset", "button")
    if element.name == "input" and is_button and "name" not in attributes:  # Else it is submitted.
        names.append("value")
    return [name for name in names if name in attributes]


def _get_language_changes(element: HtmlElement, context: FilterContext) -> dict[str, str]:
    if not (locale := context.target_locale):
        return {}
    attributes, is_root = element.attributes, element.name == "html"
    changes = {name: locale.tag for name in _LANGUAGE_ATTRIBUTES if name in attributes}
    if is_root and not changes:
        changes["xml:lang" if "xmlns" in attributes else "lang"] = locale.tag
    if attributes.get("http-equiv", "").lower() == "content-language":
        changes["content"] = locale.tag
    has_direction = attributes.get("dir", "auto").lower() != "auto"
    if (is_root and locale.is_right_to_left) or (
        has_direction and (is_root or (element.is_block and context.changes_direction))
    ):
        changes["dir"] = "rtl" if locale.is_right_to_left else "ltr"
    return changes


def _get_encoding_changes(element: HtmlElement) -> dict[str, str]:
    """The output is UTF-8, whatever the input declared."""
    attributes = element.attributes
    if element.name != "meta":
        return {}
    if attributes.get("charset", "utf-8").lower() != "utf-8":
        return {"charset": "utf-8"}
    if attributes.get("http-equiv", "").lower() == "content-type" and "content" in attributes:
        return {
            "content": re.sub(r"(?i)(?<=charset=)(?!utf-8)[\w-]+", "utf-8", attributes["content"])
        }
    return {}


def _find_attribute(tag: str, name: str) -> re.Match[str] | None:
    return next((match for match in _ATTRIBUTE.finditer(tag) if match[1].lower() == name), None)


def _get_attribute_source(element: HtmlElement, name: str) -> str:
    match = _find_attribute(element.start_tag, name)
    return match[0] if match else ""


def _set_attribute(tag: str, name: str, value: str) -> str:
    quoted_value = '"' + html.escape(value, quote=False).replace('"', "&quot;") + '"'
    if match := _find_attribute(tag, name):
        return f"{tag[: match.start()]}{match[1]}={quoted_value}{tag[match.end() :]}"
    end = tag.rfind(">") - tag.endswith("/>")
    return f"{tag[:end]} {name}={quoted_value}{tag[end:]}"
