"""Creates a minimal Word file from paragraphs of text."""

import io
import zipfile
from collections.abc import Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

_WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_OFFICE_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


class Paragraph(NamedTuple):
    text: str
    is_heading: bool


def create_docx(paragraphs: Sequence[Paragraph]) -> bytes:
    def format_relationship(relationship_type: str, target: str) -> str:
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="rId1" Target="{target}" Type="http://schemas.openxmlformats.org/'
            f'officeDocument/2006/relationships/{relationship_type}"/></Relationships>'
        )

    heading_properties = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    body = "".join(
        f"<w:p>{heading_properties * is_heading}<w:r><w:t>{escape(text)}</w:t></w:r></w:p>"
        for text, is_heading in paragraphs
    )
    members = {
        "[Content_Types].xml": (
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Override PartName="/word/document.xml" '
            f'ContentType="{_OFFICE_TYPE}.document.main+xml"/>'
            f'<Override PartName="/word/styles.xml" ContentType="{_OFFICE_TYPE}.styles+xml"/>'
            "</Types>"
        ),
        "_rels/.rels": format_relationship("officeDocument", "word/document.xml"),
        "word/_rels/document.xml.rels": format_relationship("styles", "styles.xml"),
        "word/document.xml": (
            f'<w:document xmlns:w="{_WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
        ),
        "word/styles.xml": (
            f'<w:styles xmlns:w="{_WORD_NAMESPACE}"><w:docDefaults>'
            '<w:rPrDefault><w:rPr><w:sz w:val="22"/></w:rPr></w:rPrDefault>'
            '<w:pPrDefault><w:pPr><w:spacing w:after="160"/></w:pPr></w:pPrDefault></w:docDefaults>'
            '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>'
            '<w:pPr><w:keepNext/><w:spacing w:before="240"/><w:outlineLvl w:val="0"/></w:pPr>'
            '<w:rPr><w:b/><w:sz w:val="28"/></w:rPr></w:style></w:styles>'
        ),
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()
