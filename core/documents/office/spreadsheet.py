"""SpreadsheetML text cells. A string cell has no formula, so a translation cannot become one."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from dragoman.core.corpus.xml_parsing import Element, get_local_name
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import Node, get_text
from dragoman.core.documents.office.runs import (
    Markup,
    Run,
    create_run,
    create_text,
    group_runs,
    render_runs,
)
from dragoman.core.documents.package import Package

_STRING_LITERAL = re.compile(r'"((?:[^"]|"")*)"')
_COLUMN_REFERENCE = re.compile(r"\[@?((?:'.|[^\[\]'])+)\]")
_FORMULA_TAGS = [
    "{*}" + name
    for name in "f formula formula1 formula2 definedName calculatedColumnFormula".split()
]
_ESCAPED_CHARACTER = re.compile("_x(000[9AD]|005F)_", re.IGNORECASE)


def translate_workbook(package: Package, parts: Mapping[str, str], context: FilterContext) -> None:
    """`parts` maps each member's name to the last component of its content type."""

    def select_parts(*part_types: str) -> list[str]:
        return [name for name, part_type in parts.items() if part_type in part_types]

    referenced = {
        text.casefold()
        for name in select_parts("main", "worksheet", "table", "pivotCacheDefinition")
        for text in _find_referenced_texts(package.read_xml(name))
    }
    headers: dict[str, str] = {}
    for name in select_parts("table"):
        with package.edit_xml(name) as table:
            _translate_table(table, headers, referenced, context)
    retained_texts = set()
    for name in select_parts("worksheet", "sharedStrings"):
        with package.edit_xml(name) as root:
            for string in root.iter("{*}si", "{*}is"):
                content = group_runs(list(_read_runs(string)))
                text = get_text(content.children)
                nodes: list[Node[Markup]] | None
                if text.casefold() in referenced:
                    retained_texts.add(text)
                    continue
                if text in headers:
                    nodes = None if headers[text] == text else [headers[text]]
                else:
                    nodes = context.translate_nodes(content.children)
                if nodes is not None:
                    _write_string(string, nodes, content.value.properties)
    if examples := sorted(filter(str.strip, retained_texts))[:3]:
        context.add_warning(
            "Cell text that a formula, filter or pivot table refers to was not translated, "
            f"such as {', '.join(map(repr, examples))}."
        )


def _find_referenced_texts(root: Element) -> Iterator[str]:
    """Yields the texts whose translation would change a result or invalidate a reference."""
    for formula in root.iter(*_FORMULA_TAGS):
        for literal in _STRING_LITERAL.findall(formula.text or ""):
            value = literal.replace('""', '"')
            yield value
            yield value.lstrip("<>=").strip("*")  # A criterion, as in COUNTIF.
            if get_local_name(formula) == "formula1":  # A drop-down list.
                yield from map(str.strip, value.split(","))
        for column_name in _COLUMN_REFERENCE.findall(formula.text or ""):
            yield re.sub("'(.)", r"\1", column_name)
    for element in root.iter("{*}filter", "{*}customFilter", "{*}cacheField"):
        yield _unescape(element.get("val") or element.get("name", ""))


def _translate_table(
    table: Element, headers: dict[str, str], referenced: set[str], context: FilterContext
) -> None:
    """Excel rejects a table unless its column names are distinct and equal their header cells."""
    used_names = {text.casefold() for text in (*referenced, *headers.values())}
    columns = list(table.iter("{*}tableColumn"))
    source_names = {_unescape(column.get("name", "")).casefold() for column in columns}
    for column in columns:
        for attribute in ("name", "totalsRowLabel"):
            source = _unescape(column.get(attribute, ""))
            if not source or source.casefold() in referenced:
                continue
            if source not in headers:
                target = context.translate_text(source)[:255]
                is_duplicate = target.casefold() in used_names | source_names
                headers[source] = source if is_duplicate or not target else target
                used_names.add(headers[source].casefold())
            if headers[source] != source:
                column.set(attribute, _escape(headers[source]).replace("\n", "_x000a_"))


def _read_runs(string: Element) -> Iterator[Run]:
    for child in string.iterchildren("{*}t", "{*}r"):
        text = child.text if get_local_name(child) == "t" else child.findtext("{*}t")
        yield Run(child.find("{*}rPr"), _unescape(text or ""))


def _write_string(string: Element, nodes: list[Node[Markup]], properties: Element | None) -> None:
    """Also drops the phonetic guides, which refer to offsets in the source text."""
    if string.find("{*}r") is None:
        string[:] = [create_text(string, _escape(get_text(nodes)))]
    else:
        string[:] = render_runs(nodes, properties, partial(_create_runs, string))


def _create_runs(string: Element, run: Run) -> list[Element]:
    return [create_run(string, run.properties, create_text(string, _escape(run.text)))]


def _unescape(text: str) -> str:
    return _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)


def _escape(text: str) -> str:
    return _ESCAPED_CHARACTER.sub(r"_x005F\g<0>", text).replace("\r", "_x000D_")
