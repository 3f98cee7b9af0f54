import copy
import weakref
from dataclasses import replace

import pytest
from fake_hub import copy_published_model
from model_factories import import_relabelled_model
from window_driver import TranslationDriver, wait_until

from dragoman import assets
from dragoman.core.inference.pipeline import load_pipeline
from dragoman.core.models.registry import import_model, rename_model
from dragoman.core.models.routes import find_installed_route
from dragoman.core.models.serialization import load_model, save_model
from dragoman.gui.translate.model_picker import RUN_LABEL

OUT_OF_DOMAIN_TEXT = "I think that the amortized dividend of the conglomerate is not good for you."


@pytest.fixture
def without_bundled_models(monkeypatch):
    monkeypatch.setattr(assets, "BUNDLED_MODELS", ())


def get_model_names(tab):
    return [hop.entry.name for hop in tab.routes.route]


def list_picker_rows(picker):
    picker.click()
    rows = [picker.popup.results.item(row).text() for row in range(picker.popup.results.count())]
    picker.popup.hide()
    return [row.partition("  ·")[0] for row in rows]


@pytest.mark.parametrize("query", ["germ", "Deutsch", "de"])
def test_language_is_found_by_prefix_endonym_or_code(driver, tab, query):
    driver.select_language(tab.language_bar.target_picker, query)
    assert tab.routes.languages == ("en", "de")


def test_languages_persist_and_recent_ones_come_first(driver, tab, open_window):
    driver.select_language(tab.language_bar.target_picker, "no such language")
    tab.language_bar.target_picker.popup.hide()
    driver.select_language(tab.language_bar.target_picker, "swed")
    driver.window.close()
    bar = open_window().translate_tab.language_bar
    assert (bar.source_picker.text(), bar.target_picker.text()) == ("English", "Swedish")
    rows = list_picker_rows(bar.source_picker)
    assert rows[:5] == ["Recent", "English", "Swedish", "French", "All languages"]
    assert len(rows) > 50


def test_selecting_the_other_side_language_swaps_the_direction(driver, tab):
    driver.select_language(tab.language_bar.source_picker, "French")
    assert tab.routes.languages == ("fr", "en")


def test_swap_moves_the_output_to_the_source(driver, tab):
    output = driver.translate_text("The children are playing in the garden.")
    tab.language_bar.swap_button.click()
    assert (tab.routes.languages, tab.source.text()) == (("fr", "en"), output)


def test_text_in_the_target_language_offers_the_swap(driver, tab):
    text, banner = "Je pense que les enfants jouent dans le jardin.", tab.route_banners.hint
    driver.translate_text(text)
    assert banner.text() == "This text seems to be French."
    banner.action_button.click()
    driver.wait_until_idle()
    assert (tab.routes.languages, tab.source.text()) == (("fr", "en"), text)
    assert not banner.isVisible()


def test_pivot_route_is_shown_and_streamed(driver, tab, textbook_path, tmp_path):
    import_relabelled_model(textbook_path, ("sv", "en"), tmp_path)
    tab.context.refresh_models()
    assert not tab.language_bar.pivot_badge.isVisible()
    driver.select_language(tab.language_bar.source_picker, "Swedish")
    [expected] = load_pipeline(find_installed_route(("sv", "fr"))).translate(["I lost."])
    assert driver.translate_text("I lost.") == expected.text
    assert tab.language_bar.pivot_badge.isVisible()
    assert tab.output_pane.pivot_label.text().startswith("English: ")


def test_direction_without_a_model_offers_a_download(driver, tab):
    driver.translate_text("Go.")
    driver.select_language(tab.language_bar.target_picker, "Swedish")
    assert driver.wait_until_idle() == ""
    assert "No installed model" in tab.output.placeholderText()
    assert tab.route_banners.download.download_button.isVisible()
    assert tab.route_banners.download.offer.languages == ("en", "sv")


def test_one_click_downloads_a_model_while_typing_continues(fake_hub, driver, tab):
    fake_hub.publish("google-t5/t5-base", "t5")
    fake_hub.weights_released.clear()
    banner = tab.route_banners.download
    driver.select_model_menu_item("Everyday sentences (bundled)\tEnglish → French")
    driver.translate_text("Thank you.")
    assert (banner.download_button.isVisible(), fake_hub.requests) == (True, [])
    banner.download_button.click()
    wait_until(fake_hub.list_weight_requests)
    assert "gare" in driver.translate_text("Where is the station?")
    assert banner.worker.is_busy
    fake_hub.weights_released.set()
    wait_until(lambda: not banner.worker.is_busy)
    assert "gare" not in driver.wait_until_idle()
    assert [hop.entry.hub_name for hop in tab.routes.route] == ["google-t5/t5-base"]
    driver.select_language(tab.language_bar.target_picker, "German")
    assert [hop.languages for hop in tab.routes.route] == [("en", "de")]


def test_dismissed_offer_returns_for_out_of_domain_text(driver, tab):
    banner = tab.route_banners.download
    banner.dismiss_button.click()
    driver.translate_text("Thank you.")
    assert not banner.isVisible()
    driver.translate_text(OUT_OF_DOMAIN_TEXT)
    assert banner.download_button.isVisible()
    assert "unreliable" in banner.title.text()


def test_half_typed_word_raises_no_warning(driver, tab):
    driver.translate_text("Thank you.")
    tab.controller.scheduler.analysis_timer.setInterval(60_000)
    tab.source.replace_text("Thank you for the stati")
    wait_until(lambda: tab.controller.state.is_current and not tab.controller.scheduler.is_busy)
    assert driver.get_highlighted_texts(tab.source) == ["stati"]
    assert "unreliable" not in tab.route_banners.download.title.text()


