"""The proofing language and the writing direction of a Word document."""

from copy import deepcopy

from dragoman.core.corpus.xml_parsing import Element, get_local_name
from dragoman.core.documents.locales import DocumentLocale
from dragoman.core.documents.xml_editing import create_element, ensure_child, get_namespace

# The elements that follow each of these in the schema's sequence.
_AFTER_LANG = "eastAsianLayout specVanish oMath rPrChange".split()
_AFTER_RTL = ["cs", "em", "lang", *_AFTER_LANG]
_AFTER_BIDI = """adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents
    suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr
    sectPr pPrChange""".split()


def update_languages(root: Element, locale: DocumentLocale) -> None:
    """Sets every proofing language in a part, and the document's default in the styles part."""
    namespace = get_namespace(root)
    if get_local_name(root) == "styles":
        defaults = ensure_child(root, "docDefaults", ["latentStyles", "style"])
        properties = ensure_child(ensure_child(defaults, "rPrDefault", ["pPrDefault"]), "rPr")
        ensure_child(properties, "lang", _AFTER_LANG)
    attribute = "bidi" if locale.is_right_to_left else "eastAsia" if locale.is_east_asian else "val"
    for language in root.iter(namespace + "lang"):
        language.set(namespace + attribute, locale.regional_tag)


def set_direction(paragraph: Element, is_right_to_left: bool) -> None:
    namespace, value = get_namespace(paragraph), str(int(is_right_to_left))
    ensure_child(_ensure_properties(paragraph), "bidi", _AFTER_BIDI).set(namespace + "val", value)
    for text in paragraph.iter(namespace + "t"):
        properties = _ensure_properties(next(text.iterancestors()))
        ensure_child(properties, "rtl", _AFTER_RTL).set(namespace + "val", value)
        # A right-to-left run takes its weight, slant and size from the complex-script properties.
        for name in ("b", "i", "sz") if is_right_to_left else ():
            source = properties.find(namespace + name)
            if source is not None and properties.find(f"{namespace}{name}Cs") is None:
                source.addnext(complex_script := deepcopy(source))
                complex_script.tag += "Cs"


def _ensure_properties(element: Element) -> Element:
    name = get_local_name(element) + "Pr"
    if (properties := element.find(get_namespace(element) + name)) is None:
        element.insert(0, properties := create_element(element, name))
    return properties
