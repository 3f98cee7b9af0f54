"""Errors, logging, atomic writes, directories, language tags and shared types."""
