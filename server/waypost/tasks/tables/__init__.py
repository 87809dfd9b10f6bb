"""The task store's tables, one module a group."""
