"""The durable store of tasks: its two databases, migrations and tables."""
