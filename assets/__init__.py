"""The files that ship with Dragoman."""

from pathlib import Path

_DIRECTORY = Path(__file__).parent

BUNDLED_MODEL = _DIRECTORY / "en-fr.dragoman"  # The default model.
BUNDLED_MODELS = tuple(sorted(_DIRECTORY.glob("*.dragoman")))
CATALOG = _DIRECTORY / "catalog.tsv"
ICON = _DIRECTORY / "icon.svg"
LESSON = _DIRECTORY / "lesson.md"
STARTER_CORPUS = _DIRECTORY / "starter.tsv"
