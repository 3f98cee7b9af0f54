import subprocess
import sys
from collections import Counter

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSlider,
    QWidget,
)
from training_driver import TrainingDriver
from window_driver import wait_until

from dragoman.gui.train.goals import GOALS
from dragoman.gui.train.training_controller import ControllerState

CONTROL_TYPES = (
    QPushButton
    | QAbstractSpinBox
    | QComboBox
    | QLineEdit
    | QProgressBar
    | QSlider
    | QAbstractItemView
)


def test_heavy_modules_are_not_imported_on_the_gui_thread():
    script = """
import sys
from PySide6.QtWidgets import QApplication
from dragoman.gui.app_context import AppContext
from dragoman.gui.train.tab import TrainTab
app = QApplication()
tab = TrainTab(AppContext())
assert "dragoman.gui.train.workspace" not in sys.modules
from dragoman.gui.train.goals import GOALS
workspace = tab.workspace
pages = [*map(workspace.show_setup_page, GOALS), workspace.run_page, workspace.evaluation_page]
tab.show_lesson()
from dragoman.gui.workers import Worker
Worker.cancel_and_join_all()
assert not {"torch", "sacrebleu"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def check_visible_controls(window):
    widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
    for widget in widgets:
        is_part = isinstance(widget, QHeaderView) or isinstance(widget.parent(), CONTROL_TYPES)
        if isinstance(widget, CONTROL_TYPES) and not is_part:
            assert widget.accessibleName(), widget
    buttons = [widget for widget in widgets if isinstance(widget, QAbstractButton)]
    for button in buttons:
        if isinstance(button, QPushButton) and "Source" not in button.accessibleName():
            has_key = not button.shortcut().isEmpty()
            assert has_key or button.accessibleName() in ("Dismiss", "Resume", "Target language")
    menus = [action.menu() for action in window.menuBar().actions() if action.isEnabled()]
    actions = {action for widget in [*menus, *widgets] for action in widget.actions()}
    keys = [button.shortcut() for button in buttons]
    keys += [key for action in actions for key in action.shortcuts()]
    key_counts = Counter(key.toString() for key in keys if not key.isEmpty())
    assert [key for key, count in key_counts.items() if count > 1] == []
    minimum_size = window.train_tab.minimumSizeHint()
    assert minimum_size.width() <= 1_180
    assert minimum_size.height() <= 600


def test_keyboard_reaches_every_page_and_controls_have_names_and_unique_keys(window):
    driver = TrainingDriver(window)
    window.activateWindow()
    wait_until(window.isActiveWindow)

    def press_keys(*sequences):
        for sequence in sequences:
            QTest.keySequence(window, QKeySequence(sequence))
            # A button's shortcut animates a click, which takes effect on release.
            wait_until(lambda: not any(b.isDown() for b in window.findChildren(QAbstractButton)))

    assert list(driver.page.goal_buttons) == list(GOALS)
    check_visible_controls(window)
    for number, goal in reversed(list(enumerate(GOALS, start=1))):
        press_keys("Ctrl+Shift+N", f"Alt+{number}")
        assert driver.page.title.text() == goal.title
        driver.wait_until_corpora_read()
        check_visible_controls(window)
    press_keys("Ctrl+R")
    wait_until(lambda: driver.controller.latest_step)
    check_visible_controls(window)
    press_keys("Ctrl+P")
    wait_until(lambda: driver.controller.state is ControllerState.PAUSED)
    press_keys("Ctrl+P")
    assert driver.controller.state is ControllerState.RUNNING
    press_keys("Ctrl+.")
    assert driver.wait_until_run_ended().status == "stopped"
    for index in range(1, driver.page.tabs.count()):
        driver.page.tabs.setCurrentIndex(index)
        check_visible_controls(window)
    for keys, page in [("Alt+4", "evaluation_page"), ("Alt+5", "lesson_page")]:
        press_keys(keys)
        assert driver.page is getattr(driver.workspace, page)
        check_visible_controls(window)
