"""Builds sample documents, and translates them with functions in place of a model."""

import io
import zipfile

from lxml import etree

from dragoman.core.documents.document import DocumentOptions
from dragoman.core.documents.loader import open_document
from dragoman.core.documents.tag_notation import format_tags, parse_tags

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "c": "http://schemas.openxmlformats.org/drawingml/2006/chart",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "office": "urn:oasis:names:tc:opendocument:xmlns:office:1.0",
    "style": "urn:oasis:names:tc:opendocument:xmlns:style:1.0",
    "text": "urn:oasis:names:tc:opendocument:xmlns:text:1.0",
    "table": "urn:oasis:names:tc:opendocument:xmlns:table:1.0",
    "fo": "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0",
    "ooo": "http://openoffice.org/2009/office",
}
_DECLARATIONS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())


def write_file(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def get_units(path, languages=("en", "fr"), **options):
    document = open_document(path, languages, DocumentOptions(**options))
    return [format_tags(unit) for unit in document.units]


def translate_with(path, translate, languages=("en", "fr"), **options):
    """`translate` is a function, or a dictionary of some units, in the reviewer's notation."""
    if isinstance(translate, dict):
        assert translate.keys() <= set(get_units(path, languages, **options))
        translate = lambda text, targets=translate: targets.get(text, text)  # noqa: E731
    document = open_document(path, languages, DocumentOptions(**options))
    return document.merge({u: parse_tags(translate(format_tags(u)), u) for u in document.units})


def translate_source(path, source, translate, *arguments, **options):
    return translate_with(write_file(path, source), translate, *arguments, **options).decode()


def create_zip(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in members.items():
            compression = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(name, content, compression)
    return output.getvalue()


def read_members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def select(data, member_name, xpath):
    return etree.fromstring(read_members(data)[member_name]).xpath(xpath, namespaces=NAMESPACES)


def create_xml(root_name, content):
    return f"<{root_name} {_DECLARATIONS}>{content}</{root_name}>"


def create_office_file(parts, other_members=None):
    """`parts` maps a member's name to the end of its content type, its root's name and content."""
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="application/vnd.office.{part_type}+xml"/>'
        for name, (part_type, _, _) in parts.items()
    )
    members = {name: create_xml(root, content) for name, (_, root, content) in parts.items()}
    content_types = {"[Content_Types].xml": f"<Types>{overrides}</Types>"}
    return create_zip(content_types | members | (other_members or {}))


def create_docx(body, **parts):
    """Each keyword is a part type such as `footnotes`, with the content of that part."""
    roots = {"header": "w:hdr", "footer": "w:ftr"}
    return create_office_file(
        {"word/document.xml": ("main", "w:document", f"<w:body>{body}</w:body>")}
        | {f"word/{n}.xml": (n, roots.get(n, f"w:{n}"), content) for n, content in parts.items()},
        {"word/media/image.png": b"\x89PNG image"},
    )


def format_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def format_paragraph(*content):
    runs = (part if part.startswith("<") else format_run(part) for part in content)
    return f"<w:p>{''.join(runs)}</w:p>"


def create_pdf(pages):
    """Each page is a list of (font size, y, text), or None for a page with only a graphic."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for lines in pages:
        stream = "0 0 600 800 re f"
        if lines is not None:
            stream = " ".join(
                f"BT /F {size} Tf 72 {y} Td ({text}) Tj ET" for size, y, text in lines
            )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
    page_references = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{page_references}]>>"
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{table}{trailer}".encode()
