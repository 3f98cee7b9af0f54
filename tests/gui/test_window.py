import configparser
import gc
import itertools
import os
import shlex
import shutil
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from PySide6.QtCore import QObject, Qt, QUrl, Slot
from PySide6.QtGui import QAction, QColor, QDesktopServices, QShortcut
from PySide6.QtWidgets import QAbstractButton, QDialog, QStackedWidget, QWidget
from window_driver import TranslationDriver, wait_until

from dragoman import assets
from dragoman.core.common.logging import get_log_path, log_exception
from dragoman.core.models.registry import import_model
from dragoman.gui import theme
from dragoman.gui.app import collect_garbage, run_window
from dragoman.gui.icons import get_icon
from dragoman.gui.system_check import get_debian_package
from dragoman.gui.train.goals import GOALS

VERSION_1_HOME = Path(__file__).parents[1] / "fixtures" / "version-1-home"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="tests Linux integration")

# Runs the real app. At the first paint it lists the heavy imports and raises in a slot.
FIRST_PAINT_SCRIPT = """
import sys
from PySide6.QtCore import QTimer
from dragoman.gui import app, main_window

class InstrumentedWindow(main_window.MainWindow):
    def paintEvent(self, event):
        if not hasattr(self, "heavy_modules"):
            names = {"torch", "numpy", "sacrebleu", "huggingface_hub", "lxml", "sqlite3"}
            self.heavy_modules = names & set(sys.modules)
            QTimer.singleShot(0, lambda: 1 / 0)
            QTimer.singleShot(0, lambda: print(self.heavy_modules, self.banner.text(), flush=True))

main_window.MainWindow = InstrumentedWindow
sys.exit(app.run_window())
"""


@pytest.fixture
def driver(translation_driver):
    return translation_driver


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_app_paints_before_heavy_imports_logs_a_bug_and_exits_on_sigint(home):
    command, environment = [sys.executable, "-c", FIRST_PAINT_SCRIPT], os.environ
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        stdout = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert stdout == "set() Unexpected ZeroDivisionError: division by zero\n"
    assert "ZeroDivisionError" in get_log_path().read_text()
    assert "geometry" in (home / "settings.ini").read_text()


@linux_only
def test_missing_display_is_reported(monkeypatch, capsys):
    for variable in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    assert run_window() == 1
    assert "no display" in capsys.readouterr().err


