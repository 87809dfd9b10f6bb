"""What has changed in the worktrees during a task, and whose doing it is."""
