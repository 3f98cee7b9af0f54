"""The Inspect panels of the Translate tab."""
