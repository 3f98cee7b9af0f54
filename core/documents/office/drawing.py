"""DrawingML paragraphs: slides, speaker notes, charts and SmartArt."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

from dragoman.core.corpus.xml_parsing import Element, get_local_name
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.office.runs import (
    Item,
    Run,
    create_atom,
    create_run,
    create_text,
    group_runs,
    render_runs,
)
from dragoman.core.documents.xml_editing import create_element, ensure_child

_NAMESPACES = (
    "{http://schemas.openxmlformats.org/drawingml/2006/main}",
    "{http://purl.oclc.org/ooxml/drawingml/main}",
)
_TEMPLATE_ROOTS = {"sldLayout", "sldMaster", "notesMaster", "handoutMaster"}


def translate_drawing_part(root: Element, context: FilterContext) -> None:
    is_template = get_local_name(root) in _TEMPLATE_ROOTS
    for paragraph in _find_elements(root, "p"):
        if not (is_template and _is_prompt(paragraph)):
            _translate_paragraph(paragraph, context)
    if get_local_name(root) == "chartSpace":
        for label in root.iterfind(".//{*}strCache/{*}pt/{*}v"):
            label.text = context.translate_text(label.text or "")
    if locale := context.target_locale:
        for run in _find_elements(root, "r"):
            ensure_child(run, "rPr", ["t"]).set("lang", locale.regional_tag)
        for properties in _find_elements(root, "endParaRPr", "defRPr"):
            if properties.get("lang"):
                properties.set("lang", locale.regional_tag)


def _find_elements(root: Element, *local_names: str) -> list[Element]:
    return list(root.iter(*(namespace + name for namespace in _NAMESPACES for name in local_names)))


def _is_prompt(paragraph: Element) -> bool:
    """Whether the paragraph is a layout's "Click to add" text, which no slide shows."""
    shapes = paragraph.iterancestors("{*}sp")
    placeholders = (each for shape in shapes for each in shape.iterfind("*/*/{*}ph"))
    return any(placeholder.get("type") not in ("ftr", "hdr") for placeholder in placeholders)


def _translate_paragraph(paragraph: Element, context: FilterContext) -> None:
    content = group_runs(list(_read_items(paragraph)))
    if (nodes := context.translate_nodes(content.children)) is None:
        return
    runs = render_runs(nodes, content.value.properties, partial(_create_runs, paragraph))
    paragraph[:] = [*paragraph.findall("{*}pPr"), *runs, *paragraph.findall("{*}endParaRPr")]
    if context.changes_direction and context.target_locale:
        properties = ensure_child(paragraph, "pPr", map(get_local_name, paragraph))
        properties.set("rtl", str(int(context.target_locale.is_right_to_left)))


def _read_items(paragraph: Element) -> Iterator[Item]:
    properties = None
    for child in paragraph:
        match get_local_name(child):
            case "r":
                properties = child.find("{*}rPr")
                yield Run(properties, (child.findtext("{*}t") or "").replace("\n", " "))
            case "br":
                yield Run(child.find("{*}rPr") if properties is None else properties, "\n")
            case "pPr" | "endParaRPr":
                pass
            case _:
                yield create_atom(child, is_field=True)


def _create_runs(paragraph: Element, run: Run) -> Iterator[Element]:
    for index, line in enumerate(run.text.split("\n")):
        if index:
            line_break = create_element(paragraph, "br")
            if run.properties is not None:
                line_break.append(deepcopy(run.properties))
            yield line_break
        if line:
            text = create_text(paragraph, line, preserve_space=False)
            yield create_run(paragraph, run.properties, text)
