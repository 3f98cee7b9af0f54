"""The data and cache directories. `DRAGOMAN_HOME` overrides both."""

import os
from pathlib import Path

import platformdirs


def get_data_directory() -> Path:
    home = os.environ.get("DRAGOMAN_HOME")
    return Path(home) if home else platformdirs.user_data_path("Dragoman", appauthor=False)


def get_cache_directory() -> Path:
    home = os.environ.get("DRAGOMAN_HOME")
    if home:
        return Path(home) / "cache"
    return platformdirs.user_cache_path("Dragoman", appauthor=False)
