"""EPUB 2 and 3: content documents, navigation, title and language."""

import posixpath
from urllib.parse import unquote

from dragoman.core.common.character_encoding import decode_text
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.xml_parsing import Element
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.package import Package
from dragoman.core.documents.web.html_filter import rewrite_xhtml
from dragoman.core.documents.xml_editing import XML_NAMESPACE

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


def translate_epub(package: Package, context: FilterContext) -> None:
    root_file = package.read_xml("META-INF/container.xml").find(".//{*}rootfile")
    if root_file is None:
        raise DragomanError(f"{context.file_name} is damaged: container.xml names no package.")
    package_name = root_file.get("full-path", "")
    with package.edit_xml(package_name) as root:
        for element in root.iter(_DUBLIN_CORE + "title", _DUBLIN_CORE + "description"):
            _translate_element(element, context)
        _update_language(root, context)
        items = [(item.get("href", ""), item.get("media-type")) for item in root.iter("{*}item")]

    encrypted_names = _get_encrypted_names(package)
    for href, media_type in dict.fromkeys(items):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(package_name), unquote(href)))
        if media_type in ("application/xhtml+xml", "text/html") and name in package.member_names:
            if name in encrypted_names:
                raise DragomanError(f"{context.file_name} is encrypted (DRM).")
            package.write(name, rewrite_xhtml(decode_text(package.read(name)), context).encode())
        elif media_type == "application/x-dtbncx+xml" and name not in encrypted_names:
            with package.edit_xml(name) as navigation:
                for path in ("{*}docTitle/{*}text", "{*}navMap//{*}text"):
                    for label in navigation.iterfind(path):
                        _translate_element(label, context)
                _update_language(navigation, context)


def _get_encrypted_names(package: Package) -> set[str]:
    """Books without DRM also list their obfuscated fonts here."""
    if "META-INF/encryption.xml" not in package.member_names:
        return set()
    references = package.read_xml("META-INF/encryption.xml").iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}


def _translate_element(element: Element, context: FilterContext) -> None:
    source = " ".join((element.text or "").split())
    if (target := context.translate_text(source)) != source:
        element.text = target


def _update_language(root: Element, context: FilterContext) -> None:
    if not (locale := context.target_locale):
        return
    if (language := root.find(f".//{_DUBLIN_CORE}language")) is not None:
        language.text = locale.tag
    if root.get(XML_NAMESPACE + "lang"):
        root.set(XML_NAMESPACE + "lang", locale.tag)
    spine = root.find("{*}spine")
    if spine is not None and context.changes_direction and root.get("version", "").startswith("3"):
        spine.set("page-progression-direction", "rtl" if locale.is_right_to_left else "ltr")
