"""All logic that is independent of the GUI and the CLI."""
