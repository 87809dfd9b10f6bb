"""Recorded commands, and the failures in their output."""
