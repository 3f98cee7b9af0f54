"""Finds the parts of an Office Open XML package, and passes each to its filter."""

from urllib.parse import unquote

from dragoman.core.common.errors import DragomanError
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.office.drawing import translate_drawing_part
from dragoman.core.documents.office.spreadsheet import translate_workbook
from dragoman.core.documents.office.word import translate_word_part
from dragoman.core.documents.package import Package

_TEXT_PART_TYPES = frozenset(
    """main header footer footnotes endnotes comments styles slide notesSlide slideLayout
    slideMaster notesMaster handoutMaster chart chartshapes diagramData diagramDrawing""".split()
)


def translate_office_package(package: Package, context: FilterContext) -> None:
    parts = _get_part_types(package)
    if "main" not in parts.values():
        raise DragomanError(f"{context.file_name} is damaged: it has no main document part.")
    if "worksheet" in parts.values():
        translate_workbook(package, parts, context)
        return
    for name in sorted(parts, key=lambda name: parts[name] != "main"):
        if parts[name] in _TEXT_PART_TYPES:
            with package.edit_xml(name) as root:
                if "wordprocessingml" in root.tag:
                    translate_word_part(root, context)
                else:
                    translate_drawing_part(root, context)


def _get_part_types(package: Package) -> dict[str, str]:
    """Maps each XML member to the last component of its content type, such as "footnotes"."""
    content_types = {
        unquote(entry.get("PartName") or entry.get("Extension", "")).lower(): content_type
        for entry in package.read_xml("[Content_Types].xml").iterchildren("{*}*")
        if (content_type := entry.get("ContentType"))
    }
    parts = {}
    for name in package.member_names:
        default = content_types.get(name.rpartition(".")[2].lower(), "")
        content_type = content_types.get("/" + name.lower(), default)
        if content_type.endswith("+xml") and name != "[Content_Types].xml":
            parts[name] = content_type.removesuffix("+xml").rpartition(".")[2]
    return parts
