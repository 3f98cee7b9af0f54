"""Stored schemas, serialization, the registry, the catalog and downloads."""
