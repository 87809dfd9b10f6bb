"""One file for each tool, and what those files share. Nothing below this package calls back into it."""
