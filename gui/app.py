"""The GUI entry point: the application object, signal handling and garbage collection."""

import gc
import signal
import sys
import time
from types import TracebackType

lazy from PySide6.QtCore import QTimer
lazy from PySide6.QtGui import QIcon
lazy from PySide6.QtWidgets import QApplication

from dragoman import assets
from dragoman.core.common.errors import DragomanError
from dragoman.gui.desktop_entry import DESKTOP_ENTRY_NAME
from dragoman.gui.system_check import check_system
lazy from dragoman.core.common.logging import log_exception
lazy from dragoman.gui.main_window import MainWindow

_COLLECTION_INTERVAL_MS = 100
_COLLECTION_OBJECT_COUNT, _FREEZE_OBJECT_COUNT = 700, 20_000
_MAX_COLLECTION_SECONDS = 0.004
# A repaint takes the GIL dozens of times, and each time waits this long for a busy worker.
_GIL_SWITCH_INTERVAL_SECONDS = 0.0001


def run_window() -> int:
    """Returns the exit status. It needs no console, so it also serves as a GUI script."""
    try:
        check_system()
    except DragomanError as error:
        print(f"dragoman: {error}", file=sys.stderr)
        return 1

    gc.disable()
    sys.setswitchinterval(_GIL_SWITCH_INTERVAL_SECONDS)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Dragoman")
    application.setDesktopFileName(DESKTOP_ENTRY_NAME)
    application.setWindowIcon(QIcon(str(assets.ICON)))
    window = MainWindow()

    def report_exception(
        error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        sys.__excepthook__(error_type, error, traceback)
        log_exception(error)
        window.banner.show_error(error)

    sys.excepthook = report_exception
    # Signal handlers run only while Python code does, which the timer below guarantees.
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: QTimer.singleShot(0, application.closeAllWindows))
    timer = QTimer(interval=_COLLECTION_INTERVAL_MS)
    timer.timeout.connect(collect_garbage)
    timer.start()
    window.show()
    return application.exec()


def collect_garbage() -> None:
    """Replaces automatic collection, which could destroy a widget on a worker's thread.

    Frozen objects are never traversed again, which keeps each pause short. Reference counting
    still frees them.
    """
    new_object_count = gc.get_count()[0]
    if new_object_count > _FREEZE_OBJECT_COUNT:  # An import, a corpus or a long text.
        gc.freeze()
    elif new_object_count > _COLLECTION_OBJECT_COUNT:
        start_time = time.perf_counter()
        gc.collect()
        if time.perf_counter() - start_time > _MAX_COLLECTION_SECONDS:
            gc.freeze()
