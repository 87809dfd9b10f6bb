"""Finds the block that `waypost install` adds to an instruction file, which is no part of the team's rules."""

from collections.abc import Sequence

START = "<!-- waypost -->"
END = "<!-- /waypost -->"


def own_blocks(lines: Sequence[str]) -> list[range]:
    """The numbers, from 1, of the lines of each block with its marks. A mark that has no partner makes no block."""
    blocks, start = [], 0
    for number, line in enumerate(lines, 1):
        if line.strip() == START:
            start = number
        elif start and line.strip() == END:
            blocks.append(range(start, number + 1))
            start = 0
    return blocks
