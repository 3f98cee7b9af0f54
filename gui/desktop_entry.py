"""The freedesktop.org entry that lists the app in a Linux applications menu."""

import re
import shutil
import sys
from pathlib import Path

import platformdirs

from dragoman import assets
lazy from dragoman.core.common.atomic_write import write_atomically

DESKTOP_ENTRY_NAME = "dragoman"

_LAUNCH_CODE = "from dragoman.gui.app import run_window; raise SystemExit(run_window())"


def write_desktop_entry() -> Path:
    """Installs the entry and its icon for the current user. Returns the entry's path."""
    data_directory = platformdirs.user_data_path()
    icon_path = data_directory / f"icons/hicolor/scalable/apps/{DESKTOP_ENTRY_NAME}.svg"
    entry_path = data_directory / f"applications/{DESKTOP_ENTRY_NAME}.desktop"
    # -P keeps the working directory, which may hold a "dragoman" directory, off `sys.path`.
    command = " ".join(map(_quote_argument, (sys.executable, "-P", "-c", _LAUNCH_CODE)))
    fields = {
        "Type": "Application",
        "Name": "Dragoman",
        "GenericName": "Translator",
        "Comment": "Translate offline, train your own models and see inside them",
        "Exec": command,
        "Icon": str(icon_path),
        "Terminal": "false",
        "Categories": "Education;Languages;",
        "StartupWMClass": "Dragoman",
    }
    lines = [f"{key}={value.replace('\\', '\\\\')}\n" for key, value in fields.items()]
    for path in (icon_path, entry_path):
        path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(assets.ICON, icon_path)
    with write_atomically(entry_path) as temporary_path:
        temporary_path.write_text("".join(["[Desktop Entry]\n", *lines]), "utf-8")
    return entry_path


def _quote_argument(argument: str) -> str:
    """By the Desktop Entry Specification's rules for `Exec`, which differ from a shell's."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%")
    return f'"{escaped}"'
