"""Plain values and pure functions that every layer shares. No I/O, apart from the `stat` behind a stamp."""
