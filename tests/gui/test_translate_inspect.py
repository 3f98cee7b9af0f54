import csv
from xml.etree import ElementTree

import pytest
from fake_hub import copy_published_model
from model_factories import import_relabelled_model
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QTextCursor, QTextDocumentFragment
from PySide6.QtWidgets import QFileDialog
from window_driver import wait_until

from dragoman.core.evaluation.metrics import compute_d2l_bleu, compute_sentence_chrf
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model
from dragoman.core.text.segments import Sentence
from dragoman.gui.translate.inspector.attention_view import BOS_LABEL


@pytest.fixture(scope="module")
def decode(textbook_path):
    translator = Translator(load_model(textbook_path))
    return lambda text, *arguments: [*translator.stream_translation(Sentence(text), *arguments)][-1]


@pytest.fixture
def inspector(driver, textbook_path):
    driver.select_model(textbook_path)
    driver.press_keys("Ctrl+3")
    return driver.tab.inspector


@pytest.fixture
def driver(translation_driver):
    return translation_driver


def get_cursor_point(editor, position):
    cursor = QTextCursor(editor.document())
    cursor.setPosition(position)
    return editor.cursorRect(cursor).center()


def export_figure(button, path):
    """Saves to `path` through the button's menu and file dialog."""
    assert button.isVisible()
    button.format_actions[path.suffix[1:]].trigger()
    [dialog] = [
        dialog for dialog in button.window().findChildren(QFileDialog) if dialog.isVisible()
    ]
    dialog.hide()  # A visible dialog ignores `selectFile`.
    dialog.selectFile(str(path))
    dialog.accept()
    return path


def read_csv(path):
    lines = path.read_text("utf-8-sig").splitlines()
    return list(csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC))


def select_option(combo_box, index):
    combo_box.setCurrentIndex(index)
    combo_box.activated.emit(index)


def test_comparison_marks_first_difference_and_scores_each_decoder(driver, inspector, decode):
    driver.window.tabs.setCurrentIndex(1)
    sources = (
        f"{subject} {word}." for subject in ("He's", "I'm", "Be") for word in ("calm", "home", "ok")
    )
    source = next(s for s in sources if decode(s, "v1").ids != decode(s, "v2").ids)
    path = driver.tab.routes.route[0].entry.path
    driver.window.context.comparison_requested.emit(path, source, "Il est calme.")
    driver.wait_until_idle()
    assert inspector.comparison.isVisible()
    baseline, difference_count = decode(source, "v2"), 0
    for name in ("original", "v1", "v2"):
        card, expected = inspector.comparison.cards[name], decode(source, name)
        bleu, chrf = (
            compute_d2l_bleu(expected.text, "il est calme ."),
            compute_sentence_chrf(expected.text, ["il est calme ."]),
        )
        assert card.scores.text() == f"BLEU {bleu:.3f} · chrF {chrf:.1f}"
        output = QTextDocumentFragment.fromHtml(card.output.text()).toPlainText()
        assert output.removesuffix(" <end>") == expected.text
        if expected.ids != baseline.ids:
            first = next(n for n, token in enumerate(expected.ids) if token != baseline.ids[n])
            assert card.status.text().startswith(f"Differs at token {first + 1}")
            difference_count += 1
    assert difference_count
    assert not inspector.comparison.cards["transformer"].isVisible()


def test_original_differs_from_v2_on_each_drift_example(driver):
    driver.wait_until_idle()
    driver.press_keys("F3")
    examples, decoders = (
        driver.tab.inspector.drift.example_menu,
        driver.tab.decoder_selector.decoder_actions,
    )
    examples.aboutToShow.emit()
    assert examples.actions()
    for example in examples.actions():
        example.trigger()
        decoders["original"].trigger()
        original_output = driver.wait_until_idle()
        decoders["v2"].trigger()
        assert original_output != driver.wait_until_idle()


