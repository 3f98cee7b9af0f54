import pytest
from fake_hub import copy_published_model
from window_driver import wait_until

from dragoman.gui.models.add_model_dialog import AddModelDialog
from dragoman.gui.workers import Worker

HUB_NAME = "Helsinki-NLP/opus-mt-tc-big-en-fr"


@pytest.fixture
def published(fake_hub):
    return fake_hub.publish(HUB_NAME, "marian")


@pytest.fixture
def local_directory(tmp_path):
    return copy_published_model("marian", tmp_path / "نموذج")


def open_dialog(window, for_training=False, languages=("en", "fr")):
    window.context.model_installation_requested.emit(languages, for_training)
    return window.findChild(AddModelDialog)


def click_add(dialog, signal):
    """Returns the arguments of the next `signal`."""
    emissions = []
    signal.connect(lambda *arguments: emissions.append(arguments))
    dialog.add_button.click()
    return wait_until(lambda: emissions)[0]


def test_size_is_confirmed_before_the_download(fake_hub, published, window):
    dialog = open_dialog(window)
    assert (dialog.name_box.currentText(), fake_hub.requests) == (HUB_NAME, [])
    assert "opus-mt-tc-big-en-fr: about 470 MB, CC BY 4.0" in dialog.candidates_label.text()
    click_add(dialog, dialog.size_worker.succeeded)
    size_bytes = sum(path.stat().st_size for path in published.iterdir())
    assert dialog.add_button.text() == f"&Download {size_bytes / 1e6:.1f} MB"
    assert not fake_hub.list_weight_requests()
    [path] = click_add(dialog, window.context.translation_requested)
    entry = window.context.get_model_entry(path)
    assert (entry.name, entry.metadata.languages) == ("opus-mt-tc-big-en-fr", ("en", "fr"))


def test_changing_the_name_discards_the_confirmation(published, window):
    dialog = open_dialog(window)
    click_add(dialog, dialog.size_worker.succeeded)
    dialog.name_box.setEditText("nobody/nothing")
    click_add(dialog, dialog.size_worker.failed)
    assert dialog.status_banner.text() == "Hugging Face has no public model named nobody/nothing."
    assert dialog.add_button.isEnabled()


def test_directory_is_added_for_training_without_the_network(fake_hub, window, local_directory):
    dialog = open_dialog(window, for_training=True)
    dialog.name_box.setEditText(str(local_directory))
    path, decoder = click_add(dialog, window.context.fine_tuning_requested)
    assert (window.context.get_model_entry(path).name, decoder, fake_hub.requests) == (
        "نموذج",
        "",
        [],
    )


def test_model_for_other_languages_is_not_added(window, local_directory, home):
    dialog = open_dialog(window, languages=("de", "en"))
    dialog.name_box.setEditText(str(local_directory))
    click_add(dialog, dialog.install_worker.failed)
    assert "not German → English" in dialog.status_banner.text()
    assert not list(home.glob("models/*"))


def test_cancelled_download_installs_nothing(fake_hub, published, window, home):
    dialog = open_dialog(window)
    click_add(dialog, dialog.size_worker.succeeded)
    fake_hub.weights_released.clear()
    dialog.add_button.click()
    wait_until(lambda: fake_hub.list_weight_requests() and " of " in dialog.status_banner.text())
    dialog.cancel_button.click()
    fake_hub.weights_released.set()
    Worker.cancel_and_join_all()
    assert [*home.glob("models/*"), *home.glob("cache/pretrained/*/*")] == []


def test_candidates_follow_the_languages_but_keep_a_typed_name(window):
    dialog = open_dialog(window, languages=("", ""))
    assert not dialog.add_button.isEnabled()
    dialog.source_picker.select_language("fr")
    dialog.target_picker.select_language("de")
    assert dialog.name_box.currentText() == "Helsinki-NLP/opus-mt-fr-de"
    dialog.name_box.setEditText("my/own")
    dialog.target_picker.select_language("en")
    assert dialog.name_box.currentText() == "my/own"
    assert dialog.name_box.itemText(0).endswith("fr-en")
