"""A CommonMark parser whose inline tokens keep their source, with GitHub's tables."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline

type _InlineRule = Callable[[StateInline, bool], bool]

# Syntax of common extensions, which is copied. An anchor stands between words.
_EXTENSION = re.compile(
    r"""(?P<anchor>\[\^[^\]\s]+\] | \{[\#:.][^{}\n]{1,200}\} | \{%.{0,500}?%\}
          | (?<!\w):[a-z][a-z0-9_+-]*:(?!\w))
      | \{\{.{0,500}?\}\} | \[\[[^\[\]\n]{1,200}\]\]
      | \$\$[^$]{1,2000}\$\$ | \$(?!\s)[^$\n]{1,200}(?<!\s)\$(?!\d)""",
    re.VERBOSE | re.DOTALL,
)


@cache
def get_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 64}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "extension", _parse_extension)
    parser.inline.ruler.at("backticks", _keep_source(rules_inline.backtick))
    parser.inline.ruler.at("autolink", _keep_source(rules_inline.autolink))
    parser.inline.ruler.at("link", _keep_source(rules_inline.link, label_offset=0))
    parser.inline.ruler.at("image", _keep_source(rules_inline.image, label_offset=1))
    return parser


def _parse_extension(state: StateInline, silent: bool) -> bool:
    match = _EXTENSION.match(state.src, state.pos, state.posMax)
    # While a link's label is scanned, its brackets must be counted one by one.
    if not match or (silent and match[0].startswith("[")):
        return False
    if not silent:
        token = state.push("extension_anchor" if match["anchor"] else "extension", "", 0)
        token.meta["source"] = match[0]
    state.pos = match.end()
    return True


def _keep_source(rule: _InlineRule, label_offset: int | None = None) -> _InlineRule:
    """Adds "source" to the last token of `rule`. With `label_offset`, also "label" and "target"."""

    def parse(state: StateInline, silent: bool) -> bool:
        start, token_count = state.pos, len(state.tokens)
        is_match = rule(state, silent)
        if is_match and len(state.tokens) > token_count:
            meta = state.tokens[-1].meta
            meta["source"] = state.src[start : state.pos]
            if label_offset is not None:
                label_end = state.md.helpers.parseLinkLabel(state, start + label_offset)
                meta["label"] = state.src[start + label_offset + 1 : label_end]
                meta["target"] = state.src[label_end + 1 : state.pos]
        return is_match

    return parse
