"""Edits members of a zip-based document, and copies the other members unchanged."""

import copy
import io
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from lxml import etree

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.archives import open_zip
from dragoman.core.corpus.xml_parsing import Element, parse_xml_tree
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.limits import check_markup_size
from dragoman.core.documents.xml_editing import serialize_xml


class Package:
    def __init__(self, archive: zipfile.ZipFile, context: FilterContext) -> None:
        self.member_names = dict.fromkeys(archive.namelist()).keys()
        self._archive = archive
        self._context = context
        self._replacements: dict[str, bytes] = {}

    def read(self, member_name: str) -> bytes:
        if member_name not in self.member_names:
            raise DragomanError(f"{self._context.file_name} is damaged: {member_name} is missing.")
        check_markup_size(
            self.format_name(member_name), self._archive.getinfo(member_name).file_size
        )
        return self._replacements.get(member_name) or self._archive.read(member_name)

    def read_xml(self, member_name: str) -> Element:
        return parse_xml_tree(self.format_name(member_name), self.read(member_name)).getroot()

    def write(self, member_name: str, data: bytes) -> None:
        self._replacements[member_name] = data

    @contextmanager
    def edit_xml(self, member_name: str) -> Iterator[Element]:
        """Yields the member's root element. If the block changes nothing, its bytes are kept."""
        original = self.read(member_name)
        root = parse_xml_tree(self.format_name(member_name), original).getroot()
        if self._context.is_extracting:
            yield root
            return
        unedited = etree.tostring(root)
        yield root
        if etree.tostring(root) != unedited:
            self.write(member_name, serialize_xml(root, original))

    def format_name(self, member_name: str) -> str:
        return f"{member_name} in {self._context.file_name}"

    def serialize(self) -> bytes:
        """Keeps each member's order and compression: ODF and EPUB begin with a stored member."""
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            archive.comment = self._archive.comment
            for name in self.member_names:
                info = self._archive.getinfo(name)
                if name in self._replacements:
                    archive.writestr(copy.copy(info), self._replacements[name])
                    continue
                with (
                    self._archive.open(info) as source,
                    archive.open(copy.copy(info), "w") as target,
                ):
                    shutil.copyfileobj(source, target)
        return output.getvalue()


def rewrite_package(
    edit: Callable[[Package, FilterContext], None], data: bytes, context: FilterContext
) -> bytes:
    with open_zip(context.file_name, data) as archive:
        # A checksum error must be reported before the translation, not when it is saved.
        if context.is_extracting and (member_name := archive.testzip()):
            raise DragomanError(f"{context.file_name} is damaged: {member_name} is corrupt.")
        package = Package(archive, context)
        edit(package, context)
        return b"" if context.is_extracting else package.serialize()
