import pytest

from dragoman.core.inference.language_detection import should_swap_languages


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Bonjour, comment allez-vous ?", "fr"),
        ("Ich habe den Hund gesehen.", "de"),
        ("Спасибо большое", "ru"),
        ("你好", "zh-Hant"),
    ],
)
def test_a_swap_is_offered_for_text_in_the_target_language_only(text, language):
    assert should_swap_languages(text, ("en", language))
    assert not should_swap_languages(text, (language, "en"))


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        *[
            (text, ("en", "fr"))
            for text in [
                "",
                "12 345 678",
                "déjà vu",
                "Jean-Pierre Dupont",
                "Meet François at the Café de la Gare",
                "https://exemple.fr/je-suis-très-content",
                "Hola, ¿cómo estás hoy, amigo?",
            ]
        ],
        ("iPhone", ("zh", "en")),
        ("Je suis très content de vous voir.", ("Elvish", "fr")),
    ],
)
def test_no_swap_is_offered_on_weak_evidence(text, languages):
    assert not should_swap_languages(text, languages)
