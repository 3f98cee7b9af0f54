"""XLIFF 1.2 and 2, with the segment statuses of Trados and memoQ."""

from collections.abc import Iterator

from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.archives import InputFile
from dragoman.core.corpus.pair_cleaning import Row, SkipReason
from dragoman.core.corpus.translation_units import TranslationUnit
from dragoman.core.corpus.xml_parsing import (
    Element,
    extract_text,
    get_inherited_attribute,
    get_line_number,
    get_local_name,
    get_vendor_attribute,
    iterate_elements,
)

_UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
_SKIP_REASONS_BY_VENDOR_STATUS = {
    "Draft": "draft",  # Trados
    "RejectedTranslation": "rejected",
    "RejectedSignOff": "rejected",
    "PartiallyEdited": "draft",  # memoQ
    "MachineTranslated": "draft",
    "Rejected": "rejected",
}


def parse_xliff(file: InputFile, encoding: str | None) -> Iterator[TranslationUnit]:
    for unit in iterate_elements(file, encoding, "trans-unit", "unit"):
        source = get_inherited_attribute(unit, "source-language", "srcLang")
        target = get_inherited_attribute(unit, "target-language", "trgLang")
        tags = source, "" if target == source else target  # A template's label, left unchanged.
        is_version_1 = get_local_name(unit) == "trans-unit"
        rows = _parse_trans_unit(unit) if is_version_1 else _parse_unit(unit)
        is_excluded = get_inherited_attribute(unit, "translate") == "no"
        for line_number, content in rows:
            yield TranslationUnit(
                line_number, tags, "not to be translated" if is_excluded else content
            )


def _parse_trans_unit(unit: Element) -> Iterator[Row]:
    """XLIFF 1.2 may mark the segments of a unit, with the same ids in source and target."""
    line_number = get_line_number(unit)
    sources, targets = (_find_marked_segments(unit, name) for name in ("seg-source", "target"))
    if _get_skip_reason(unit) or not (sources and targets):
        yield line_number, _parse_segment(unit)
        return
    statuses = {
        each.get("id"): each.get("conf", "") for each in unit.iterfind("{*}seg-defs/{*}seg")
    }
    for segment_id, source in sources.items():
        if not (target := targets.get(segment_id, "")).strip():
            yield line_number, "untranslated"
        else:
            # In the id of a split segment, Trados escapes the space on the mark only.
            status = statuses.get(segment_id.replace("_x0020_", " ")) or statuses.get(
                segment_id, ""
            )
            yield line_number, _SKIP_REASONS_BY_VENDOR_STATUS.get(status, (source, target))


def _parse_unit(unit: Element) -> Iterator[Row]:
    """If XLIFF 2's `order` rearranges the targets, only the unit as a whole is a reliable pair."""
    parts = list(unit.iterchildren("{*}segment", "{*}ignorable"))
    target_order = {part: _get_target_order(part, index) for index, part in enumerate(parts, 1)}
    segments = list(unit.iterchildren("{*}segment"))
    if segments == sorted(segments, key=target_order.__getitem__):
        yield from ((get_line_number(segment), _parse_segment(segment)) for segment in segments)
    elif reasons := [each for each in map(_parse_segment, segments) if isinstance(each, str)]:
        yield get_line_number(unit), reasons[0]
    else:
        target_parts = sorted(parts, key=target_order.__getitem__)
        yield (
            get_line_number(unit),
            (_join_parts(parts, "source"), _join_parts(target_parts, "target")),
        )


def _get_target_order(part: Element, default: int) -> int:
    order = next((target.get("order", "") for target in part.iterchildren("{*}target")), "").strip()
    return int(order) if order.isdecimal() and len(order) < 10 else default


def _join_parts(parts: list[Element], side: str) -> str:
    # An ignorable part without a target is the same on both sides.
    texts = (
        extract_text([*part.findall(f"{{*}}{side}"), part.find("{*}source")][0]) for part in parts
    )
    return " ".join(filter(None, map(str.strip, texts)))


def _parse_segment(segment: Element) -> SentencePair | SkipReason:
    source, target = (
        extract_text(segment.find("{*}source")),
        extract_text(segment.find("{*}target")),
    )
    return _get_skip_reason(segment) or ((source, target) if target.strip() else "untranslated")


def _get_skip_reason(segment: Element) -> SkipReason | None:
    target = segment.find("{*}target")
    if target is None:
        return "untranslated"
    state, qualifier = (
        target.get("state") or segment.get("state", ""),
        target.get("state-qualifier", ""),
    )
    is_confirmed = state or segment.get("approved") == "yes"
    if state in _UNTRANSLATED_STATES:
        return "untranslated"
    if "rejected" in state or qualifier.startswith("rejected"):
        return "rejected"
    if state.startswith("needs-") or (qualifier == "fuzzy-match" and not is_confirmed):
        return "fuzzy"
    return _SKIP_REASONS_BY_VENDOR_STATUS.get(get_vendor_attribute(segment, "status"))


def _find_marked_segments(unit: Element, child_name: str) -> dict[str, str]:
    marks = unit.iterfind(f"{{*}}{child_name}//{{*}}mrk[@mtype='seg']")
    return {mark.get("mid", ""): extract_text(mark) for mark in marks}
