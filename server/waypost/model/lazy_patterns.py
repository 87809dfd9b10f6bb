"""Regular expressions that are compiled on first use, since a command needs few of those that it imports."""

import re
from functools import partial
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self._compile = partial(re.compile, pattern, flags)

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, getattr(self._compile(), name))


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Stands in for `re.compile` wherever only the pattern's own methods are called."""
    return cast("re.Pattern[AnyStr]", _Lazy(pattern, flags))
