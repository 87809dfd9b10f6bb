"""Adds Waypost's marked block to the text of an instruction file, and takes it out with no trace."""

from dataclasses import dataclass
from pathlib import Path

from waypost.cli.install.files import UserFile
from waypost.model.errors import Invalid
from waypost.model.own_block import END, START, own_blocks

# It is in every request, so with its marks it must stay within 80 tokens. A teammate may lack the tool.
# It says what the skill is for, since Codex may list skills by name alone.
BLOCK = f"""\
{START}
If you have Waypost's search_domain, use it in place of rg, sed and cat. Pass the symptom, plus in `also` every \
function, text:WORD or file#span you might read next: wrong guesses are cheap. Use its skill for long changes and \
reviews. Follow its `<rule>` text: it is ours.
{END}"""
_WAY_ROUND = "or run this again with --no-instructions"


@dataclass(frozen=True)
class Block:
    """The block in one instruction file. With `within`, the file is a repository's, and must not lead out of it."""

    path: Path
    within: Path | None = None

    def added(self, file: UserFile) -> str:
        """The file's text with today's block: where the old one was, or else at the end."""
        if self.within and not self.path.resolve().is_relative_to(self.within):
            raise self._refusal("is a link out of the repository", "Replace the link")
        if "\0" in file.text:
            raise self._refusal("is not text", "Save it as UTF-8")
        if file.content is None:
            return f"{BLOCK}\n"
        lines = file.text.split("\n")
        if blocks := self._blocks(lines):
            lines[blocks[0].start - 1 : blocks[0].stop - 1] = [BLOCK]
            return "\n".join(lines)
        return f"{file.text}\n{BLOCK}\n" if file.text.endswith("\n") else f"{file.text}\n\n{BLOCK}"

    def removed(self, file: UserFile) -> str | None:
        """The file's text without the block and its blank line; None if the file was made for the block alone."""
        lines = file.text.split("\n")
        blocks = self._blocks(lines)
        for block in reversed(blocks):
            start, stop = block.start - 1, block.stop - 1
            if start and not lines[start - 1]:
                start -= 1
            elif not start and lines[stop : stop + 1] == [""]:
                stop += 1
            del lines[start:stop]
        return "\n".join(lines) if lines or self.path.is_symlink() else None

    def _blocks(self, lines: list[str]) -> list[range]:
        blocks = own_blocks(lines)
        if sum(line.strip() in (START, END) for line in lines) != 2 * len(blocks):
            raise self._refusal(f"has a line {START} or {END} without its partner", "Delete that line")
        return blocks

    def _refusal(self, cause: str, remedy: str) -> Invalid:
        return Invalid(f"{self.path} {cause}, so nothing was changed. {remedy}, {_WAY_ROUND}.")
