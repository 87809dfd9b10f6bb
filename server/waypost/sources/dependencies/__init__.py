"""The packages that a project has installed, found from its own files and read as data."""
