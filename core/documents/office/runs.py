"""Runs of formatted text, which WordprocessingML, DrawingML and SpreadsheetML share."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from dragoman.core.corpus.xml_parsing import Element
from dragoman.core.documents.inline import Atom, Node, Pair
from dragoman.core.documents.xml_editing import XML_NAMESPACE, create_element

# Editors split runs on these properties, often inside a word, with no visible effect.
_IGNORED_PROPERTIES = frozenset(
    "lang altLang noProof dirty err smtClean kern spacing spc w hint webHidden".split()
)
_DOMINANT_SHARE = 0.8


class Run(NamedTuple):
    properties: Element | None
    text: str


@dataclass(frozen=True)
class Markup:
    """The value of an inline node."""

    properties: Element | None = None  # Of the text directly inside a pair.
    build: Callable[[list[Element]], list[Element]] = list  # Wraps the rendered children.


type _FormatKey = tuple[Hashable, ...]
type Item = Run | Atom[Markup] | Pair[Markup]
type RunFactory = Callable[[Run], Iterable[Element]]


def create_atom(element: Element, is_field: bool = False) -> Atom[Markup]:
    return Atom(Markup(build=lambda _: [element]), is_field)


def group_runs(
    items: Sequence[Item], build: Callable[[list[Element]], list[Element]] = list
) -> Pair[Markup]:
    """Joins runs of equal format. The base format is untagged, and the others become pairs."""
    items = [item for item in items if not isinstance(item, Run) or item.text]
    keys = [_get_format_key(item.properties) if isinstance(item, Run) else () for item in items]
    lengths = Counter[_FormatKey]()
    properties: dict[_FormatKey, Element | None] = {}
    for key, item in zip(keys, items, strict=True):
        if isinstance(item, Run):
            lengths[key] += len(item.text.strip())
            properties.setdefault(key, item.properties)
    base_key = _select_base_key(lengths)

    nodes: list[Node[Markup]] = []
    siblings, current_key = nodes, base_key
    pending_atoms: list[Atom[Markup]] = []  # They join a pair only if its format continues.
    for key, item in zip(keys, items, strict=True):
        if isinstance(item, Atom):
            pending_atoms.append(item)
            continue
        key = base_key if isinstance(item, Pair) else key
        (siblings if key == current_key else nodes).extend(pending_atoms)
        pending_atoms.clear()
        if key != current_key:
            siblings, current_key = nodes if key == base_key else [], key
            if key != base_key:
                nodes.append(Pair(Markup(properties[key]), siblings))
        siblings.append(item.text if isinstance(item, Run) else item)
    return Pair(Markup(properties.get(base_key), build), [*nodes, *pending_atoms])


def render_runs(
    nodes: Sequence[Node[Markup]], properties: Element | None, create_runs: RunFactory
) -> list[Element]:
    elements: list[Element] = []
    for node in nodes:
        if isinstance(node, str):
            elements += create_runs(Run(properties, node))
        elif isinstance(node, Atom):
            elements += node.value.build([])
        else:
            children = render_runs(node.children, node.value.properties, create_runs)
            elements += node.value.build(children)
    return elements


def create_run(relative: Element, properties: Element | None, *content: Element) -> Element:
    run = create_element(relative, "r")
    if properties is not None:
        run.append(deepcopy(properties))
    run.extend(content)
    return run


def create_text(relative: Element, text: str, preserve_space: bool = True) -> Element:
    element = create_element(relative, "t")
    element.text = text
    if preserve_space:
        element.set(XML_NAMESPACE + "space", "preserve")
    return element


def _select_base_key(lengths: Counter[_FormatKey]) -> _FormatKey:
    """The commonest format, or a plainer one if no format dominates.

    Words that the projection leaves outside every pair get this format.
    """
    if not lengths:
        return ()
    [(commonest, length)] = lengths.most_common(1)
    if length >= _DOMINANT_SHARE * lengths.total():
        return commonest
    return min((key for key in lengths if set(key) <= set(commonest)), key=len)


def _get_format_key(properties: Element | None) -> _FormatKey:
    if properties is None:
        return ()
    return _remove_ignored(tuple((each.tag, *each.items()) for each in properties.iter()))


@lru_cache(maxsize=1024)  # A document has many runs and few formats.
def _remove_ignored(elements: tuple[tuple[Any, ...], ...]) -> _FormatKey:
    key = []
    for index, (tag, *attributes) in enumerate(elements):
        visible_attributes = tuple(item for item in attributes if _is_visible(item[0]))
        is_empty = not visible_attributes and (index == 0 or str(tag).endswith("}rFonts"))
        if _is_visible(str(tag)) and not is_empty:
            key.append((tag, visible_attributes))
    return tuple(key)


def _is_visible(qualified_name: str) -> bool:
    return qualified_name.rpartition("}")[2] not in _IGNORED_PROPERTIES
