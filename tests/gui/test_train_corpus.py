import zipfile

import pytest
from PySide6.QtWidgets import QStyleOptionViewItem
from training_driver import TrainingDriver, click, get_cells, get_titles, select_item, write_text
from window_driver import wait_until

from dragoman.core.inference.resources.corrections import save_correction
from dragoman.gui.train.goals import ADAPT, FROM_SCRATCH


@pytest.fixture
def driver(window):
    driver = TrainingDriver(window)
    driver.open_goal(FROM_SCRATCH)
    return driver


def get_corpus_names(driver):
    return [corpus.name for corpus in driver.page.corpora.get_corpora()]


def test_opened_file_replaces_the_starter_corpus(driver, tmp_path):
    assert get_corpus_names(driver) == ["Starter corpus"]
    click(driver.page.corpora.open_button)
    driver.answer_file_dialog(write_text(tmp_path / "a.tsv", "<b>x</b>\tun\nLone\t\nTwo\tdeux\n"))
    driver.wait_until_corpora_read()
    view = driver.corpus_view
    assert get_corpus_names(driver) == ["a.tsv"]
    assert get_cells(view.preview) == [["<b>x</b>", "un"], ["Two", "deux"]]
    assert view.summary.text() == "2 pairs read, 1 skipped"
    assert view.details.text().endswith("line 2")
    assert "memorize" in driver.page.message.text()


def test_two_files_of_pairs_are_two_corpora(driver, tmp_path):
    first = write_text(tmp_path / "first.tsv", "Dog\tChien\n")
    driver.drop_files(first, write_text(tmp_path / "second.tsv", "Cat\tChat\n"))
    assert get_corpus_names(driver) == ["first.tsv", "second.tsv"]
    click(driver.page.corpora.remove_button)
    driver.drop_files(first)
    assert get_corpus_names(driver) == ["first.tsv"]


def test_aligned_files_are_swapped_and_displayed_right_to_left(driver, tmp_path):
    source = write_text(tmp_path / "t.en", "Run!\n")
    driver.drop_files(source, write_text(tmp_path / "t.ar", "اركض!\n"))
    click(driver.corpus_view.form.swap_button)
    driver.wait_until_corpora_read()
    preview = driver.corpus_view.preview
    assert (get_titles(preview), get_cells(preview)) == (["Arabic", "English"], [["اركض!", "Run!"]])
    options = QStyleOptionViewItem(), QStyleOptionViewItem()
    for column, option in enumerate(options):
        preview.itemDelegate().initStyleOption(option, preview.model().index(0, column))
    assert [option.direction.name for option in options] == ["RightToLeft", "LeftToRight"]


def test_ambiguous_archive_asks_for_member_and_columns(driver, tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("narrow.tsv", "Cat\tChat\n")
        archive.writestr("wide.tsv", "The dog.\tLe chien.\tDer Hund.\n")
    driver.drop_files(tmp_path / "both.zip")
    view, form = driver.corpus_view, driver.corpus_view.form
    assert not driver.page.start_button.isEnabled()
    select_item(form.member, "wide")
    driver.wait_until_corpora_read()
    assert "columns" in view.summary.text()
    assert form.member.currentText() == "wide.tsv"
    select_item(form.columns[0], "Hund")
    select_item(form.columns[1], "dog")
    driver.wait_until_corpora_read()
    assert get_cells(view.preview) == [["Der Hund.", "The dog."]]
    click(form.swap_button)
    driver.wait_until_corpora_read()
    assert [combo_box.get_value() for combo_box in form.columns] == [1, 3]
    assert driver.page.start_button.isEnabled()


def test_encoding_can_be_chosen_and_is_remembered(driver, open_window, tmp_path):
    assert driver.corpus_view.form.encoding.currentText() == "Automatic: UTF-8"
    path = tmp_path / "mixed.tsv"
    path.write_bytes("Summer\tL’été\n".encode() + "Coffee\tcafé\n".encode("cp1252"))
    driver.drop_files(path)
    view = driver.corpus_view
    assert "Line 2" in view.summary.text()
    assert view.form.encoding.isVisible()
    select_item(view.form.encoding, "UTF-32")
    driver.wait_until_corpora_read()
    assert (view.corpus, view.form.encoding.isVisible()) == (None, True)
    select_item(view.form.encoding, "Windows-1252")
    driver.wait_until_corpora_read()
    assert get_cells(view.preview)[1] == ["Coffee", "café"]
    driver.window.close()
    [corpus] = TrainingDriver(open_window()).open_goal(FROM_SCRATCH).corpora.get_corpora()
    assert corpus.pairs[1] == ("Coffee", "café")


def test_multilingual_file_asks_for_two_languages(driver, tmp_path):
    driver.drop_files(write_text(tmp_path / "three.csv", "English,French,German\nDog,Chien,Hund\n"))
    english, french, german = driver.corpus_view.form.languages[0].languages
    driver.select_languages(german, french)
    assert get_cells(driver.corpus_view.preview) == [["Hund", "Chien"]]
    driver.select_languages(german, english)
    assert get_cells(driver.corpus_view.preview) == [["Hund", "Dog"]]


def test_unreadable_corpus_blocks_the_run_until_removed(driver, tmp_path):
    driver.drop_files(write_text(tmp_path / "good.tsv", "Dog\tChien\n"))
    source = write_text(tmp_path / "t.en", "a\nb\nc\n")
    driver.drop_files(source, write_text(tmp_path / "t.fr", "a\nb\n"))
    assert all(line_count in driver.corpus_view.summary.text() for line_count in "32")
    assert not driver.page.start_button.isEnabled()
    click(driver.page.corpora.remove_button)
    assert driver.page.start_button.isEnabled()


def test_saved_pairs_are_offered_and_kept_current(driver):
    page = driver.open_goal(ADAPT)
    save_correction(("en", "fr"), "Hi.", "Salut.")
    driver.context.pair_saved.emit()
    [action] = wait_until(lambda: page.corpora.source_button.saved_pair_actions)
    assert action.text() == "English → French: 1 saved pair"
    action.trigger()
    wait_until(page.start_button.isEnabled)
    assert page.form.base_model.entry.is_bundled
    save_correction(("en", "fr"), "Bye.", "Adieu.")
    driver.context.pair_saved.emit()
    wait_until(lambda: driver.corpus_view.preview.rowCount() == 2)
    [corpus] = page.corpora.get_corpora()
    assert set(corpus.pairs) == {("Hi.", "Salut."), ("Bye.", "Adieu.")}