def test_other_decoders_of_a_pretrained_model_use_the_bundled_model(driver, tab, tmp_path):
    bundled_output = driver.translate_text("Thank you.")
    driver.select_model(copy_published_model("marian", tmp_path / "marian"))
    pretrained_output, banner = driver.wait_until_idle(), tab.route_banners.substitution
    driver.press_keys("Ctrl+5")
    assert driver.wait_until_idle() == bundled_output != pretrained_output
    assert "bundled English → French model, because marian has only one" in banner.text()
    banner.action_button.click()
    assert (driver.wait_until_idle(), banner.isVisible()) == (pretrained_output, False)
    assert tab.decoder_selector.decoder_actions["pretrained"].isChecked()


def test_missing_decoder_is_disabled_and_can_be_trained(
    driver, tab, textbook_path, tmp_path, qtbot
):
    model = load_model(textbook_path)
    metadata = copy.replace(model.metadata, networks={"v2": model.metadata.networks["v2"]})
    v2_model = replace(model, metadata=metadata, weights={"v2": model.weights["v2"]})
    save_model(v2_model, tmp_path / "v2.dragoman")
    path, selector = driver.select_model(tmp_path / "v2.dragoman"), tab.decoder_selector
    actions = selector.decoder_actions.items()
    disabled = [name for name, action in actions if action.isVisible() and not action.isEnabled()]
    assert disabled == ["v1", "attention", "transformer"]
    [training_action] = selector.training_menu.actions()
    with qtbot.waitSignal(tab.context.fine_tuning_requested) as request:
        training_action.trigger()
    assert request.args == [path, "v1"]
    assert driver.window.tabs.currentWidget() is driver.window.train_tab


def test_model_menu_pins_a_model_and_returns_to_the_best(driver, tab, textbook_path, tmp_path):
    import_relabelled_model(textbook_path, ("Elvish", ""), tmp_path)
    import_relabelled_model(textbook_path, ("en", "fr"), tmp_path)
    driver.select_model_menu_item("Elvish-")
    assert tab.language_bar.source_picker.text() == "Elvish"
    assert driver.translate_text("I lost.")
    driver.select_model_menu_item("en-fr")
    assert tab.language_bar.model_picker.route_name == "en-fr"
    driver.select_model_menu_item("Best installed")
    assert tab.routes.route[0].entry.is_bundled


def test_model_in_use_can_be_renamed_and_deleted(driver, tab, textbook_path):
    context, path = tab.context, driver.select_model(textbook_path)
    output = driver.translate_text("I lost.")
    new_path = rename_model(context.get_model_entry(path), "Mine & yours")
    context.model_renamed.emit(path, new_path)
    context.refresh_models()
    assert (driver.wait_until_idle(), get_model_names(tab)) == (output, ["Mine & yours"])
    new_path.unlink()
    context.refresh_models()
    assert driver.wait_until_idle() != output
    assert tab.routes.route[0].entry.is_bundled


def test_first_installed_model_is_used(without_bundled_models, open_window, textbook_path):
    driver = TranslationDriver(open_window())
    assert driver.translate_text("Go.") == ""
    import_model(textbook_path)
    driver.window.context.refresh_models()
    assert driver.wait_until_idle()


def test_model_that_fails_to_load_is_reported(driver, tab, textbook_path, tmp_path):
    model = load_model(textbook_path)
    weights = {name: dict(list(tensors.items())[1:]) for name, tensors in model.weights.items()}
    save_model(replace(model, weights=weights), tmp_path / "incomplete.dragoman")
    driver.select_model(tmp_path / "incomplete.dragoman")
    assert driver.translate_text("Go.") == ""
    assert next(iter(model.weights["v2"])) in tab.banner.text()
    driver.select_model(textbook_path)
    assert driver.wait_until_idle()
    assert not tab.banner.isVisible()


def test_run_in_progress_is_followed_to_its_saved_model(driver, tab, textbook_path):
    context, model = tab.context, load_model(textbook_path)
    zeros = {n: {k: 0 * t for k, t in tensors.items()} for n, tensors in model.weights.items()}
    context.snapshot_taken.emit(replace(model, weights=zeros))
    driver.select_model_menu_item(RUN_LABEL)
    assert "<unk>" in driver.translate_text("I'm home.")
    context.snapshot_taken.emit(model)
    trained_output = driver.wait_until_idle()
    assert "<unk>" not in trained_output

    tab.output.replace_text("Je suis")
    context.snapshot_taken.emit(replace(model))
    assert driver.wait_until_idle() == "Je suis"

    context.snapshot_taken.emit(None)
    context.run_saved.emit(path := import_model(textbook_path))
    assert (driver.wait_until_idle(), get_model_names(tab)) == (trained_output, [path.stem])


def test_replaced_and_idle_models_are_unloaded(driver, tab, textbook_path):
    def get_model_reference():
        references = []
        tab.controller.run_with_pipeline(
            lambda pipeline: weakref.ref(pipeline.translators[0].model), references.append
        )
        return wait_until(lambda: references)[0]

    driver.translate_text("Go.")
    replaced_model = get_model_reference()
    driver.select_model(textbook_path)
    idle_model = get_model_reference()
    assert replaced_model() is None
    driver.wait_until_idle()
    assert idle_model() is not None
    tab.controller.scheduler.unload_timer.start(1)
    wait_until(lambda: idle_model() is None)
    assert driver.translate_text("I lost.")
