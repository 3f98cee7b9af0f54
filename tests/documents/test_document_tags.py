from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.documents.inline import Atom, Pair, decode_nodes, encode_nodes, repair_tags
from dragoman.core.documents.tag_notation import format_tags, parse_tags
from dragoman.core.text.inline_tags import InlineTag, TagType, parse_tagged_text, strip_tags

NODES = st.lists(
    st.recursive(
        st.sampled_from(["word ", "x"]) | st.builds(Atom, st.none(), st.booleans()),
        lambda children: st.builds(Pair, st.none(), st.lists(children, max_size=3)),
        max_leaves=5,
    ),
    max_size=4,
)


def list_tags(text):
    return [part for part in parse_tagged_text(text) if isinstance(part, InlineTag)]


def find_nested_pairs(text):
    """Asserts that pairs are properly nested."""
    stack, nested_pairs = [], set()
    for tag in list_tags(text):
        if tag.type is TagType.OPEN:
            nested_pairs |= {(outer, tag.id) for outer in stack}
            stack.append(tag.id)
        elif tag.type is TagType.CLOSE:
            assert stack.pop() == tag.id
    assert not stack
    return nested_pairs


@given(NODES)
def test_valid_tags_survive_encoding_notation_and_repair(nodes):
    table = []
    source = encode_nodes(nodes, table)
    assert encode_nodes(decode_nodes(source, table), []) == source
    assert parse_tags(format_tags(source), source) == source
    assert repair_tags(source, source) == source


@given(NODES, st.data())
def test_repair_makes_any_edit_valid_and_keeps_its_text(nodes, data):
    source = encode_nodes(nodes, [])
    parts = [*map(str, parse_tagged_text(source)), "mot", str(InlineTag(TagType.OPEN, 99))]
    edit = "".join(data.draw(st.lists(st.sampled_from(parts), max_size=15)))
    repaired = repair_tags(source, edit)
    assert strip_tags(repaired) == strip_tags(edit)
    assert sorted(list_tags(repaired)) == sorted(list_tags(source))
    assert find_nested_pairs(repaired) <= find_nested_pairs(source)
    anchor_ids = [tag.id for tag in list_tags(repaired) if tag.type is TagType.ANCHOR]
    assert anchor_ids == sorted(anchor_ids)
