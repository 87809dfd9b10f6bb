"""Starts the server as a client would, and asks it for its tools and its map."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, cast

import anyio
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import TextContent

from waypost.model.errors import Unavailable
from waypost.model.text import clip
from waypost.render.tokens import count_tokens

# A start takes a second or two. This leaves room for listing a very large tree on a busy CI machine.
TIMEOUT = 90.0


@dataclass(frozen=True)
class Trip:
    tools: tuple[str, ...]
    map_tokens: int


def round_trip(root: Path) -> Trip:
    # Without -P, a `waypost` folder in the repository would be run in place of the installed one.
    arguments = ["-P", "-m", "waypost", "--root", str(root), "serve"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            return anyio.run(_ask, server, cast(TextIO, log))
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2]
            reason = (
                f"no answer within {TIMEOUT:.0f} s" if isinstance(cause, TimeoutError) else last_words or str(cause)
            )
            raise Unavailable(
                f"The round trip to the server failed ({clip(reason, 300)}). Run `waypost serve` to see its errors."
            ) from None


async def _ask(server: StdioServerParameters, log: TextIO) -> Trip:
    with anyio.fail_after(TIMEOUT):
        async with Client(stdio_client(server, errlog=log)) as client:
            tools = await client.list_tools()
            reply = await client.call_tool("read_locator", {"locators": ["."]})
    text = "".join(block.text for block in reply.content if isinstance(block, TextContent))
    if reply.is_error or not text:
        raise Unavailable(text or "the map is empty")
    return Trip(tuple(tool.name for tool in tools.tools), count_tokens(text))
