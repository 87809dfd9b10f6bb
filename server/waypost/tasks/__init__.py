"""A task's journal, what it has read and edited, and the verdict on it."""
