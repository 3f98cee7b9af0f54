"""Search, `Translator` (one model) and `Pipeline` (memory, glossary, pivot)."""
