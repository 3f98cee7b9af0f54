import pytest
from training_driver import (
    TrainingDriver,
    click,
    get_cells,
    get_titles,
    select_item,
    write_pairs,
    write_text,
)
from window_driver import wait_until

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.training.options import Budget
from dragoman.gui.train.goals import ADAPT, FROM_SCRATCH, STUDY


@pytest.fixture
def driver(window):
    return TrainingDriver(window)


def test_automatic_values_and_parameter_counts_match_the_run(driver, tmp_path):
    page = driver.open_goal(STUDY)
    driver.use_small_corpus(tmp_path)
    options, fields = page.form.get_options(), page.form.hyperparameters.number_fields
    assert (options.decoders, options.budget) == (("original", "v1", "v2"), Budget(300, "epochs"))
    assert "none held out" in page.message.text()
    wait_until(lambda: fields["learning_rate"].placeholderText() == "Automatic (0.005)")
    assert not fields["heads"].isVisible()
    click(page.form.decoders.check_boxes["transformer"])
    assert fields["heads"].isVisible()

    for width, expected_message in [("wide", "width=NUMBER"), ("4", "from 8"), ("10", "multiple")]:
        fields["heads"].setText("4")
        fields["width"].setText(width)
        assert expected_message in page.message.text()
        assert not page.start_button.isEnabled()
    overrides = {"width": 16, "layers": 1, "heads": 2, "batch_size": 8, "dropout": 0.25}
    for key, value in overrides.items():
        fields[key].setText(str(value))
    wait_until(lambda: "Transformer" in page.preview.text())
    preview = page.preview.text()
    run = driver.train(1)
    assert overrides.items() <= run.settings.items()
    assert f"Transformer {run.metadata.parameter_counts['transformer']:,}" in preview


def test_adapting_leads_from_files_to_a_verdict(driver, fake_hub, open_window, tmp_path):
    driver.open_goal(STUDY).form.hyperparameters.number_fields["learning_rate"].setText("0.02")
    fake_hub.publish("google-t5/t5-base", "t5")
    page, pairs = driver.open_goal(ADAPT), read_corpus(STARTER_READ_OPTIONS).pairs
    assert not page.start_button.isEnabled()
    driver.drop_files(write_pairs(tmp_path / "memory.tsv", pairs[:60]))
    assert "two languages" in page.message.text()
    driver.select_languages("en", "fr")
    driver.drop_files(write_pairs(tmp_path / "more.tsv", pairs[60:100]))
    assert page.form.base_model.entry.is_bundled
    assert not fake_hub.requests
    click(page.download_offer.download_button)
    wait_until(lambda: page.form.recipe == "pretrained")
    assert not page.form.decoders.isVisible()

    run = driver.train(2)
    assert run.metadata.options.overrides == {}
    assert run.corpus_name == "memory.tsv, more.tsv"
    comparison = run.metadata.base_comparison
    driver.window.close()
    driver = TrainingDriver(open_window())
    driver.click_run("English-French adapted")
    assert driver.page.verdict.isVisible()
    assert driver.page.verdict.headline.text() == comparison.headline
    assert f"{comparison.sentence_count} pairs" in driver.page.verdict.summary.text()
    assert get_titles(driver.page.differences)[2:] == ["Before", "After"]
    assert driver.page.differences.rowCount() == len(comparison.differences)

    click(driver.page.compare_button)
    wait_until(lambda: driver.page.has_results)
    assert [row[0] for row in get_cells(driver.page.results.table)] == ["t5-base", run.name]
    assert len(driver.page.results.evaluation.sources) == comparison.sentence_count


