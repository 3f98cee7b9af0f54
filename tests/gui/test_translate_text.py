from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QTextCursor
from window_driver import TranslationDriver, wait_until

from dragoman.core.inference.results import DecodingTrace, Token
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model, save_model
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.text.segments import Sentence
from dragoman.gui.translate.segmented_text import ALL_TOKENS, SegmentState


@pytest.fixture
def driver(translation_driver):
    return translation_driver


@pytest.fixture
def tab(driver, textbook_path):
    """The tab with a textbook model and its V2 decoder."""
    driver.select_model(textbook_path)
    driver.press_keys("Ctrl+3")
    return driver.tab


@pytest.fixture(scope="module")
def get_expected(textbook_path):
    translator = Translator(load_model(textbook_path))
    return lambda text, decoder="v2": translator.translate([text], decoder)[0].text


def test_each_decoder_translates_typed_text(driver, tab, get_expected, qtbot):
    qtbot.keyClicks(tab.source, "I lost. He's calm.")
    for number, decoder in enumerate(["original", "v1", "v2"], 1):
        driver.press_keys(f"Ctrl+{number}")
        assert driver.wait_until_idle() == get_expected("I lost. He's calm.", decoder)
        assert tab.decoder_selector.explanation.text() == DECODER_VARIANTS[decoder].explanation


def test_example_fills_the_empty_pane(driver):
    examples = driver.tab.source_pane.examples
    examples.chips["Where is the station?"].click()
    assert "gare" in driver.wait_until_idle()
    assert not examples.isVisible()
    driver.press_keys("Ctrl+L")
    assert examples.isVisible()


def test_animation_shows_one_token_at_a_time(driver, tab):
    driver.wait_until_idle()
    tab.options.pace_actions[3].trigger()
    outputs = driver.record_outputs()
    words = driver.translate_text("I'm home.").split()
    assert len(words) > 2
    assert outputs == [" ".join(words[: count + 1]) for count in range(len(words))]


def test_unchanged_sentence_is_neither_decoded_nor_animated_again(driver, tab, get_expected, qtbot):
    first_output = driver.translate_text("I lost.")
    trace = tab.controller.state.focused_segment.trace
    tab.options.pace_actions[1].trigger()
    outputs = driver.record_outputs()
    qtbot.keyClicks(tab.source, " I'm home.", delay=5)
    assert driver.wait_until_idle() == get_expected("I lost. I'm home.")
    assert all(output.startswith(first_output) for output in outputs)
    assert tab.controller.state.document.occurrences[0].state.trace is trace


def test_deleted_sentence_is_restored_from_the_cache(driver, tab):
    driver.translate_text("I lost.")
    trace = tab.controller.state.focused_segment.trace
    driver.translate_text("Go.")
    assert driver.translate_text("I lost.") == trace.text
    assert tab.controller.state.focused_segment.trace is trace


def test_editing_a_sentence_never_blanks_its_translation(driver, tab):
    driver.translate_text("I'm home")
    outputs = driver.record_outputs()
    driver.translate_text("I'm calm.")
    assert outputs
    assert all(outputs)


def test_retry_keeps_the_visible_prefix_and_final_trace_replaces_it():
    def create_trace(*texts):
        tokens = tuple(Token(0, text, text, 1.0, (), None, None) for text in texts)
        return DecodingTrace((), (), tokens, False, False)

    segment, visible_texts = SegmentState(Sentence("x"), visible_count=ALL_TOKENS), []
    segment.start_decoding()
    for texts in ("a", "ab", "abc", "a", "ab", "ab7"):
        segment.update_trace(create_trace(*texts))
        visible_texts.append(segment.text)
    assert visible_texts == ["a", "ab", "abc", "abc", "abc", "ab7"]
    segment.update_trace(create_trace("<b>a</b>", "b", "7"), is_final=True)
    assert (segment.text, segment.is_complete) == ("<b>a</b>b7", True)


def test_long_text_keeps_its_lines_and_follows_an_edit(driver, tab, get_expected):
    words = ["go", "run", "calm", "home", "lost", "tired", "wait", "stop", "help", "happy"]
    text = "\n\n".join(f"I'm {a} {b} {c}." for a in words for b in words for c in words[:3]) + "\n"
    assert driver.translate_text(text) == get_expected(text)
    tab.source.moveCursor(QTextCursor.MoveOperation.Start)
    tab.source.insertPlainText("Go. ")
    assert driver.wait_until_idle() == get_expected(f"Go. {text}")


def test_very_long_paragraph_is_shown_in_parts_and_copied_whole(driver, tab, get_expected):
    text = "I lost. I'm home. " * 1_500 + "Go."
    driver.translate_text(text)
    assert tab.output.blockCount() == 3
    driver.press_keys("Ctrl+Shift+C")
    assert QGuiApplication.clipboard().text() == get_expected(text)


