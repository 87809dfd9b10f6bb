"""The verdict on a task, as pure functions of plain values."""
