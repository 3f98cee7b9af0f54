import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.common.languages import (
    get_base_language,
    get_language_distance,
    get_language_name,
    list_languages,
    normalize_language,
)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("pt-BR", ["pt_br", "PT-BR", "Brazilian Portuguese", "Portuguese (Brazil)"]),
        ("zh-Hant", ["zh-hant", "cmn_Hant", "Traditional Chinese", "Chinese (Traditional)"]),
        ("sr-Latn", ["srp_Latn", "sr@latin", "sh"]),
        ("es-419", ["es_419", "Spanish (Latin America)"]),
        ("de", ["deu", "Deutsch", "de-x-at", "de-1996"]),
        ("English (mine)", [" English (mine) "]),
    ],
)
def test_tags_keep_script_and_region(expected, spellings):
    assert set(map(normalize_language, spellings)) == {expected}


@given(
    st.sampled_from([code for code in list_languages() if len(code) == 2]),
    st.sampled_from(["", "-Latn", "-Hant", "-Cyrl", "-Arab"]),
    st.sampled_from(["", "-BR", "-TW", "-419", "-CD", "-LC", "-HK", "-MM"]),
)
def test_name_parses_back_to_its_tag(code, script, region):
    tag = code + script + region
    assert normalize_language(get_language_name(tag)) == normalize_language(tag) == tag
    assert get_base_language(tag) == code


@pytest.mark.parametrize(
    ("requested", "best_first", "unsuitable"),
    [
        ("pt-BR", ["pt-BR", "pt", "pt-PT"], ["es", ""]),
        ("zh-TW", ["zh-TW", "zh-Hant", "zh"], ["zh-Hans", "zh-CN"]),
        ("zh", ["zh", "zh-Hans", "zh-Hant"], ["yue"]),
        ("sr-Latn", ["sr-Latn", "sr"], ["sr-Cyrl"]),
        ("no", ["nb"], ["nn"]),
        ("Elvish", ["ELVISH"], ["en"]),
    ],
)
def test_distance_orders_variants(requested, best_first, unsuitable):
    distances = [get_language_distance(available, requested) for available in best_first]
    assert distances == sorted(set(distances))
    assert distances[0] == 0
    assert {get_language_distance(available, requested) for available in unsuitable} == {None}
