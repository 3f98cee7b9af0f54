"""Paths of the models that format version 1 wrote. Copy one before changing it."""

from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
STANDARD_MODEL = FIXTURES / "version-1-standard.dragoman"
TEXTBOOK_MODEL = FIXTURES / "version-1-textbook.dragoman"
VERSION_1_MODELS = FIXTURES / "version-1-home" / "models"
