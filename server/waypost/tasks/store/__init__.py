"""The durable store of tasks: its file, migrations and tables."""
