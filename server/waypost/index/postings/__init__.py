"""The ranked index: which terms occur in which units of each text."""
