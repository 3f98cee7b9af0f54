"""SubRip and WebVTT. A sentence is translated whole, then spread over its lines and cues."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import (
    Atom,
    Node,
    Pair,
    decode_nodes,
    encode_nodes,
    get_text,
    has_letters,
)
from dragoman.core.documents.lines import distribute_over_lines
from dragoman.core.text.abbreviations import classify_abbreviation
from dragoman.core.text.inline_tags import InlineTag, TagType, parse_tagged_text

_TIME = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
TIMING_LINE = re.compile(rf"(?<![^\r\n])[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME})")
_TAG = r"</?(?:[bciuvs]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}"
_PREFIX = re.compile(r"(?:\s|[-–—♪♫](?!\d)|>>|&gt;&gt;|\.\.\.|…)*")
_NEW_SPEAKER = re.compile(r"[-–—]|<v[ .]|>>|&gt;")
_SUFFIX_CHARACTERS = " \t♪♫"
_MAX_GAP_SECONDS = 2.0  # A longer pause between two cues ends a sentence.
_MAX_SENTENCE_LINE_COUNT = 8

type _TagPair = tuple[str, str]


@dataclass
class _Line:
    index: int  # In the file.
    cue_index: int
    start_seconds: float
    end_seconds: float
    prefix: str
    nodes: list[Node[_TagPair]]
    suffix: str


def rewrite_subtitles(text: str, context: FilterContext) -> str:
    is_webvtt = text.startswith("WEBVTT")
    parts = re.split(r"(\r*\n|\r)", text)
    lines, line_endings = parts[::2], [*parts[1::2], ""]
    cue_lines = list(_read_cue_lines(lines, is_webvtt))
    for sentence in _group_sentences(cue_lines, context):
        if not (translated := _translate_sentence(sentence, context)):
            continue
        previous_text, previous_line = "", sentence[0]
        for line, nodes in zip(sentence, translated, strict=True):
            content = _render_nodes(nodes, is_webvtt)
            if (
                not content
                and line is not previous_line
                and line.cue_index == previous_line.cue_index
            ):
                line_endings[line.index - 1] = ""  # An empty line would end the cue.
            else:
                content = previous_text = content or previous_text or "…"
            lines[line.index] = line.prefix + content + line.suffix
            previous_line = line
    return "".join(chain.from_iterable(zip(lines, line_endings, strict=True)))


def _read_cue_lines(lines: Sequence[str], is_webvtt: bool) -> Iterator[_Line]:
    timing: tuple[int, float, float] | None = None
    for index, line in enumerate(lines):
        if match := TIMING_LINE.match(line):
            timing = index, _parse_seconds(match[1]), _parse_seconds(match[2])
        elif not line and is_webvtt:  # SubRip players also show text after an empty line.
            timing = None
        elif timing and has_letters(line) and not _is_identifier(lines, index):
            yield _Line(index, *timing, *_parse_line(line, is_webvtt))


def _is_identifier(lines: Sequence[str], index: int) -> bool:
    next_line = lines[index + 1] if index + 1 < len(lines) else ""
    return not lines[index - 1].strip() and bool(TIMING_LINE.match(next_line))


def _parse_seconds(time: str) -> float:
    fields = reversed(time.replace(",", ".").split(":"))
    return sum(float(field) * 60.0**power for power, field in enumerate(fields))


def _parse_line(line: str, is_webvtt: bool) -> tuple[str, list[Node[_TagPair]], str]:
    """Separates the words from the dashes, position codes and styles around the whole line."""
    nodes: list[Node[_TagPair]] = []
    open_tags: list[tuple[str, int]] = []
    for index, part in enumerate(re.split(f"(?i)({_TAG})", line)):
        name = re.split(r"[ .>]", part.lstrip("</").lower())[0]
        if index % 2 == 0:
            nodes += [part] * bool(part)
        elif part.startswith("</") and open_tags and open_tags[-1][0] == name:
            opening, *children = nodes[(start := open_tags.pop()[1]) :]
            assert isinstance(opening, Atom)
            nodes[start:] = [Pair((opening.value[0], part), children)]
        else:
            if name.isalpha() and not part.startswith("</") and len(open_tags) < 32:
                open_tags.append((name, len(nodes)))
            nodes.append(Atom((part, "")))
    prefix, nodes, suffix = _strip_affixes(nodes)
    return prefix, _unescape_nodes(nodes) if is_webvtt else nodes, suffix


def _strip_affixes(nodes: list[Node[_TagPair]]) -> tuple[str, list[Node[_TagPair]], str]:
    prefix = suffix = ""
    while nodes:
        first, last = nodes[0], nodes[-1]
        if isinstance(first, Atom):
            prefix, nodes = prefix + first.value[0], nodes[1:]
        elif isinstance(last, Atom):
            suffix, nodes = last.value[0] + suffix, nodes[:-1]
        elif isinstance(first, str) and (match := _PREFIX.match(first)) and match[0]:
            prefix, nodes = prefix + match[0], [*filter(None, [first[match.end() :]]), *nodes[1:]]
        elif isinstance(last, str) and (stripped := last.rstrip(_SUFFIX_CHARACTERS)) != last:
            suffix, nodes = last[len(stripped) :] + suffix, [*nodes[:-1], *filter(None, [stripped])]
        elif isinstance(first, Pair) and len(nodes) == 1:
            prefix, nodes, suffix = prefix + first.value[0], first.children, first.value[1] + suffix
        else:
            break
    return prefix, nodes, suffix


def _unescape_nodes(nodes: list[Node[_TagPair]]) -> list[Node[_TagPair]]:
    for node in nodes:
        if isinstance(node, Pair):
            node.children = _unescape_nodes(node.children)
    return [html.unescape(node) if isinstance(node, str) else node for node in nodes]


def _group_sentences(lines: Sequence[_Line], context: FilterContext) -> Iterator[list[_Line]]:
    sentence: list[_Line] = []
    for line in lines:
        is_full = context.per_line or len(sentence) == _MAX_SENTENCE_LINE_COUNT
        if sentence and (is_full or not _is_continuation(sentence[-1], line, context.languages[0])):
            yield sentence
            sentence = []
        elif sentence and isinstance(last := sentence[-1].nodes[-1], str):
            # An ellipsis that marks the continuation is no part of the sentence.
            sentence[-1].nodes[-1] = stripped = last.removesuffix("...").removesuffix("…")
            sentence[-1].suffix = last[len(stripped) :] + sentence[-1].suffix
        sentence.append(line)
    if sentence:
        yield sentence


def _is_continuation(previous: _Line, line: _Line, language: str) -> bool:
    before, after = get_text(previous.nodes).rstrip(), get_text(line.nodes).lstrip()
    is_same_cue = previous.cue_index == line.cue_index
    if not before or not after or _NEW_SPEAKER.search(line.prefix):
        return False
    if not is_same_cue and (
        line.start_seconds - previous.end_seconds > _MAX_GAP_SECONDS
        or any(isinstance(node, Atom) for node in (*previous.nodes, *line.nodes))
    ):
        return False
    if re.match(r"[\[(]|[A-Z][A-Z. ]+:", after) or before[-1] in "!?。！？؟।;])":
        return False
    if before.endswith(("...", "…")):
        return after[0].islower()
    if before.endswith("."):
        return classify_abbreviation(before.split()[-1][:-1], language) is not None
    if after[0].islower() or before[-1] in ",，、،":
        return True
    is_song = any(note in previous.suffix + line.prefix for note in "♪♫")
    # Captions without punctuation capitalize each cue, whereas a sentence's last cue ends it.
    is_open = is_same_cue or (before[0].isupper() != before.isupper() and after[-1] in ".!?,")
    return before[-1].isalnum() and not is_song and is_open


def _translate_sentence(
    sentence: Sequence[_Line], context: FilterContext
) -> list[list[Node[_TagPair]]] | None:
    """Returns the nodes of each line."""
    nodes = [node for line in sentence for node in (" ", *line.nodes)][1:]
    if (translated := context.translate_nodes(nodes)) is None:
        return None
    table: list[Atom[_TagPair] | Pair[_TagPair]] = []
    lengths = [len(get_text(line.nodes)) for line in sentence]
    result = []
    open_ids: list[int] = []  # A pair that spans lines is closed and opened again at each break.
    for text in distribute_over_lines(encode_nodes(translated, table), lengths):
        opening = "".join(str(InlineTag(TagType.OPEN, tag_id)) for tag_id in open_ids)
        for part in parse_tagged_text(text):
            if isinstance(part, InlineTag) and part.type is TagType.OPEN:
                open_ids.append(part.id)
            elif isinstance(part, InlineTag) and part.type is TagType.CLOSE:
                open_ids.pop()
        result.append(decode_nodes(opening + text, table))
    return result


def _render_nodes(nodes: Sequence[Node[_TagPair]], is_webvtt: bool) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(html.escape(node, quote=False) if is_webvtt else _neutralize_markup(node))
        else:
            content = _render_nodes(node.children, is_webvtt) if isinstance(node, Pair) else ""
            parts.append(node.value[0] + content + node.value[1])
    return "".join(parts)


def _neutralize_markup(text: str) -> str:
    """SubRip has no escape sequences, so text that players take for markup is replaced."""
    text = re.sub(r"<(?=/?[a-zA-Z])([^<>]*)>", r"‹\1›", text.replace("-->", "→"))
    return text.replace("{\\", "{ \\")
