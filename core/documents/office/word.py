"""WordprocessingML paragraphs: the body, tables, text boxes, headers, notes and comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from dragoman.core.corpus.xml_parsing import Element, get_local_name
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import Atom, Pair
from dragoman.core.documents.office.runs import (
    Item,
    Markup,
    Run,
    create_run,
    create_text,
    group_runs,
    render_runs,
)
from dragoman.core.documents.office.word_language import set_direction, update_languages
from dragoman.core.documents.xml_editing import create_element, get_namespace

_CONTAINERS = {"hyperlink", "ins", "moveTo", "smartTag", "customXml", "dir", "bdo", "sdt"}
_CONTAINER_PROPERTIES = {"pPr", "smartTagPr", "customXmlPr"}
_CACHED_STATE = {"proofErr", "lastRenderedPageBreak"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": ""}
_FIELDS = {"fldSimple", "oMath", "sym", "ruby", "pgNum", "sdt", "t"}
# Word validates or generates the content of these content controls.
_VALUE_CONTROLS = {"date", "dropDownList", "comboBox", "checkbox", "citation", "bibliography"}
_VERBATIM_PROPERTIES = "}rFonts", "}rStyle", "}pStyle"
_VERBATIM_VALUE = re.compile(
    r"Wingdings|Webdings|Symbol$|(Source|HTML|Inline)?Code(Block|Char)?$|Verbatim|[A-Z]\w+Tok$"
)


class _Piece(NamedTuple):
    """A child of a run, or a child of a paragraph that is not a run."""

    element: Element
    is_in_run: bool = False
    properties: Element | None = None


def translate_word_part(root: Element, context: FilterContext) -> None:
    namespace = get_namespace(root)
    for paragraph in list(root.iter(namespace + "p")):
        controls = list(paragraph.iterancestors(namespace + "sdt"))
        if any(map(_is_value_control, controls)) or _is_verbatim(paragraph.find("{*}pPr")):
            continue
        content = _read_container(paragraph)
        if (nodes := context.translate_nodes(content.children)) is None:
            continue
        create_runs = partial(_create_runs, paragraph)
        content.value.build(render_runs(nodes, content.value.properties, create_runs))
        for control in (*controls, *paragraph.iter(namespace + "sdt")):
            _remove_data_binding(control)
        if context.changes_direction and context.target_locale:
            set_direction(paragraph, context.target_locale.is_right_to_left)
    if context.target_locale and not context.is_extracting:
        update_languages(root, context.target_locale)


def _read_container(element: Element) -> Pair[Markup]:
    content = element.find("{*}sdtContent") if get_local_name(element) == "sdt" else None
    container = element if content is None else content
    retained = [child for child in container if get_local_name(child) in _CONTAINER_PROPERTIES]

    def build(children: list[Element]) -> list[Element]:
        container[:] = retained + children
        return [element]

    pieces = list(_split_runs(child for child in container if child not in retained))
    return group_runs(list(_read_items(pieces)), build)


def _split_runs(elements: Iterable[Element]) -> Iterator[_Piece]:
    for element in elements:
        if element.tag == get_namespace(element) + "r":
            properties = None
            for child in element:
                if (name := get_local_name(child)) == "rPr":
                    properties = child
                elif name not in _CACHED_STATE:
                    yield _Piece(child, True, properties)
        elif get_local_name(element) not in _CACHED_STATE:
            yield _Piece(element)


def _read_items(pieces: Sequence[_Piece]) -> Iterator[Item]:
    fields = _find_complex_fields(pieces)
    index = 0
    while index < len(pieces):
        if index in fields:
            separator, end = fields[index]
            yield _read_complex_field(pieces[index : end + 1], separator - index)
            index = end
        else:
            if index and _is_word_separator(pieces[index].element, pieces[index - 1].element):
                yield Run(pieces[index - 1].properties, " ")
            yield _read_item(pieces[index])
        index += 1


def _is_word_separator(element: Element, previous: Element) -> bool:
    """A page break or an alignment tab becomes an anchor, which does not separate words."""
    is_break = get_local_name(element) in ("br", "ptab") and bool(element.attrib)
    return is_break and bool((previous.text or "")[-1:].strip())


def _read_item(piece: _Piece) -> Item:
    element, name = piece.element, get_local_name(piece.element)
    if name == "t" and not _is_verbatim(piece.properties):
        return Run(piece.properties, (element.text or "").replace("\n", " "))
    if name in _CHARACTERS and not element.attrib:
        return Run(piece.properties, _CHARACTERS[name])
    if name in _CONTAINERS and not (name == "sdt" and _is_value_control(element)):
        return _read_container(element)
    if name == "fldSimple" and "HYPERLINK" in element.get(get_namespace(element) + "instr", ""):
        return _read_container(element)
    return Atom(Markup(build=lambda _: _build_pieces([piece])), name in _FIELDS)


def _find_complex_fields(pieces: Sequence[_Piece]) -> dict[int, tuple[int, int]]:
    """Maps the index of each field's start to those of its separator and its end.

    A field that continues in another paragraph, such as a table of contents, is left out.
    """
    fields = {}
    stack: list[list[int]] = []
    for index, (element, *_) in enumerate(pieces):
        if get_local_name(element) == "fldChar":
            character_type = element.get(get_namespace(element) + "fldCharType")
            if character_type == "begin":
                stack.append([index])
            elif stack:
                stack[-1].append(index)
                if character_type == "end":
                    start, separator, *_ = stack.pop()
                    fields[start] = separator, index
    return fields


def _read_complex_field(pieces: Sequence[_Piece], separator_index: int) -> Item:
    """The displayed text of a hyperlink is translated. Word computes that of any other field."""
    head, result, tail = (
        pieces[: separator_index + 1],
        pieces[separator_index + 1 : -1],
        pieces[-1:],
    )
    instruction = "".join(piece.element.text or "" for piece in head)
    if result and instruction.lstrip().upper().startswith("HYPERLINK"):
        return group_runs(
            list(_read_items(result)),
            lambda children: [*_build_pieces(head), *children, *_build_pieces(tail)],
        )
    return Atom(Markup(build=lambda _: _build_pieces(pieces)), is_field=bool(result))


def _build_pieces(pieces: Iterable[_Piece]) -> list[Element]:
    return [
        _wrap_in_run(element, properties) if is_in_run else element
        for element, is_in_run, properties in pieces
    ]


def _wrap_in_run(element: Element, properties: Element | None) -> Element:
    original_run = element.getparent()
    assert original_run is not None
    return create_run(original_run, properties, element)


def _create_runs(paragraph: Element, run: Run) -> list[Element]:
    content = [
        create_element(paragraph, "tab" if part == "\t" else "br")
        if part in "\t\n"
        else create_text(paragraph, part)
        for part in re.findall(r"[\t\n]|[^\t\n]+", run.text)
    ]
    return [create_run(paragraph, run.properties, *content)]


def _is_verbatim(properties: Element | None) -> bool:
    """Whether a run or paragraph with these properties is source code, or in a symbol font."""
    for child in () if properties is None else properties:
        if str(child.tag).endswith(_VERBATIM_PROPERTIES) and any(
            _VERBATIM_VALUE.match(str(value))
            for name, value in child.items()
            if str(name).endswith(("}ascii", "}val"))
        ):
            return True
    return False


def _is_value_control(control: Element) -> bool:
    return any(get_local_name(each) in _VALUE_CONTROLS for each in control.iterfind("{*}sdtPr/*"))


def _remove_data_binding(control: Element) -> None:
    """Word would replace the translation with the bound source text on opening the file."""
    if (properties := control.find("{*}sdtPr")) is not None and not _is_value_control(control):
        for binding in properties.findall("{*}dataBinding"):
            properties.remove(binding)
