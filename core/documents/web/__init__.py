"""Filters for HTML, and for the formats that contain it: EPUB and Markdown."""
