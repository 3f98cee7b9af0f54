import gc
import threading

import pytest
import window_driver
from PySide6.QtCore import QCoreApplication, QEvent

from dragoman.gui.main_window import MainWindow


def pytest_configure(config):
    # Qt's offscreen platform has no window manager, and warns of it.
    config.addinivalue_line("qt_log_ignore", "This plugin does not support")


@pytest.fixture
def open_window(qtbot, home):
    """Opens real windows. They are closed after the test, which fails if a thread outlives them."""
    threads, windows = set(threading.enumerate()), []

    def open_main_window():
        windows.append(MainWindow())
        windows[-1].show()
        return windows[-1]

    gc.disable()  # As in the app: a collection on a worker's thread could destroy a widget there.
    yield open_main_window
    for window in windows:
        window.close()
        window.deleteLater()
    windows.clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()
    assert not [thread for thread in set(threading.enumerate()) - threads if not thread.daemon]


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture(scope="session")
def wait_until():
    return window_driver.wait_until


@pytest.fixture
def translation_driver(window):
    return window_driver.TranslationDriver(window)


@pytest.fixture
def driver(translation_driver):
    return translation_driver


@pytest.fixture
def tab(driver):
    return driver.tab
