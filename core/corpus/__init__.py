"""Reads files of sentence pairs."""
