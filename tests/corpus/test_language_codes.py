import pytest

from dragoman.core.common.languages import (
    get_language_code,
    get_language_name,
    is_same_language,
    list_languages,
)


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("en", ["en", "en-GB", "En-uS", "en_US", "eng", " English ", "anglais"]),
        ("zh", ["zh-Hant-TW", "cmn", "Mandarin", "中文"]),
        ("he", ["iw", "heb"]),
        (None, ["", "und", "Elvish", "Go."]),
    ],
)
def test_all_spellings_map_to_one_code(code, spellings):
    assert {get_language_code(spelling) for spelling in spellings} == {code}


def test_custom_names_compare_equal_but_empty_languages_do_not():
    assert get_language_name(" Elvish ") == "Elvish"
    assert is_same_language("Elvish", "ELVISH")
    assert not is_same_language("", "")


def test_languages_are_sorted_by_english_name():
    listed = [entry for entry in list_languages().items() if entry[0] in ("de", "fr", "zh", "und")]
    assert listed == [("zh", "Chinese"), ("fr", "French"), ("de", "German")]
