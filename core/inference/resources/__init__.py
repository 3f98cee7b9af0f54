"""The user's linguistic resources: translation memories and glossaries. No torch."""
