"""XLIFF 1.2 and 2."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import is_same_language
from dragoman.core.corpus.xml_parsing import (
    Element,
    get_inherited_attribute,
    get_local_name,
    parse_xml_tree,
)
from dragoman.core.documents.catalogs.messages import check_target_language
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import Atom, Node, Pair
from dragoman.core.documents.xml_editing import (
    XML_NAMESPACE,
    create_element,
    has_text,
    iterate_content,
    serialize_xml,
    set_content,
)

_CONTAINERS = {"g", "pc", "mrk"}
_FIELDS = {"x", "ph", "mrk", "cp"}
_END_CODES = {"bpt": "ept", "bx": "ex", "sc": "ec"}

type _Codes = tuple[Element, ...]  # One element, or the start and end codes of a pair.


def rewrite_xliff(data: bytes, context: FilterContext) -> bytes:
    root = parse_xml_tree(context.file_name, data).getroot()
    if get_local_name(root) != "xliff":
        raise DragomanError(f"{context.file_name} is not an XLIFF file.")
    is_version_2 = root.get("version", "").startswith("2")
    for holder in [root] if is_version_2 else root.iter("{*}file"):
        _update_language(holder, "trgLang" if is_version_2 else "target-language", context)
    for unit in list(root.iter("{*}segment" if is_version_2 else "{*}trans-unit")):
        if get_inherited_attribute(unit, "translate") == "no":
            continue
        if (target := _fill_target(unit, context)) is None:
            continue
        if is_version_2:  # "translated" is the state that precedes "reviewed".
            unit.set("state", "translated")
            unit.set("subState", "dragoman:needs-review")
        else:
            target.set("state", "needs-review-translation")
            if root.get("version") == "1.2":
                target.set("state-qualifier", "mt-suggestion")
            if unit.get("approved"):
                unit.set("approved", "no")
    return serialize_xml(root, data)


def _update_language(holder: Element, attribute: str, context: FilterContext) -> None:
    declared = holder.get(attribute, "")
    if not context.target_locale or is_same_language(declared, context.languages[1]):
        return
    if any(map(has_text, holder.iter("{*}target"))):
        check_target_language(declared, context)
    holder.set(attribute, context.target_locale.tag)
    for target in holder.iter("{*}target"):
        if target.get(XML_NAMESPACE + "lang"):
            target.set(XML_NAMESPACE + "lang", context.target_locale.tag)


def _fill_target(unit: Element, context: FilterContext) -> Element | None:
    """Returns the target if anything was written to it."""
    sources = list(unit.iterchildren("{*}source", "{*}seg-source"))
    if not sources or not (has_text(source := sources[-1]) or len(source)):
        return None
    if (target := unit.find("{*}target")) is None:
        source.addnext(target := create_element(source, "target"))
        target.tail, source.tail = source.tail, unit.text  # The indentation.
        if space := source.get(XML_NAMESPACE + "space"):
            target.set(XML_NAMESPACE + "space", space)

    source_segments, target_segments = _find_segments(source), _find_segments(target)
    if source_segments and target_segments:
        pairs = [
            (source_segments[key], segment)
            for key, segment in target_segments.items()
            if key in source_segments and _is_empty(segment)
        ]
    elif not _is_empty(target):
        return None
    elif source_segments:
        set_content(target, iterate_content(deepcopy(source)))
        pairs = list(zip(source_segments.values(), _find_segments(target).values(), strict=True))
    else:
        pairs = [(source, target)]
    for source_part, target_part in pairs:
        nodes = _read_nodes(deepcopy(source_part))
        set_content(target_part, _render_nodes(context.translate_nodes(nodes) or nodes))
    return target if pairs else None


def _is_empty(target: Element) -> bool:
    return not has_text(target) and target.find("{*}*") is None


def _find_segments(element: Element) -> dict[str | None, Element]:
    """XLIFF 1.2 may mark the sentences of a unit, with equal ids in source and target."""
    return {mark.get("mid"): mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"}


def _read_nodes(element: Element) -> list[Node[_Codes]]:
    nodes: list[Node[_Codes]] = []
    starts: list[tuple[Element, int]] = []
    for item in iterate_content(element):
        if isinstance(item, str):
            nodes.append(item)
        elif (name := get_local_name(item)) in _CONTAINERS and not _is_protected(item):
            nodes.append(Pair((item,), _read_nodes(item)))
        elif starts and _is_code_pair(starts[-1][0], item):
            start_code, index = starts.pop()
            nodes[index:] = [Pair((start_code, item), nodes[index + 1 :])]
        else:
            if name in _END_CODES and len(starts) < 32:
                starts.append((item, len(nodes)))
            nodes.append(Atom((item,), is_field=name in _FIELDS))
    return nodes


def _is_protected(element: Element) -> bool:
    return element.get("translate") == "no" or element.get("mtype") == "protected"


def _is_code_pair(start: Element, end: Element) -> bool:
    end_id = end.get("startRef") or end.get("rid") or end.get("id")
    is_same_id = end_id == (start.get("rid") or start.get("id"))
    return get_local_name(end) == _END_CODES[get_local_name(start)] and is_same_id


def _render_nodes(nodes: Sequence[Node[_Codes]]) -> Iterator[str | Element]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        elif isinstance(node, Atom):
            yield node.value[0]
        elif len(node.value) == 2:
            yield from (node.value[0], *_render_nodes(node.children), node.value[1])
        else:
            set_content(node.value[0], _render_nodes(node.children))
            yield node.value[0]
