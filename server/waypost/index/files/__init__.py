"""The list of a worktree's files, and the detection of changes to them."""
