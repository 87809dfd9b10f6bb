"""The index's SQLite file and its tables."""
