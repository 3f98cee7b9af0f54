"""Helpers for editing and serializing XML trees."""

from collections.abc import Iterable, Iterator

lazy from lxml import etree

from dragoman.core.corpus.xml_parsing import Element

XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"


def get_namespace(element: Element) -> str:
    """The prefix of a qualified name, braces included: "{uri}", or "" without a namespace."""
    tag = str(element.tag)
    return tag[: tag.find("}") + 1]


def create_element(relative: Element, local_name: str) -> Element:
    """Returns a detached element in the namespace of `relative`."""
    return relative.makeelement(get_namespace(relative) + local_name)


def ensure_child(parent: Element, local_name: str, successors: Iterable[str] = ()) -> Element:
    """Finds or creates a child. A new one precedes `successors`, as the schema's order requires."""
    if (child := parent.find(get_namespace(parent) + local_name)) is None:
        child = create_element(parent, local_name)
        tags = {get_namespace(parent) + name for name in successors}
        indices = (index for index, sibling in enumerate(parent) if sibling.tag in tags)
        parent.insert(next(indices, len(parent)), child)
    return child


def iterate_content(element: Element) -> Iterator[str | Element]:
    """Yields the text and the children of `element` in document order."""
    if element.text:
        yield element.text
    for child in element:
        yield child
        if child.tail:
            yield child.tail


def set_content(element: Element, content: Iterable[str | Element]) -> None:
    """Replaces the text and the children of `element`."""
    items = list(content)  # Building them may move the current children.
    del element[:]
    element.text = None
    last_child = None
    for item in items:
        if not isinstance(item, str):
            item.tail = None
            element.append(last_child := item)
        elif last_child is None:
            element.text = (element.text or "") + item
        else:
            last_child.tail = (last_child.tail or "") + item


def serialize_xml(root: Element, original: bytes) -> bytes:
    """Returns UTF-8, with the line endings and the trailing whitespace of `original`."""
    tree = root.getroottree()
    standalone = b' standalone="yes"' if b'standalone="yes"' in original[:100] else b""
    data = b'<?xml version="1.0" encoding="UTF-8"%s?>\n' % standalone
    data += etree.tostring(tree, encoding="UTF-8", xml_declaration=False)
    data += b"\n" if original.endswith(b"\n") else b""
    return data.replace(b"\n", b"\r\n") if b"\r\n" in original[:1000] else data


def has_text(element: Element) -> bool:
    return any(text.strip() for text in element.itertext())
