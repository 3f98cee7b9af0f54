"""Filters for bilingual catalogs, whose empty targets are filled: PO, XLIFF and Qt ts."""
