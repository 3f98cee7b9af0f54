"""The document queue and the review view."""
