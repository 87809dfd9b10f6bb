"""Long-term memory: what ended tasks have taught, and when it is brought back."""
