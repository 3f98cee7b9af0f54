"""The model manager, and the dialog and banner that install models."""
