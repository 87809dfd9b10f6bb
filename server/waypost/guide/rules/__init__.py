"""The team's rules: where they are kept, which apply to a read, and their text."""
