"""One call's reading, and the reply that is built from it."""