def test_only_original_drifts_from_its_second_token(driver, inspector, decode):
    driver.press_keys("F3")
    inspector.drift.example_menu.aboutToShow.emit()
    inspector.drift.example_menu.actions()[1].trigger()
    driver.wait_until_idle()
    chart_tokens = inspector.drift.chart.tokens
    curves = {name: [token.drift for token in tokens] for name, tokens in chart_tokens.items()}
    assert curves["original"] == [token.drift for token in decode("I'm lost.", "original").tokens]
    assert curves["original"][0] == 0 < curves["original"][1]
    assert set(curves["v1"]) == set(curves["v2"]) == {0}
    assert inspector.drift.diagram.decoder == "original"


@pytest.mark.parametrize("keys", ["Ctrl+4", "Ctrl+5"])
def test_hovering_over_the_output_highlights_its_attention(driver, standard_path, keys, qtbot):
    driver.select_model(standard_path)
    tab, heat_map = driver.tab, driver.tab.inspector.attention.heat_map
    driver.press_keys(keys)
    driver.press_keys("F4")
    driver.translate_text("I am very happy")
    assert heat_map.column_labels[0] == "I"
    tokens = tab.controller.state.focused_segment.trace.tokens
    assert [sum(row) for row in heat_map.weights] == pytest.approx([1] * len(tokens), abs=1e-4)
    assert not driver.get_highlighted_texts(tab.source)

    qtbot.mouseMove(tab.source.viewport(), QPoint(1, 1))
    qtbot.mouseMove(tab.output.viewport(), get_cursor_point(tab.output, 1))
    assert heat_map.highlighted_row == 0
    _, top_label = max(zip(tokens[0].attention[:-1], heat_map.column_labels, strict=False))
    assert top_label in driver.get_highlighted_texts(tab.source)
    qtbot.keyClick(heat_map, Qt.Key.Key_Down)
    assert driver.get_highlighted_texts(tab.output)[-1] == tokens[1].text.lstrip()

    driver.press_keys("Ctrl+3")
    driver.wait_until_idle()
    assert "no attention" in tab.inspector.empty_state.title.text()
    assert tab.inspector.empty_state.isVisible()


def test_clicked_token_can_be_replaced_by_an_alternative(driver, inspector, decode, qtbot):
    tab, panel, expected = driver.tab, inspector.probability, decode("I'm home.", "v2")
    driver.press_keys("F5")
    initial_output = driver.translate_text("Go. I'm home.")
    assert list(filter(None, driver.get_highlighted_texts(tab.output))) == initial_output.split()
    second_word = len(initial_output) - len(expected.text) + len(expected.tokens[0].text) + 2
    qtbot.mouseClick(
        tab.output.viewport(),
        Qt.MouseButton.LeftButton,
        pos=get_cursor_point(tab.output, second_word),
    )
    alternatives = expected.tokens[1].alternatives
    assert [c.text().removeprefix("✓ ") for c in panel.alternative_buttons] == [
        a.label for a in alternatives
    ]
    assert panel.probability_labels[0].text() == f"{alternatives[0].probability:.1%}"

    panel.alternative_buttons[2].click()
    forced = decode("I'm home.", "v2", (expected.ids[0], alternatives[2].id))
    assert driver.wait_until_idle() == initial_output.removesuffix(expected.text) + forced.text
    panel.undo_button.click()
    assert driver.wait_until_idle() == initial_output


def test_token_can_be_forced_by_keyboard(driver, inspector, decode):
    expected = decode("I'm home.", "v2")
    driver.translate_text("I'm home.")
    for keys in ("F5", "Right", "2"):
        driver.press_keys(keys)
    forced = expected.ids[0], expected.tokens[1].alternatives[1].id
    assert driver.wait_until_idle() == decode("I'm home.", "v2", forced).text != expected.text


def test_decoding_can_be_stepped(driver, inspector):
    words = driver.translate_text("I'm home.").split()
    for count in (1, 2):
        driver.press_keys("F7")
        assert driver.wait_until_idle().split() == words[:count]
        assert inspector.probability.chart.selected_index == count - 1
    driver.press_keys("F8")
    assert driver.wait_until_idle().split() == words


