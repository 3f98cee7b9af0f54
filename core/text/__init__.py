"""The text pipeline: segmentation, protected spans, placeholders and tag projection."""
