"""Dialogs and widgets for translation memories and glossaries."""