def test_sentence_of_a_long_text_can_be_inspected(driver, inspector, decode):
    driver.translate_text("".join(f"Go {number}.\n" for number in range(30)) + "I lost.")
    driver.press_keys("F5")
    driver.wait_until_idle()
    labels = [token.label for token in inspector.probability.chart.tokens]
    assert labels == [token.label for token in decode("I lost.", "v2").tokens]
    assert inspector.sentence_label.text().startswith("Sentence 31 of 31")


def test_n_best_entry_can_be_selected(driver, inspector, textbook_path):
    driver.translate_text("I lost.")
    driver.press_keys("F6")
    assert "Choose a beam" in inspector.empty_state.description.text()
    driver.press_keys("Ctrl+B")
    n_best = Translator(load_model(textbook_path)).get_n_best(Sentence("I lost."), "v2", 4)
    assert driver.wait_until_idle() == n_best[0].text
    table = inspector.n_best.table
    assert [table.get_cell(row, 2) for row in range(4)] == [entry.text for entry in n_best]
    table.setFocus()
    table.setCurrentCell(2, 2)
    driver.press_keys("Return")
    assert driver.wait_until_idle() == n_best[2].text


@pytest.mark.parametrize("family", ["transformer", "t5", "marian"])
def test_attention_is_shown_by_type_layer_and_head(driver, standard_path, family, tmp_path):
    is_pretrained = family != "transformer"
    path = copy_published_model(family, tmp_path / family) if is_pretrained else standard_path
    path, decoder = driver.select_model(path), "pretrained" if is_pretrained else family
    driver.tab.routes.select_decoder(decoder)
    driver.press_keys("F4")
    driver.translate_text("I am happy.")
    panel, trace = driver.tab.inspector.attention, driver.tab.controller.state.focused_segment.trace
    engine, heat_map = Translator(load_model(path)).engine, panel.heat_map
    [maps] = engine.compute_attention([trace.source_ids], [trace.ids], decoder)
    source_labels, output_labels = list(trace.source_labels), [t.label for t in trace.tokens]

    def assert_weights(expected):
        driver.wait_until_idle()
        assert (len(heat_map.row_labels), len(heat_map.column_labels)) == expected.shape
        assert heat_map.weights == [pytest.approx(row, abs=1e-4) for row in expected.tolist()]

    for name, expected_labels in {
        "encoder": (source_labels, source_labels),
        "decoder": (output_labels, [BOS_LABEL, *output_labels[:-1]]),
        "cross": (output_labels, source_labels),
    }.items():
        weights = getattr(maps, name)
        panel.type_actions[name].trigger()
        assert_weights(weights.mean(dim=(0, 1)))
        assert (list(heat_map.row_labels), list(heat_map.column_labels)) == expected_labels
        select_option(panel.layer_box, len(weights))
        assert_weights(weights[-1].mean(dim=0))
        select_option(panel.head_box, 2)
        assert_weights(weights[-1, 1])
        select_option(panel.layer_box, 0)
        assert_weights(weights[:, 1].mean(dim=0))
        select_option(panel.head_box, 0)

    for keys in ("F2", "F3", "F5"):
        driver.press_keys(keys)
        driver.wait_until_idle()
        assert driver.tab.inspector.current_panel.isVisible()
    assert driver.tab.inspector.drift.diagram.decoder == decoder
    assert driver.tab.inspector.probability.chart.tokens == trace.tokens


def test_gru_attention_falls_back_to_its_only_matrix(driver, standard_path):
    driver.select_model(standard_path)
    driver.press_keys("Ctrl+5")
    driver.press_keys("F4")
    driver.translate_text("I am happy.")
    panel = driver.tab.inspector.attention
    panel.type_actions["encoder"].trigger()
    select_option(panel.head_box, 2)
    driver.press_keys("Ctrl+4")
    driver.wait_until_idle()
    tokens = driver.tab.controller.state.focused_segment.trace.tokens
    assert panel.heat_map.weights == [pytest.approx(token.attention, abs=1e-4) for token in tokens]
    assert panel.type_actions["cross"].isChecked()
    assert not panel.type_actions["encoder"].isEnabled()
    assert not panel.head_box.isEnabled()


