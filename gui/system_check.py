"""Checks for a display and system libraries on Linux, where Qt aborts without naming the cause."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from dragoman.core.common.errors import DragomanError

_PLUGINS = {"xcb": "libqxcb.so", "wayland": "libqwayland.so", "offscreen": "libqoffscreen.so"}


def check_system() -> None:
    if sys.platform != "linux":
        return
    missing = [_list_missing_libraries(platform) for platform in _list_platforms()]
    if not missing:
        raise DragomanError(
            "There is no display to open the window on. For the command line, see dragoman --help."
        )
    if all(missing):
        packages = " ".join(map(get_debian_package, missing[0]))
        raise DragomanError(
            f"The window needs system libraries that are missing: {', '.join(missing[0])}. On "
            f"Debian or Ubuntu: sudo apt install {packages}"
        )


def get_debian_package(library: str) -> str:
    """By Debian's rule, libxcb-icccm.so.4 is in libxcb-icccm4, and libX11.so.6 in libx11-6."""
    name, _, version = library.lower().partition(".so.")
    return f"{name}{'-' * name[-1].isdigit()}{version}"


def _list_platforms() -> list[str]:
    """The platform plugins that Qt may try."""
    if requested_platforms := os.environ.get("QT_QPA_PLATFORM"):
        return [platform.partition(":")[0] for platform in requested_platforms.split(";")]
    displays = {"xcb": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
    return [platform for platform, variable in displays.items() if os.environ.get(variable)]


def _list_missing_libraries(platform: str) -> list[str]:
    pyside = find_spec("PySide6")
    if platform not in _PLUGINS or not (pyside and pyside.origin):
        return []
    plugin = Path(pyside.origin).parent / "Qt" / "plugins" / "platforms" / _PLUGINS[platform]
    ldd_output = subprocess.run(["ldd", plugin], capture_output=True, text=True).stdout
    return sorted(set(re.findall(r"(\S+) => not found", ldd_output)))
