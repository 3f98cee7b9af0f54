from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.text.edits import EditedText, apply_edits, edit_tokens

TEXT = "abcdefghijklmnop"


@st.composite
def generate_edits(draw):
    offsets = sorted(draw(st.lists(st.integers(0, len(TEXT)), max_size=8)))
    spans = zip(offsets[::2], offsets[1::2], strict=False)
    return [(span, draw(st.text("XY", max_size=3))) for span in spans]


@given(generate_edits())
def test_unedited_characters_map_in_both_directions(edits):
    edited = EditedText(TEXT).apply(edits)
    for index, character in enumerate(edited.text):
        if character in TEXT:
            original = TEXT.index(character), TEXT.index(character) + 1
            assert edited.map_to_original((index, index + 1)) == original
            assert edited.map_from_original(original) == (index, index + 1)


@given(generate_edits())
def test_unedited_characters_stay_in_their_tokens(edits):
    tokens = ["abc", "", "defgh", "i", "jklmnop", ""]
    edited = edit_tokens(tokens, lambda _: edits)
    assert "".join(edited) == apply_edits(TEXT, edits)
    assert all(set(new) <= set(f"{old}XY") for old, new in zip(tokens, edited, strict=True))