def test_pivot_route_inspects_the_last_model(driver, textbook_path, tmp_path):
    import_relabelled_model(textbook_path, ("sv", "en"), tmp_path)
    tab, inspector = driver.tab, driver.tab.inspector
    tab.context.refresh_models()
    driver.select_language(tab.language_bar.source_picker, "Swedish")
    driver.press_keys("F4")
    output = driver.translate_text("I lost.")
    trace, heat_map = tab.controller.state.focused_segment.trace, inspector.attention.heat_map
    assert trace.pivot_text
    assert heat_map.column_labels == trace.source_labels
    assert [len(row) for row in heat_map.weights] == [len(trace.source_ids)] * len(trace.tokens)
    assert "intermediate" in inspector.attention.description.text()
    driver.press_keys("F3")
    driver.wait_until_idle()
    assert inspector.drift.chart.tokens["original"][1].drift > 0
    driver.press_keys("F5")
    driver.press_keys("2")
    assert driver.wait_until_idle() != output


def test_memory_match_is_inspected_by_decoding(driver, inspector, decode):
    driver.translate_text("I lost.")
    driver.tab.output.replace_text("Perdu, hélas.")
    driver.press_keys("Ctrl+S")
    driver.translate_text("Go.")
    wait_until(lambda: driver.translate_text("I lost.") == "Perdu, hélas.")
    assert driver.tab.controller.state.focused_segment.is_from_memory
    expected = decode("I lost.", "v2")
    for keys in ("F2", "F5"):
        driver.press_keys(keys)
        assert driver.wait_until_idle() == "Perdu, hélas."
    assert tuple(token.id for token in inspector.probability.chart.tokens) == expected.ids
    card_text = inspector.comparison.cards["v2"].output.text()
    assert QTextDocumentFragment.fromHtml(card_text).toPlainText() == expected.text


def test_every_figure_is_exported(driver, tmp_path):
    inspector, tables = driver.tab.inspector, {}
    driver.translate_text("I am happy.")
    tokens = driver.tab.controller.state.focused_segment.trace.tokens
    for name, panel, figure, button, label in (
        (
            "diagram",
            inspector.drift,
            inspector.drift.diagram,
            inspector.drift.diagram_export_button,
            "Encoder",
        ),
        ("drift", inspector.drift, inspector.drift.chart, inspector.export_button, "Original"),
        (
            "attention",
            inspector.attention,
            inspector.attention.heat_map,
            inspector.export_button,
            "happy",
        ),
        (
            "probability",
            inspector.probability,
            inspector.probability.chart,
            inspector.export_button,
            tokens[0].label,
        ),
    ):
        inspector.open_panel(panel)
        driver.wait_until_idle()
        svg = ElementTree.parse(export_figure(button, tmp_path / f"{name}.svg"))
        assert label in [text.strip() for text in svg.getroot().itertext()]
        assert QImage(export_figure(button, tmp_path / f"{name}.png")).size() == 2 * figure.size()
        button.menu().aboutToShow.emit()
        if button.format_actions["csv"].isVisible():
            tables[name] = read_csv(export_figure(button, tmp_path / f"{name}.csv"))[1:]

    assert "diagram" not in tables
    assert {row[0] for row in tables["drift"] if row[3] > 0} == {"Original"}
    assert [row[1:] for row in tables["attention"]] == inspector.attention.heat_map.weights
    assert [row[2] for row in tables["probability"]] == [token.probability for token in tokens]
    inspector.open_panel(inspector.comparison)
    driver.wait_until_idle()
    assert not inspector.export_button.isVisible()


def test_export_failure_is_reported(driver, inspector, tmp_path):
    driver.press_keys("F5")
    driver.translate_text("I lost.")
    inspector.export_button.format_actions["svg"].trigger()
    dialog = driver.window.findChild(QFileDialog)
    dialog.hide()
    (tmp_path / "file").touch()
    dialog.selectFile(str(tmp_path / "file" / "chart.svg"))
    dialog.accepted.emit()
    assert "chart.svg" in driver.tab.banner.text()
