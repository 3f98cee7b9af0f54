import pytest
from fake_hub import Fault
from window_driver import wait_until

from dragoman.core.models.installation import install_model
from dragoman.gui.models.download_offer_banner import DownloadOfferBanner

T5_BASE = "google-t5/t5-base"


@pytest.fixture
def banner(fake_hub, window):
    fake_hub.publish(T5_BASE, "t5")
    return window.findChild(DownloadOfferBanner)


def download(banner):
    banner.download_button.click()
    wait_until(lambda: not banner.worker.is_busy)


def test_first_launch_shows_size_and_license_without_the_network(banner, fake_hub):
    assert banner.isVisible()
    assert banner.download_button.text() == "Download 470 MB"
    assert all(text in banner.details.text() for text in ("CC BY 4.0", "up to 894 MB"))
    assert fake_hub.requests == []


def test_one_click_installs_a_fallback_and_reports_the_skipped(banner, window):
    installed_directions = []
    banner.installed.connect(installed_directions.append)
    download(banner)
    assert installed_directions == [("en", "fr")]
    assert banner.title.text() == "English → French is ready"
    assert "opus-mt-tc-big-en-fr" in banner.details.text()
    assert T5_BASE in [entry.hub_name for entry in window.context.models]
    banner.dismiss_button.click()
    assert not banner.isVisible()


def test_download_survives_a_language_change_and_resumes_after_cancel(banner, fake_hub, window):
    fake_hub.weights_released.clear()
    banner.download_button.click()
    wait_until(lambda: fake_hub.list_weight_requests() and banner.progress_bar.maximum())
    window.translate_tab.routes.select_languages(("en", "de"))
    assert banner.title.text() == "Downloading for English → French"
    banner.cancel_button.click()
    assert "English → German" in banner.title.text()
    fake_hub.weights_released.set()
    download(banner)
    assert banner.title.text() == "English → German is ready"
    assert fake_hub.list_weight_requests()[-1].offset > 0


def test_failure_offers_a_retry(banner, fake_hub):
    fake_hub.faults["model.safetensors"] = [Fault(429)] * 3
    download(banner)
    assert (banner.download_button.text(), "HTTP 429" in banner.details.text()) == ("Retry", True)
    download(banner)
    assert banner.title.text() == "English → French is ready"


def test_dismissed_offer_returns_with_a_reason(banner):
    banner.dismiss_button.click()
    assert not banner.isVisible()
    banner.set_languages(("en", "fr"), "This text is beyond the model")
    assert (banner.isVisible(), banner.title.text()) == (True, "This text is beyond the model")
    for languages in (("en", "fr"), ("en", "Elvish")):
        banner.set_languages(languages)
        assert not banner.isVisible()


def test_declined_upgrade_stays_hidden_after_a_restart(banner, window, open_window):
    install_model(T5_BASE)
    window.context.refresh_models()
    assert banner.title.text().startswith("A better model")
    banner.dismiss_button.click()
    window.close()
    assert not open_window().findChild(DownloadOfferBanner).isVisible()