def test_unknown_words_are_underlined_at_utf16_positions(driver, tab):
    driver.translate_text("I'm home. 😀 I'm 𝒳 zyx calm.")
    assert driver.get_highlighted_texts(tab.source)[-2:] == ["𝒳", "zyx"]
    assert "does not know" in tab.source_pane.note.text()
    driver.translate_text("Ample quarterly dividends.")
    assert "a few hundred words" in tab.route_banners.hint.text()
    driver.translate_text("I'm home.")
    assert (driver.get_highlighted_texts(tab.source), tab.route_banners.hint.text()) == ([], "")


@pytest.mark.parametrize(
    "text",
    [
        "<s> I see 😀 <b>you</b>.\n\u00a0\nGo.",
        "# Today\n\n1. Open the door.\n2. Close the window.\n\n```\ncode()\n```\n",
        "I think that the children who live in that big house are\nplaying in the garden today.",
        "```\nonly_code()\n```",
    ],
    ids=["markup", "structure", "hard-wrapped", "no-sentence"],
)
def test_output_equals_the_translator_output(driver, text):
    [expected] = Translator(load_model()).translate([text])
    assert driver.translate_text(text) == expected.text
    assert driver.tab.output.document().blockCount() == text.count("\n") + 1


def test_truncated_output_is_underlined(driver, textbook_path, tmp_path):
    model = load_model(textbook_path)
    # With zero weights all tokens are equally likely, and the first is not EOS.
    zeros = {n: {k: 0 * t for k, t in tensors.items()} for n, tensors in model.weights.items()}
    save_model(replace(model, weights=zeros), tmp_path / "zeros.dragoman")
    driver.select_model(tmp_path / "zeros.dragoman")
    output = driver.translate_text("Go.")
    assert output.startswith("<unk> <unk>")
    assert "maximum length" in driver.tab.output_pane.note.text()
    assert driver.get_highlighted_texts(driver.tab.output) == [output]


def test_right_to_left_text_is_aligned_right(driver, tab):
    middle = tab.source.width() / 2
    driver.translate_text("שלום")
    assert tab.source.cursorRect().x() > middle
    driver.translate_text("Go")
    assert tab.source.cursorRect().x() < middle


def test_copy_skips_the_animation_and_clear_is_undoable(driver, tab, get_expected):
    tab.options.pace_actions[4].trigger()
    tab.source.replace_text("I'm home.")
    state = tab.controller.state
    wait_until(lambda: state.focused_segment and state.focused_segment.is_translated)
    driver.press_keys("Ctrl+Shift+C")
    assert QGuiApplication.clipboard().text() == get_expected("I'm home.")
    driver.press_keys("Ctrl+L")
    assert (driver.wait_until_idle(), tab.source.text()) == ("", "")
    driver.press_keys("Ctrl+Z")
    assert tab.source.text() == "I'm home."


def test_clipboard_is_translated_only_on_request(driver, tab, get_expected):
    clipboard = QGuiApplication.clipboard()
    clipboard.setText("Go.")
    assert driver.wait_until_idle() == ""
    tab.options.clipboard_action.trigger()
    clipboard.setText("I lost.")
    assert driver.wait_until_idle() == get_expected("I lost.")


def test_own_copies_and_passwords_are_not_translated(driver, tab):
    clipboard = QGuiApplication.clipboard()
    tab.options.clipboard_action.trigger()
    output = driver.translate_text("I lost. I'm home.")
    driver.press_keys("Ctrl+Shift+C")
    clipboard.setText(output)  # As a clipboard manager does when it takes ownership.
    for editor in (tab.source, tab.output):
        editor.moveCursor(QTextCursor.MoveOperation.Start)
        editor.moveCursor(QTextCursor.MoveOperation.EndOfWord, QTextCursor.MoveMode.KeepAnchor)
        editor.copy()
    secret = QMimeData()
    secret.setText("password")
    secret.setData("x-kde-passwordManagerHint", b"secret")
    clipboard.setMimeData(secret)
    clipboard.clear()
    assert (driver.wait_until_idle(), tab.source.text()) == (output, "I lost. I'm home.")


def test_options_persist_except_the_original_decoder(driver, tab, open_window):
    driver.wait_until_idle()
    font_size = tab.output.font().pointSize()
    for keys in ("Ctrl+=", "Ctrl+B", "Ctrl+.", "Ctrl+.", "Ctrl+2", "Ctrl+1"):
        driver.press_keys(keys)
    driver.window.close()
    window = open_window()
    assert window.translate_tab.options.token_interval_ms == 70
    TranslationDriver(window).wait_until_idle()
    config = window.translate_tab.controller.state.config
    assert (config.route, config.decoder, config.beam_size) == (tab.routes.route, "v1", 4)
    assert window.translate_tab.output.font().pointSize() == font_size + 2