def test_overrides_belong_to_one_goal_and_recipe_and_stay_visible(driver, textbook_path):
    driver.context.fine_tuning_requested.emit(driver.install_model(textbook_path), "")
    form = driver.page.form
    form.hyperparameters.number_fields["learning_rate"].setText("0.02")
    select_item(form.base_model, "bundled")
    assert (form.recipe, form.get_options().overrides) == ("standard", {})
    select_item(form.base_model, "model")
    assert form.get_options().overrides == {"learning_rate": 0.02}
    assert form.hyperparameters.grid_widget.isVisible()
    assert not form.hyperparameters.toggle_button.isEnabled()
    assert driver.open_goal(STUDY).form.get_options().overrides == {}
    click(driver.open_goal(ADAPT).form.hyperparameters.reset_button)
    assert form.get_options().overrides == {}


def test_run_that_cannot_work_is_refused_before_it_starts(driver, textbook_path, tmp_path):
    base_path = driver.install_model(textbook_path)
    driver.context.fine_tuning_requested.emit(base_path, "transformer")
    page = driver.page
    options = page.form.get_options()
    assert (options.base_model_path, options.decoders) == (base_path, ("transformer",))
    page.corpora.starter_action.trigger()
    driver.wait_until_corpora_read()
    assert page.start_button.isEnabled()
    click(page.form.decoders.check_boxes["transformer"])
    assert "at least one decoder" in page.message.text()
    assert not page.start_button.isEnabled()

    driver.drop_files(write_text(tmp_path / "de.csv", "English,German\nDog,Hund\n"))
    assert "No installed model translates English → German" in page.message.text()
    assert page.download_offer.isVisible()
    driver.drop_files(write_text(tmp_path / "fr.csv", "English,French\nDog,Chien\n"))
    assert "fr.csv is English → French, not English → German" in page.message.text()
    assert not page.start_button.isEnabled()


def test_only_languages_with_codes_are_offered_adaptation(driver, tmp_path):
    page = driver.open_goal(FROM_SCRATCH)
    driver.drop_files(write_text(tmp_path / "mine.tsv", "Dog\tHund\n"))
    driver.select_languages("en", "Sḵwx̱ <i>")
    assert driver.corpus_view.corpus.languages == ("en", "Sḵwx̱ <i>")
    assert not page.adapt_button.isVisible()
    driver.select_languages("en", "de")
    click(page.adapt_button)
    driver.wait_until_corpora_read()
    assert driver.page.title.text() == ADAPT.title
    assert driver.page.download_offer.offer.languages == ("en", "de")


def test_invalid_settings_fall_back_to_defaults(driver):
    for key, value in {
        "study/corpora": '[{"paths": 3}]',
        "study/textbook/overrides": '{"size": 1, "unknown": 2}',
        "textbook/budget": '{"amount": -1, "unit": "epochs"}',
        "textbook/decoders": '["unknown"]',
        "seed": "-1",
    }.items():
        driver.context.settings.setValue(f"train/{key}", value)
    page = driver.open_goal(STUDY)
    options = page.form.get_options()
    assert (options.budget, options.seed, options.overrides) == (Budget(300, "epochs"), 0, {})
    assert page.start_button.isEnabled()


def test_settings_persist(driver, open_window, tmp_path):
    form = driver.open_goal(FROM_SCRATCH).form
    driver.drop_files(write_text(tmp_path / "mine.tsv", "Dog\tHund\n"))
    click(driver.corpus_view.form.swap_button)
    driver.drop_files(missing_path := write_text(tmp_path / "other.tsv", "Cat\tKatze\n"))
    click(form.decoders.check_boxes["original"])
    form.budget.set_budget(Budget(7, "epochs"))
    form.seed.setValue(5)
    select_item(form.hyperparameters.choice_fields["size"], "Small")
    options = form.get_options()
    assert (options.decoders, options.size_preset) == (("original", "v2", "transformer"), "small")
    driver.window.close()
    missing_path.unlink()

    page = TrainingDriver(open_window()).open_goal(FROM_SCRATCH)
    assert page.form.get_options() == options
    assert page.form.hyperparameters.grid_widget.isVisible()
    assert [corpus.pairs for corpus in page.corpora.get_corpora()] == [[("Hund", "Dog")]]
    assert "other.tsv" in page.banner.text()
