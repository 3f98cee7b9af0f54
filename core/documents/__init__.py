"""One filter per document format."""