@linux_only
def test_missing_library_is_named(monkeypatch, tmp_path, capsys):
    (tmp_path / "ldd").write_text("#!/bin/sh\necho '\tlibxcb-icccm.so.4 => not found'\n")
    (tmp_path / "ldd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert run_window() == 1
    assert "sudo apt install libxcb-icccm4" in capsys.readouterr().err
    assert get_debian_package("libxkbcommon-x11.so.0") == "libxkbcommon-x11-0"


def test_reference_cycles_are_collected_only_on_request(open_window):
    class Cycle:
        def __init__(self):
            self.reference = self

    gc.freeze()
    references = [weakref.ref(Cycle()) for _ in range(1_000)]
    assert all(reference() for reference in references)
    collect_garbage()
    gc.unfreeze()
    assert not any(reference() for reference in references)


def test_tab_shortcuts_work_only_in_the_current_tab(driver):
    driver.translate_text("Go.")
    driver.press_keys("Ctrl+PgDown")
    assert driver.window.train_tab.isVisible()
    for keys in ("Ctrl+L", "Ctrl+1", "Ctrl+B"):
        driver.press_keys(keys)
    config = driver.tab.controller.state.config
    assert (driver.tab.source.text(), config.decoder, config.beam_size) == ("Go.", "transformer", 1)
    driver.press_keys("Ctrl+PgUp")
    driver.press_keys("Ctrl+L")
    assert driver.tab.source.text() == ""


def list_shortcuts(window):
    """Each key with the object that owns it."""
    keys = [(key, action) for action in window.findChildren(QAction) for key in action.shortcuts()]
    keys += [(shortcut.key(), shortcut) for shortcut in window.findChildren(QShortcut)]
    keys += [(button.shortcut(), button) for button in window.findChildren(QAbstractButton)]
    return [(key.toString(), owner) for key, owner in keys if not key.isEmpty()]


def get_enclosing_pages(owner):
    """Maps each QStackedWidget above `owner` to its page that contains `owner`."""
    parent = owner.parent()
    if parent is None:
        return {}
    page = {parent: owner} if isinstance(parent, QStackedWidget) else {}
    return page | get_enclosing_pages(parent)


def test_no_key_has_two_meanings(driver):
    window = driver.window
    for keys in ("F2", "F3", "F4", "F5", "F6", "F1"):  # Views are built on demand.
        driver.press_keys(keys)
    workspace = window.train_tab.workspace
    for page in (workspace.run_page, workspace.overlay_page, workspace.evaluation_page):
        workspace.show_page(page)
    for goal in GOALS:
        workspace.show_setup_page(goal)
    assert len(list_shortcuts(window.train_tab)) > 15
    toolbar_actions = driver.tab.memory_action, driver.tab.glossary_action  # Active in both tabs.
    shortcuts = [
        (key, {} if owner in toolbar_actions else get_enclosing_pages(owner))
        for key, owner in list_shortcuts(window)
    ]
    conflicts = [
        key
        for (key, pages), (other_key, other_pages) in itertools.combinations(shortcuts, 2)
        if key == other_key and all(other_pages.get(s, page) is page for s, page in pages.items())
    ]
    assert conflicts == []


def test_every_control_has_an_accessible_name(window):
    widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
    controls = [widget for widget in widgets if widget.focusPolicy().value & Qt.TabFocus.value]
    assert len(controls) > 15
    assert [control for control in controls if not control.accessibleName()] == []


def test_window_fits_a_small_screen_with_the_inspector_open(driver):
    driver.translate_text("good")
    driver.press_keys("F2")
    driver.wait_until_idle()
    size = driver.window.minimumSizeHint()
    assert size.width() <= 960  # 1920x1200 at 200%.
    assert size.height() <= 600


def test_model_manager_is_not_modal(driver):
    driver.press_keys("Ctrl+Shift+M")
    [dialog] = [dialog for dialog in driver.window.findChildren(QDialog) if dialog.isVisible()]
    assert not dialog.isModal()


def test_models_are_reloaded_when_the_window_is_activated(driver, textbook_path):
    (other_window := QWidget()).show()
    other_window.activateWindow()
    wait_until(other_window.isActiveWindow)
    path = import_model(textbook_path)
    other_window.close()
    driver.activate_window()
    assert driver.window.context.get_model_entry(path)


def test_help_opens_the_lesson(driver):
    driver.press_keys("F1")
    assert driver.window.train_tab.workspace.lesson_page.isVisible()


def test_help_opens_the_log(window, request):
    class UrlHandler(QObject):
        @Slot(QUrl)
        def open_url(self, url):
            opened_paths.append(Path(url.toLocalFile()))

    handler, opened_paths = UrlHandler(), []
    QDesktopServices.setUrlHandler("file", handler, "open_url")
    request.addfinalizer(lambda: QDesktopServices.unsetUrlHandler("file"))
    window.log_action.trigger()
    assert "log is empty" in window.banner.text()
    log_exception(ValueError())
    window.log_action.trigger()
    assert opened_paths == [get_log_path()]


@linux_only
def test_desktop_entry_has_the_icon_and_a_quoted_command(window, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/opt/my apps/100%/python")
    window.desktop_entry_action.trigger()
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(tmp_path / "applications" / "dragoman.desktop")
    entry = parser["Desktop Entry"]
    assert Path(entry["Icon"]).read_bytes() == assets.ICON.read_bytes()
    executable, *_, code = shlex.split(entry["Exec"])
    assert executable == "/opt/my apps/100%%/python"
    assert f"from {run_window.__module__} import {run_window.__name__}" in code


def test_color_scheme_and_size_persist(window, open_window):
    [action] = [action for action in window.findChildren(QAction) if "Dark" in action.text()]
    action.trigger()
    assert window.translate_tab.source.font().pointSize() == 15
    window.resize(window.width(), 611)
    window.close()
    theme.apply_color_scheme("Light")
    window = open_window()
    assert window.grab().toImage().pixelColor(2, 300) == QColor(theme.DARK_COLORS.window)
    assert window.height() == 611


def compute_contrast_ratio(*colors):
    """As defined by WCAG 2."""

    def compute_luminance(color):
        channels = QColor(color).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(compute_luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("is_dark", [False, True])
def test_text_contrast_is_at_least_4_5(is_dark):
    colors = theme.DARK_COLORS if is_dark else theme.LIGHT_COLORS
    names = "text", "secondary_text", "accent_text", "warning", "error", "success"
    surfaces = [colors.window, colors.surface]
    tints = [color for name, color in vars(colors).items() if name.endswith("subtle")]
    pairs = [
        *itertools.product([getattr(colors, name) for name in names], surfaces + tints),
        *itertools.product([pair[is_dark] for pair in theme.DECODER_COLORS.values()], surfaces),
        *itertools.product([colors.on_accent], [colors.accent, colors.accent_hover]),
    ]
    assert [pair for pair in pairs if compute_contrast_ratio(*pair) < 4.5] == []


def test_every_icon_renders_in_the_scheme_color(qapp):
    paths = [path for path in theme.ICON_DIRECTORY.iterdir() if "indicator" not in path.stem]
    for scheme in ("Dark", "Light"):
        theme.apply_color_scheme(scheme)
        for path in paths:
            image = get_icon(path.stem).pixmap(48).toImage()
            pixels = {image.pixelColor(x, y).rgba() for x in range(48) for y in range(12, 36, 4)}
            assert QColor(theme.get_colors().secondary_text).rgba() in pixels, path.name


def test_version_1_settings_are_read(home, open_window):
    shutil.copytree(VERSION_1_HOME, home)
    path = home / "settings.ini"
    path.write_text(path.read_text().replace("/home/user/dragoman", home.as_posix()))
    window = open_window()
    tab = window.translate_tab
    assert (tab.options.beam_size, tab.options.token_interval_ms) == (4, 200)
    assert (tab.routes.route[0].entry.name, tab.routes.decoder) == ("stopped standard", "attention")
    assert tab.post_edits.stash == [("I lost.", "J’ai perdu, hélas.", "en", "fr")]
    assert (theme.get_colors(), window.height()) == (theme.DARK_COLORS, 680)


@pytest.mark.parametrize("value", ["99", "a, b", '"[[1]]"', "@ByteArray(\\xff)"])
def test_invalid_settings_fall_back_to_defaults(home, open_window, value):
    keys = "beam corrections decoder model pace size languages recent_languages clipboard".split()
    lines = ["[translate]", *(f"{key}={value}" for key in keys)]
    home.mkdir()
    (home / "settings.ini").write_text(
        "\n".join([*lines, "[window]", f"colours={value}", f"geometry={value}"])
    )
    window = open_window()
    options = window.translate_tab.options
    assert (options.beam_size, options.token_interval_ms, options.font_size) == (1, 25, 15)
    assert "gare" in TranslationDriver(window).translate_text("Where is the station?")
